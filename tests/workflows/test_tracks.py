import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from eyewall.cli.main import main
from eyewall.tables import TRACK_COLUMNS, parquet_metadata
from tests.formats.samples import CMA


def run(*arguments):
    return main(["tracks", *map(str, arguments)])


def test_its_own_result_reads_back_the_same(tmp_path, capsys):
    (tmp_path / "in").write_text(CMA)
    assert run(tmp_path / "in", "--out", tmp_path / "a") == 0
    assert "3 headers (2 storms and 1 sub-centre), 6 rows" in capsys.readouterr().out
    assert run(tmp_path / "a", "--out", tmp_path / "b", "--coordinate-scale", "0.1", "--time-zone", "UTC+8") == 0
    first, second = (pq.read_table(tmp_path / name / "tracks.parquet") for name in "ab")
    assert first.equals(second, check_metadata=True)
    assert (first.column_names, first["time"].type) == (TRACK_COLUMNS, pa.timestamp("us", "UTC"))
    assert first["wind"].null_count == 1
    assert parquet_metadata(tmp_path / "b/tracks.parquet")["wind_averaging_minutes"] == 2


def test_options_for_a_table(tmp_path):
    (tmp_path / "in").write_text("名称,when,y,x,风速\n=CMD(),01/02/2020 08:00,-105,1805,72\n", encoding="gbk")
    options = "--columns time=when lat=y,lon=x --wind-unit km/h --wind-averaging 10 --coordinate-scale 0.1"
    options += " --time-zone UTC+8 --date-order dmy --encoding gbk --basin SH"
    assert run(tmp_path / "in", *options.split(), "--out", tmp_path / "a") == 0
    fix = pd.read_parquet(tmp_path / "a/tracks.parquet").iloc[0].tolist()
    assert fix[:8] == ["=CMD()", "=CMD()", "SP", 2020, pd.Timestamp("2020-02-01", tz="UTC"), -10.5, -179.5, 20]


def test_bad_input_leaves_the_earlier_result(tmp_path, capsys):
    (tmp_path / "in").write_text(CMA)
    assert run(tmp_path / "in", "--out", tmp_path / "a") == 0
    before = (tmp_path / "a/tracks.parquet").read_bytes()
    (tmp_path / "in").write_text(CMA[: CMA.index("1960010106")])
    assert run(tmp_path / "in", "--out", tmp_path / "a") == 2
    assert "in:1: the header announces 3 rows, but 2 follow" in capsys.readouterr().err
    assert (tmp_path / "a/tracks.parquet").read_bytes() == before
