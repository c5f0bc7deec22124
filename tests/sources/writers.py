"""Tracks laid out as each data set publishes them.

Every function takes `track` (an integer), `time, x, y` (box centre, y up), `heading, speed, length, width,
kind, automated` and `lane` (an integer), as `traffic.motorway` gives them.
"""

from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

FOOT = 0.3048
NGSIM_START_MS = 1_113_433_135_200
ARTERIAL_ONLY = ["O_Zone", "D_Zone", "Int_ID", "Section_ID", "Direction", "Movement"]


def write_csv(table, path, header=True):
    """Many times faster than pandas, for the benchmarks' millions of rows. Without `header`, appends."""
    with path.open("wb" if header else "ab") as file:
        if header:
            file.write(f"{','.join(table.columns)}\n".encode())
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), file, options)
    return path


def ngsim_table(tracks, site="i-80", start_ms=NGSIM_START_MS):
    """The portal's 25 columns: feet, front bumpers, and Local_X to the right."""
    frame = (tracks["time"] * 10).round().astype(int)
    along = (tracks["x"] + np.cos(tracks["heading"]) * tracks["length"] / 2) / FOOT
    across = -(tracks["y"] + np.sin(tracks["heading"]) * tracks["length"] / 2) / FOOT
    forwards = np.cos(tracks["heading"]) > 0
    progress = along.where(forwards, -along)
    queue = pd.DataFrame({"track": tracks["track"], "progress": progress}).sort_values("progress")
    queues = queue.groupby([frame, tracks["lane"], forwards])
    ahead, behind = queues.shift(-1).reindex(tracks.index), queues.shift(1).reindex(tracks.index)
    headway = (ahead["progress"] - progress).fillna(0)
    table = pd.DataFrame(
        {
            "Vehicle_ID": tracks["track"],
            "Frame_ID": frame,
            "Total_Frames": frame.groupby(tracks["track"]).transform("size"),
            "Global_Time": start_ms + 100 * frame,
            "Local_X": across,
            "Local_Y": along,
            "Global_X": 6_042_000 + across,
            "Global_Y": 2_133_000 + along,
            "v_length": tracks["length"] / FOOT,
            "v_Width": tracks["width"] / FOOT,
            "v_Class": np.where(tracks["kind"] == "truck", 3, 2),
            "v_Vel": tracks["speed"] / FOOT,
            "v_Acc": tracks["speed"].groupby(tracks["track"]).diff().fillna(0) * 10 / FOOT,
            "Lane_ID": tracks["lane"],
            **dict.fromkeys(ARTERIAL_ONLY, np.nan if site in ("i-80", "us-101") else 2),
            "Preceding": ahead["track"].fillna(0).astype(int),
            "Following": behind["track"].fillna(0).astype(int),
            "Space_Headway": headway,
            "Time_Headway": (headway * FOOT / tracks["speed"].clip(lower=0.01)).clip(upper=9999.99),
            "Location": site,
        }
    )
    return table.round(3)


def write_ngsim(tracks, path, layout="portal", start_ms=NGSIM_START_MS):
    """`layout` is portal (CSV), or freeway or arterial (aligned text with no header)."""
    table = ngsim_table(tracks, "peachtree" if layout == "arterial" else "i-80", start_ms)
    if layout == "portal":
        return write_csv(table, path)
    table = table.drop(columns=["Location", *(ARTERIAL_ONLY if layout == "freeway" else [])])
    cells = [pa.array(table[name]).cast(pa.string()) for name in table]
    padded = [pc.ascii_lpad(column, pc.max(pc.binary_length(column)).as_py() + 1) for column in cells]
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    pyarrow.csv.write_csv(pa.table({"line": pc.binary_join_element_wise(*padded, " ")}), path, options)
    return path


def tgsim_table(tracks, site="i90", run=1):
    """`site` is i90, i294, i395 or foggy_bottom. The y axis points down."""
    truck, automated = tracks["kind"] == "truck", tracks["automated"] == "yes"
    table = pd.DataFrame(
        {
            "id": tracks["track"],
            "time": tracks["time"],
            "xloc_kf": tracks["x"],
            "yloc_kf": 100 - tracks["y"],
            "lane_kf": tracks["lane"],
            "speed_kf": tracks["speed"],
            "acceleration_kf": 0.0,
            "length_smoothed": tracks["length"],
            "width_smoothed": tracks["width"],
        }
    ).round(6)
    if site == "i395":
        return table.assign(type_most_common=np.select([automated, truck], [4, 2], 1))
    if site == "foggy_bottom":
        table = table.rename(columns={"speed_kf": "speed_kf_x", "acceleration_kf": "acceleration_kf_x"})
        types = np.select([automated, truck], [4.0, 7.0], 3.0)
        return table.assign(speed_kf_y=0.0, acceleration_kf_y=0.0, type_most_common=types)
    return table.assign(
        type_most_common=np.where(truck, "large-vehicle", "small-vehicle"),
        **{"av" if site == "i90" else "acc": np.where(automated, "Yes", "no")},
        run_index=run,
    )


def write_highd(tracks, folder, number=1, rate=25):
    """Three files. x and y are the box's upper left corner, y down, and `width` is the length."""
    boxes = {
        "frame": (tracks["time"] * rate).round().astype(int),
        "id": tracks["track"],
        "x": tracks["x"] - tracks["length"] / 2,
        "y": 20 - tracks["y"] - tracks["width"] / 2,
        "width": tracks["length"],
        "height": tracks["width"],
        "xVelocity": tracks["speed"] * np.cos(tracks["heading"]),
        "laneId": tracks["lane"],
    }
    first = tracks.drop_duplicates("track")
    vehicles = {
        "id": first["track"],
        "class": first["kind"].astype(str).str.title(),
        "drivingDirection": np.where(np.cos(first["heading"]) > 0, 2, 1),
    }
    write_csv(pd.DataFrame(vehicles), folder / f"{number:02}_tracksMeta.csv")
    write_csv(pd.DataFrame({"id": [number], "frameRate": rate}), folder / f"{number:02}_recordingMeta.csv")
    return write_csv(pd.DataFrame(boxes).round(2), folder / f"{number:02}_tracks.csv")


def openacc_table(tracks):
    """One lane's vehicles as a platoon, numbered from 1 in the order of their ids."""
    vehicles = [rows.set_index("time") for _, rows in tracks.groupby("track")]
    columns = {}
    for number, rows in enumerate(vehicles, 1):
        columns |= {f"Speed{number}": rows["speed"], f"E{number}": rows["x"], f"N{number}": rows["y"]}
        columns[f"Driver{number}"] = rows["automated"].astype(str).map({"yes": "ACC", "no": "Human"})
    for number, (ahead, behind) in enumerate(zip(vehicles, vehicles[1:], strict=False), 1):
        apart = np.hypot(ahead["x"] - behind["x"], ahead["y"] - behind["y"])
        columns[f"IVS{number}"] = apart - (ahead["length"] + behind["length"]) / 2
    return pd.DataFrame(columns).round(6).rename_axis("Time").reset_index()


def write_openacc(table, path, acc=2):
    count = sum(name.startswith("Speed") for name in table)
    above = (
        f"Date,1,6,2020\nVehicle_order,A,B,,\nNumber_of_vehicles,{count}\nACC,{acc}\nDistance_setting,min\n"
    )
    path.write_text(above + table.to_csv(index=False, lineterminator="\n"))
    return path


def write_sumo(tracks, folder):
    """Floating-car data (front bumpers, degrees clockwise from +y) and a route file with a type a vehicle."""
    types = (
        f'<vType id="t{row.track}" length="{row.length}" width="{row.width}" '
        f'vClass="{"truck" if row.kind == "truck" else "passenger"}" '
        f'carFollowModel="{"ACC" if row.automated == "yes" else "IDM"}"/>'
        for row in tracks.drop_duplicates("track").itertuples()
    )
    (folder / "all.rou.xml").write_text(f"<routes>{''.join(types)}</routes>")
    fronts = tracks.assign(
        x=tracks["x"] + np.cos(tracks["heading"]) * tracks["length"] / 2,
        y=tracks["y"] + np.sin(tracks["heading"]) * tracks["length"] / 2,
        angle=(90 - np.degrees(tracks["heading"])) % 360,
    )
    steps = defaultdict(str)
    for row in fronts.sort_values("time").itertuples():
        steps[row.time] += (
            f'<vehicle id="{row.track}" x="{row.x:.2f}" y="{row.y:.2f}" angle="{row.angle:.2f}" '
            f'type="t{row.track}" speed="{row.speed:.2f}" lane="road_{row.lane}"/>\n'
        )
    body = "".join(
        f'<timestep time="{time:.2f}">\n{vehicles}</timestep>\n' for time, vehicles in steps.items()
    )
    (folder / "fcd.xml").write_text(f"<fcd-export>\n{body}</fcd-export>\n")
    return folder / "fcd.xml"
