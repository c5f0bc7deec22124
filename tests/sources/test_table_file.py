import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from followlab.core.errors import InputError
from followlab.sources.tabular.cells import keywords, labels, numbers, seconds, whole_numbers
from followlab.sources.tabular.table_file import TableFile, open_table, read_table, titles

COLUMNS = {"id": ("Vehicle_ID", whole_numbers), "x": ("Local_X", numbers), "lane": ("Lane", labels)}
HEADER = "Vehicle_ID,Local_X,Lane\n"
CLEAN = HEADER + "1032,1234.5,2\n7,-0.25,3\n"
SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "aligned with spaces": "  " + CLEAN.replace(",", "   ").replace("\n", " \n\n  "),
    "space after separators": CLEAN.replace(",", ", "),
    "separator ends every line": CLEAN.replace("\n", ",\n"),
    "separator ends the header": CLEAN.replace("\n", ",\n", 1),
    "separator ends the rows": HEADER + "1032,1234.5,2,\n7,-0.25,3,\n",
    "names as words": CLEAN.replace("Vehicle_ID", " VEHICLE ID ").replace("Lane", "lane"),
    "title": "\ufeffLane study, day 2; Local_X in feet\n\n" + CLEAN,
    "blank rows": HEADER + "\n1032,1234.5,2\n   \n,,\n7,-0.25,3\n,\n\n",
    "other columns": 'Lane,note,Local_X,Vehicle_ID\n2,"a,\nb",1234.5,1032\n3,é,-0.25,7\n',
    "whole numbers with a point": HEADER + "1032.0,1.2345E+03,2.0\n7.0,\u22120.25,3.00\n",
    "thousands commas": HEADER + '"1,032","1,234.5","2"\n"7","-0.25","3"\n',
    "decimal comma": "Vehicle_ID;Local_X;Lane\n1032;1234,5;2,0\n7;-0,25;3\n",
    "thousands points": "Vehicle_ID;Local_X;Lane\n1.032;1.234,5;2\n7;-0,25;3\n",
    "thousands spaces": "Vehicle_ID;Local_X;Lane\n1\u00a0032;1 234,5;2\n7;-0,25;3\n",
}
REFUSED = {
    "": "is empty",
    HEADER: "no rows",
    HEADER + ",,\n": "no rows",
    "Vehicle_ID,Lane\n1,2\n": "no column named Local_X. Its columns are: Vehicle_ID, Lane",
    "<html>Sign in</html>": "none of the first 100 lines is a header",
    CLEAN + "\n8,12": "line 5: 2 cells where the table has 3",
    CLEAN.replace(",", " ") + "\n8 12": "line 5: 2 cells where the table has 3",
    HEADER + '1,0.5,"2\n3,0.5,2\n': "line 2: a quote",
    CLEAN + "8,12,5,2\n": "line 4: 4 cells",
    "title\n\n" + CLEAN + "\n \n8,#DIV/0!,2\n": "line 8, column Local_X: '#DIV/0!' is not a number",
    CLEAN + "Total,1234.25,\n": "line 4, column Vehicle_ID: 'Total' is not a number",
    CLEAN + "8.5,1.5,2\n": "line 4, column Vehicle_ID: '8.5' is not a whole number",
    CLEAN + '8,"12,5",2\n': "line 4, column Local_X: '12,5' is not a number",
    "Vehicle_ID;Local_X;Lane\n1;1.234;2\n": "line 2, column Local_X: '1.234' may have a decimal mark or",
    HEADER + '1,"1,234",2\n': "line 2, column Local_X: '1,234' may have a decimal mark or",
    "Vehicle_ID,Local_X,Lane,Local_X\n1,2,3,4\n": "columns 2 and 4 are both named Local_X",
}


def save(folder, text, name="rows.csv"):
    path = folder / name
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def assert_clean(rows):
    assert rows.to_dict("list") == {"id": [1032, 7], "x": [1234.5, -0.25], "lane": ["2", "3"]}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, how):
    assert_clean(read_table(save(tmp_path, SAVED[how]), COLUMNS))


@pytest.mark.parametrize("text", REFUSED, ids=range(len(REFUSED)))
def test_a_fault_is_named_with_its_file_and_place(tmp_path, text):
    path = save(tmp_path, text)
    with pytest.raises(InputError, match=REFUSED[text]) as error:
        read_table(path, COLUMNS)
    assert str(error.value).startswith(str(path))


def test_gzip_and_parquet_read_like_text(tmp_path):
    assert_clean(read_table(save(tmp_path, gzip.compress(CLEAN.encode()), "rows.CSV.GZ"), COLUMNS))
    pd.read_csv(save(tmp_path, CLEAN)).astype({"Lane": float}).to_parquet(tmp_path / "rows.parquet")
    assert_clean(read_table(tmp_path / "rows.parquet", COLUMNS))


@pytest.mark.parametrize("name", ["rows.csv.gz", "rows.parquet"])
def test_a_cut_binary_file_is_refused(tmp_path, name):
    rows = pd.DataFrame({"Vehicle_ID": range(30_000), "Local_X": 0.5, "Lane": 1})
    path = tmp_path / name
    rows.to_parquet(path) if name.endswith("parquet") else rows.to_csv(path)
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(InputError, match="cut off"):
        read_table(path, COLUMNS)


def test_another_encoding_is_refused_by_naming_the_right_one(tmp_path):
    for content in (CLEAN.encode("utf-16"), (CLEAN + "8,1.5,Süd\n").encode("latin-1")):
        with pytest.raises(InputError, match="UTF-8"):
            read_table(save(tmp_path, content), COLUMNS)


def test_empty_and_not_available_cells_are_missing(tmp_path):
    rows = read_table(save(tmp_path, HEADER + "1,,2\n2, n/a ,NA\n3,NaN,\n4,0.5,1\n"), COLUMNS)
    assert rows["x"].isna().tolist() == [True, True, True, False]
    assert rows["lane"].isna().tolist() == [False, True, True, False]


def test_a_stated_decimal_mark_settles_an_ambiguous_file(tmp_path):
    path = save(tmp_path, "Vehicle_ID;Local_X;Lane\n1;1.234;2\n")
    assert [TableFile(path, titles(COLUMNS), decimal=mark).read(COLUMNS)["x"][0] for mark in ".,"] == [
        1.234,
        1234,
    ]


def test_later_blocks_keep_the_decimal_mark_and_the_line_count(tmp_path, monkeypatch):
    monkeypatch.setattr("followlab.sources.tabular.text_cells.BLOCK_BYTES", 256)
    text = "Vehicle_ID;Local_X;Lane\n1;0,5;a\n" + "2;1.234;b\n" * 200
    rows = read_table(save(tmp_path, text), COLUMNS)
    assert rows["x"].tolist() == [0.5] + [1234] * 200
    assert rows["lane"].tolist() == ["a"] + ["b"] * 200
    with pytest.raises(InputError, match="line 203"):
        read_table(save(tmp_path, text + "3;x;b\n"), COLUMNS)


def test_names_that_differ_only_in_case_stay_apart(tmp_path):
    rows = read_table(save(tmp_path, "x,X\n1,2\n"), {"small": ("x", numbers), "big": ("X", numbers)})
    assert rows.iloc[0].tolist() == [1, 2]


def test_labels_that_look_like_decimals_stay_apart(tmp_path):
    rows = read_table(save(tmp_path, HEADER + "1,0.5,1.1\n2,0.5,1.10\n3,0.5,007\n"), COLUMNS)
    assert rows["lane"].tolist() == ["1.1", "1.10", "007"]


def test_keywords_match_in_any_case_and_strangers_are_refused(tmp_path):
    columns = {"id": ("id", numbers), "av": ("av", keywords({"yes": "1", "no": "0"}))}
    assert read_table(save(tmp_path, "id,av\n1,YES\n2, No\n"), columns)["av"].tolist() == ["1", "0"]
    with pytest.raises(InputError, match="line 4, column av: 'maybe' is none of yes, no"):
        read_table(save(tmp_path, "id,av\n1,yes\n2,\n3,maybe\n"), columns)


def test_dates_become_seconds(tmp_path):
    columns = {"id": ("id", numbers), "time": ("t", seconds(1))}
    text = "id,t\n1,1970-01-02 00:00:00.1\n2,1970-01-02T01:00:01+01:00\n"
    assert read_table(save(tmp_path, text), columns)["time"].tolist() == [86400.1, 86401]
    with pytest.raises(InputError, match="line 4, column t: '02/01/1970' is not a date"):
        read_table(save(tmp_path, text + "3,02/01/1970\n"), columns)


def test_only_a_note_may_be_passed_over(tmp_path):
    assert open_table(save(tmp_path, "About these files", "README.txt"), titles(COLUMNS)) is None
    assert_clean(open_table(save(tmp_path, CLEAN, "notes.csv"), titles(COLUMNS)).read(COLUMNS))
    with pytest.raises(InputError):
        open_table(save(tmp_path, "About these files", "day2.txt"), titles(COLUMNS))
    column_list = "name,rows,least,most\nVehicle_ID,50,1,9\nLocal_X,50,0,80\nLane,50,1,6\n"
    assert open_table(save(tmp_path, column_list, "dictionary.csv"), titles(COLUMNS)) is None


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("Local_X", "LocalY"),
        CLEAN.replace(HEADER, "a,b,c\n"),
        CLEAN.encode("utf-16"),
        "Vehicle_ID;LocalY;Lane;note\ncar a;1,5;left;brakes hard\n",
    ],
    ids=["one name", "all names", "encoding", "few numbers"],
)
def test_a_recording_is_refused_though_it_is_named_like_a_note(tmp_path, content):
    with pytest.raises(InputError, match="run2_with_notes.csv"):
        open_table(save(tmp_path, content, "run2_with_notes.csv"), titles(COLUMNS))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    values=st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=8),
    places=st.integers(0, 4),
    marks=st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", " "), (".", "'")]),
    separator=st.sampled_from(",;\t|"),
)
def test_numbers_in_any_style_read_right_or_are_called_ambiguous(
    tmp_path_factory, values, places, marks, separator
):
    expected = np.array(values) / 10**places
    spec, style = f",.{places}f", str.maketrans({".": marks[0], ",": marks[1]})
    rows = [f'1{separator}"{format(value, spec).translate(style)}"\n' for value in expected]
    path = save(tmp_path_factory.mktemp("styles"), f"id{separator}x\n" + "".join(rows))
    try:
        found = read_table(path, {"id": ("id", numbers), "x": ("x", numbers)})["x"]
    except InputError as error:
        assert "may have a decimal mark or a thousands mark" in str(error)
    else:
        # Between commas or bars, a lone point is a decimal point.
        lone_point = separator in ",|" and marks[1] == "." and places == 0 and abs(expected).max() < 1e6
        assert lone_point or found.tolist() == expected.tolist()
