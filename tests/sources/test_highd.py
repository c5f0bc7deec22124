import pytest

from followlab.core.errors import InputError
from tests.sources import reading
from tests.sources.traffic import motorway
from tests.sources.writers import write_highd

TRAFFIC = motorway(vehicles=4, lanes=(1, 4), road_m=40, rate=25)


def test_box_corners_become_centres_with_y_up(tmp_path):
    (tmp_path / "07_tracks.csv").write_text("frame,id,x,y,width,height,laneId\n50,3,100,20,16,2.5,5\n")
    (tmp_path / "07_TRACKSMETA.CSV").write_text("id;class\n2;Car\n3;Truck\n")
    (tmp_path / "07_recordingMeta.csv").write_text("id,frameRate\n7,25\n")
    row = reading.rows("highd", tmp_path).iloc[0]
    assert row[["time", "x", "y", "length", "width", "kind"]].tolist() == [2, 108, -21.25, 16, 2.5, "truck"]


def test_recordings_in_one_folder_stay_apart(tmp_path):
    for number in (1, 2):
        write_highd(TRAFFIC, tmp_path, number)
    assert [len(recording.rows) for recording in reading.recordings("highd", tmp_path)] == [len(TRAFFIC)] * 2


def test_a_missing_companion_is_named(tmp_path):
    write_highd(TRAFFIC, tmp_path)
    (tmp_path / "01_recordingMeta.csv").unlink()
    with pytest.raises(InputError, match="needs 01_recordingMeta.csv"):
        reading.rows("highd", tmp_path)


def test_a_cut_vehicle_table_is_refused(tmp_path):
    write_highd(TRAFFIC, tmp_path)
    vehicles = tmp_path / "01_tracksMeta.csv"
    vehicles.write_text("\n".join(vehicles.read_text().splitlines()[:-1]))
    with pytest.raises(InputError, match="no class for vehicle 34"):
        reading.rows("highd", tmp_path)
