"""Tables as people save them give the clean table."""

import datetime
import gzip

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from eyewall.errors import InputError
from eyewall.formats import text
from eyewall.formats.table import load_table, read_table
from eyewall.formats.tabular import layout, parquet, xlsx
from eyewall.formats.tabular.columns import find_columns, named_column, split_name

CLEAN = "basin,name,wind,pressure\nNA,Ida,12.5,1004\nNA,=CMD(),,998\nEP,<script>,-3.25,1010\n"
EXPECTED = pd.DataFrame(
    {
        "basin": ["NA", "NA", "EP"],
        "name": ["Ida", "=CMD()", "<script>"],
        "wind": [12.5, np.nan, -3.25],
        "pressure": [1004, 998, 1010],
    }
)
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN[:-1],
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "aligned": CLEAN.replace(",,", ",NaN,").replace(",", "   "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1004", "1.004").replace("1010", "1.010"),
    "thousands commas": CLEAN.replace("1004", '"1,004"'),
    "quoted decimal commas": CLEAN.replace("12.5", '"12,5"').replace("-3.25", '"-3,25"'),
    "separator hint": "sep=;\n" + EUROPEAN,
    "titles": "Storms of 2021\nSource: NHC, 2022\n\n" + CLEAN,
    "padded title": "Storms,,,\n,,,\n" + CLEAN,
    "comments": "# made by a script, in 2022, at sea, by night\n" + CLEAN + "# end\n",
    "commented header": "#" + CLEAN,
    "empty rows": CLEAN.replace("998\n", "998\n\n,,,\n  \n") + "\n\n",
    "units row": f"{HEADER}\n,,kt,hPa\n{BODY}",
    "footer": CLEAN + "\nExported on Monday\n",
    "totals": CLEAN + "Total,,9.25,3012\n",
    "repeated header": CLEAN.replace("EP,", f"{HEADER}\nEP,"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "quoted after blanks": CLEAN.replace(",Ida,", ', "Ida",'),
    "typographic minus": CLEAN.replace("-", "−"),
    "NUL bytes": CLEAN.replace("EP", "\0\0\0EP"),
    **{
        f"missing as {word}": CLEAN.replace(",,", f",{word},")
        for word in ["NA", "n/a", "NAN", "null", "-", "#N/A", " "]
    },
}


@pytest.mark.parametrize("way", SAVED)
def test_saved_text_gives_the_clean_table(save, way):
    pd.testing.assert_frame_equal(read_table(save(SAVED[way])), EXPECTED, check_dtype=False)


def test_gzip_and_encodings(save):
    pd.testing.assert_frame_equal(read_table(save(gzip.compress(CLEAN.encode()))), EXPECTED)
    for encoding, name in [("gbk", "山竹"), ("latin-1", "Léa"), ("utf-16", "山竹")]:
        path = save(CLEAN.replace("Ida", name), encoding=encoding)
        assert read_table(path, encoding)["name"][0] == name
        with pytest.raises(InputError, match="--encoding"):
            read_table(path)


def test_a_large_clean_file_keeps_every_digit(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 20)) * 1e3)
    frame.to_csv(tmp_path / "a.csv", index=False)
    pd.testing.assert_frame_equal(read_table(tmp_path / "a.csv"), frame.rename(columns=str), check_exact=True)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a,a,,b\n1,2,3,4\n", {"a": [1], "a.1": [2], "Unnamed: 2": [3], "b": [4]}),
        ("t,t,n\nmin,max,\n1,2,3\n4,5,6\n", {"t min": [1, 4], "t max": [2, 5], "n": [3, 6]}),
        ("y,850,500\n1,2,3\n4,5,6\n", {"y": [1, 4], "850": [2, 5], "500": [3, 6]}),
        ("a,b,c\n1,2,x\n3,4\n5,6\n", {"a": [1, 3, 5], "b": [2, 4, 6], "c": ["x", np.nan, np.nan]}),
        ('a,b\n1,"x\ny"\n2,z\n', {"a": [1, 2], "b": ["x\ny", "z"]}),
        ("basin,id,x\nNA,007,inf\nNA,008,1e3\n", {"basin": ["NA", "NA"], "id": ["007", "008"], "x": [np.inf, 1000]}),
        ("a\n1\n\n2\n", {"a": [1, 2]}),
        ("a,b\nx,y\nz,w\n", {"a": ["x", "z"], "b": ["y", "w"]}),
    ],
)
def test_names_and_types(save, content, expected):
    assert read_table(save(content)).to_dict("list") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n", "the file is empty"),
        (HEADER, "column names but no rows"),
        (BODY, ":1: has no row of column names"),
        (CLEAN.replace("Ida,", "Ida,2,"), ":2: has 5 fields, but the header names 4"),
        (CLEAN.replace("Ida,", "Ida"), ":2: has 3 fields"),
        (CLEAN[:-8], ":4: has 3 fields, but the header names 4 columns; the file was cut short"),
        (CLEAN.replace("1004", '"1004') + BODY * 3, ":2: a quote is never closed"),
        ("a;b\n1,004;1\n2,500;2\n", ":2: '1,004' in column 'a' may hold a decimal comma or thousands"),
        (b"\xd0\xcf\x11\xe0", "save it as xlsx"),
    ],
)
def test_ambiguous_or_broken_text_is_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        read_table(save(content))


def test_lines_and_units_are_kept(save):
    table = load_table(save(f"Title\n\n{HEADER}\n,,kt,hPa\n\n{BODY}"))
    assert (list(table.lines), table.units) == ([6, 7, 8], {"wind": "kt", "pressure": "hPa"})


def test_workbook_with_notes_and_a_sheet_for_each_year(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for year in (2020, 2021):
        sheet = book.create_sheet(str(year))
        late = datetime.datetime(year, 8, 1, 5, 59, 59, 999000)
        for row in [[f"Storms of {year}"], [], ["time", "wind", "basin"], [late, 1.004, "NA"], [], [late, "7", "NA"]]:
            sheet.append(row)
    book.save(tmp_path / "book")
    table = load_table(tmp_path / "book")
    assert table.frame().to_dict("list") == {
        "time": 2 * ["2020-08-01 06:00:00"] + 2 * ["2021-08-01 06:00:00"],
        "wind": 2 * [1.004, 7],
        "basin": 4 * ["NA"],
    }
    assert "left out sheet 'Sheet'" in table.notes[0]


def test_parquet_file_and_parts(tmp_path):
    EXPECTED.astype({"basin": "category"}).set_axis([5, 9, 7]).to_parquet(tmp_path / "file")
    pd.testing.assert_frame_equal(read_table(tmp_path / "file"), EXPECTED)
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/_SUCCESS").touch()
    pq.write_table(pa.table({"a": [1], "b": [None]}), tmp_path / "parts/part-0.parquet")
    pq.write_table(pa.table({"a": [2], "b": [0.5]}), tmp_path / "parts/part-1.parquet")
    pd.testing.assert_frame_equal(read_table(tmp_path / "parts"), pd.DataFrame({"a": [1, 2], "b": [np.nan, 0.5]}))


def test_input_past_a_limit_is_refused(save, tmp_path, monkeypatch):
    with save("").open("wb") as file:
        file.truncate(text.MAX_TEXT_BYTES + 1)
    EXPECTED.to_parquet(tmp_path / "a.parquet")
    EXPECTED.to_excel(tmp_path / "a.xlsx")
    wide = save("a," * (layout.MAX_COLUMNS + 1), "wide.csv")
    for path in (tmp_path / "input.txt", wide):
        with pytest.raises(InputError, match="the limit of"):
            read_table(path)
    monkeypatch.setattr(text, "MAX_TEXT_BYTES", 1000)
    monkeypatch.setattr(xlsx, "MAX_UNPACKED_BYTES", 1000)
    monkeypatch.setattr(parquet, "MAX_CELLS", 10)
    for path in (save(gzip.compress(100 * CLEAN.encode())), tmp_path / "a.parquet", tmp_path / "a.xlsx"):
        with pytest.raises(InputError, match="the limit of"):
            read_table(path)


def test_column_names():
    assert [split_name(name) for name in ["Max Wind (kt)", "vmax_ms", "风速（米/秒）", "lat.1"]] == [
        ("maxwind", "kt"),
        ("vmax", "ms"),
        ("风速", "米/秒"),
        ("lat", ""),
    ]
    names = ["speed", "WIND_KT", "中心纬度", "Longitude [deg E]"]
    assert find_columns(names, ["wind", "lat", "lon", "name"]) == dict(
        zip(["wind", "lat", "lon"], names[1:], strict=True)
    )
    assert find_columns(names, ["wind"], {"wind": "Speed"}) == {"wind": "speed"}
    with pytest.raises(InputError, match="the nearest known one is 'speed'"):
        named_column("sped", names)


@pytest.mark.parametrize("odd", ["", "n/a", "#DIV/0!", " 2.5 "])
def test_a_wide_table_of_decimals(save, odd):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 60)).round(4)).add_prefix("f")
    cells = table.astype(str)
    cells.iloc[250, 55], table.iloc[250, 55] = odd, 2.5 if "2" in odd else np.nan
    pd.testing.assert_frame_equal(read_table(save(cells.to_csv(index=False) + "," * 59 + "\n")), table)
