import gc
import json
import math
import subprocess
import sys

import numpy
import pytest
import tt_dprint
from conftest import tool


def as_json(value):
    """What JSON makes of one of our values."""
    if isinstance(value, dict):
        return {name: as_json(member) for name, member in value.items()}
    if isinstance(value, numpy.ndarray):
        return value.tolist()
    if isinstance(value, (list, tuple)):
        return [as_json(item) for item in value]
    if (isinstance(value, float) and not math.isfinite(value)) or (isinstance(value, int) and value > 2**53):
        return str(value)
    return value


def decoded(path, *options):
    return [json.loads(line) for line in tool("decode", "--format", "json", *options, path).splitlines()]


def members(records):
    return [as_json(record.to_dict()) | {"time_ns": record.time_ns} for record in records]


def test_records_are_those_of_json_member_for_member(capture):
    objects = decoded(capture)
    assert {"print", "tile", "cb", "span"} <= {item["type"] for item in objects}
    assert members(tt_dprint.read(capture)) == objects


def test_what_json_lacks_is_none_and_an_unknown_name_is_an_error(capture):
    names = {name for item in decoded(capture) for name in item}
    for record, item in zip(tt_dprint.read(capture), decoded(capture), strict=True):
        assert {name for name in names if getattr(record, name) is not None} == set(item)
        assert not hasattr(record, "colour")


def test_arguments_are_python_values(capture, golden):
    plain, odd, stream, sliced = tt_dprint.read(capture, type="print", core=(0, 0), risc="BR")
    assert (plain.core, plain.file, plain.text) == ((0, 0), "k.cpp", "-5 0.5 true c text Right\n")
    assert plain.args == [-5, 0.5, True, "c", "text", 1]
    assert odd.args == [-math.inf, 2**64 - 1, "\ufffd"]
    assert stream.args == ["stream ", 255]
    assert numpy.array_equal(sliced.args[0]["values"], golden[1:2, :4])


def test_a_tile_is_an_array_of_its_own_type(capture, golden):
    floats, integers, refused = tt_dprint.read(capture, type="tile", core=(0, 0), risc="BR")
    assert floats.values.dtype == numpy.float32 and numpy.array_equal(floats.values, golden)
    assert (floats.format, floats.shape, floats.cb) == ("Float16_b", (32, 32), 0)
    assert integers.values.dtype == numpy.uint16
    assert refused.values is None and "BAD TILE" in refused.error


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        ({"core": (1, 0), "risc": ["nc"]}, ["--core", "1,0", "--risc", "NC"]),
        ({"core": [(1, 0), (5, 5)], "chip": numpy.int64(0), "op": None}, ["--core", "1,0"]),
        ({"core": "(1,0)-(2,0)", "launch": range(1, 3)}, ["--core", "1,0"]),
        ({"source": ["k.cpp:6", "k.cpp:8"]}, ["--source", "k.cpp:6,8"]),
        ({"buffer": 1}, ["--buffer", "1"]),
        ({"grep": "^stream"}, ["--grep", "^stream"]),
        ({"grep": ["^stream", "^slice"]}, ["--grep", "^stream", "--grep", "^slice"]),
        ({"sort": "time"}, ["--sort", "time"]),
    ],
)
def test_keywords_are_the_options(capture, keywords, options):
    wanted = decoded(capture, *options)
    assert wanted and wanted != decoded(capture)
    assert members(tt_dprint.read(capture, **keywords)) == wanted


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"cores": "0,0"}, "there is no filter 'cores'"),
        ({"core": "0,x"}, "core='0,x': expected a number"),
        ({"op": 1.5}, "expected a string, an integer"),
        ({"op": []}, "is empty"),
        ({"grep": "("}, "no extended regular expression"),
        ({"type": "prints"}, "no type of record 'prints'"),
        ({"sort": "core"}, "the only order is 'time'"),
    ],
)
def test_a_wrong_keyword_is_refused_at_once(capture, keywords, cause):
    with pytest.raises(tt_dprint.UsageError, match=cause):
        tt_dprint.read(capture, **keywords)


def test_a_missing_file_and_a_foreign_one_name_the_cause(tmp_path):
    with pytest.raises(tt_dprint.UsageError, match="cannot open .*none.dplog: No such file"):
        tt_dprint.read(tmp_path / "none.dplog")
    with pytest.raises(tt_dprint.CaptureError, match="is not a tt-dprint capture"):
        list(tt_dprint.read(__file__))


def test_a_cut_capture_gives_what_it_holds_and_then_raises(long_capture, tmp_path):
    whole = long_capture.read_bytes()
    (tmp_path / "cut").write_bytes(whole[: len(whole) * 3 // 4])
    values = []
    with pytest.raises(tt_dprint.CaptureError, match="cut short"):
        for record in tt_dprint.read(tmp_path / "cut", type="print"):
            values.append(record.args[0])
    assert 0 < len(values) < 300_000 and values == list(range(len(values)))


def test_records_outlive_their_reader(capture):
    with tt_dprint.read([capture, capture], type="print", rank=1) as records:
        first = next(records)
    assert list(records) == []
    del records
    gc.collect()
    assert (first.rank, first.file, first.args[4]) == (1, "k.cpp", "text")


def test_memory_does_not_grow_with_the_capture(long_capture):
    script = (
        "import sys, tt_dprint\n"
        "def resident(): return int(open('/proc/self/statm').read().split()[1]) * 4096\n"
        "for count, record in enumerate(tt_dprint.read(sys.argv[1], type='print'), 1):\n"
        "    record.text, record.args\n"
        "    if count in (100_000, 300_000): print(resident())\n"
    )
    early, late = map(int, subprocess.check_output([sys.executable, "-c", script, long_capture]).split())
    assert late - early < 4 << 20


def test_a_table_has_a_row_for_each_record_and_exact_integers(capture, golden):
    objects = decoded(capture)
    table = tt_dprint.read(capture).to_pandas()
    assert table["type"].tolist() == [item["type"] for item in objects]
    assert table["time_ns"].tolist() == [item["time_ns"] for item in objects]
    assert str(table["cb"].dtype) == "Int64"
    assert numpy.array_equal(table[table["type"] == "tile"]["values"].iloc[0], golden)
    assert len(tt_dprint.read(capture, chip=7).to_pandas()["text"]) == 0


def test_a_table_takes_little_more_memory_than_its_size(long_capture):
    script = (
        "import sys, pandas, tt_dprint\n"
        "def peak(): return int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) * 1024\n"
        "before = peak()\n"
        "table = tt_dprint.read(sys.argv[1]).to_pandas()\n"
        "grown = peak() - before\n"
        "own = [*table.text, *table.args, *(value for args in table.args for value in args)]\n"
        "print(grown, table.memory_usage().sum() + sum(map(sys.getsizeof, own)))\n"
    )
    grown, size = map(int, subprocess.check_output([sys.executable, "-c", script, long_capture]).split())
    assert grown < 1.5 * size


def test_a_column_may_begin_late_and_change_its_type():
    from tt_dprint._table import Table

    rows = 10_000
    table = Table(["row", "late"])
    for row in range(rows):
        own = {"mixed": row if row < 9_000 else "text", "ended": row % 2 == 0} if row >= 5_000 else {}
        table.add_row((row, 2**60 + row if row >= 9_000 else None), own)
    frame = table.to_pandas()
    assert [str(dtype) for dtype in frame.dtypes] == ["int64", "Int64", "object", "boolean"]
    assert frame["row"].tolist() == list(range(rows))
    assert frame["late"].dropna().tolist() == [2**60 + row for row in range(9_000, rows)]
    assert frame["mixed"].tolist() == [None] * 5_000 + list(range(5_000, 9_000)) + ["text"] * 1_000
    assert frame["ended"].isna().sum() == 5_000 and frame["ended"].sum() == 2_500
