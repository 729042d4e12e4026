"""Records, and the iterator over a capture."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from tt_dprint import _filters, _native
from tt_dprint._errors import UsageError

# Importing these takes longer than most commands do, and the `tt-dprint` command imports this module.
if TYPE_CHECKING:
    import numpy.typing
    import pandas

Path = str | os.PathLike[str]

# The attributes that every record has. The extension module makes them without going through JSON.
_COMMON = (
    *("type", "rank", "host", "chip", "core", "core_type", "risc", "launch", "cycle", "time_ns"),
    *("process", "op", "op_name", "op_call", "op_label", "kernel", "file", "line", "text", "args"),
)
_common_cells = attrgetter(*_COMMON)
_NO_OWN_COLUMN = frozenset((*_COMMON, "schema", "arg_types"))


class Record(_native.Record):
    """One record. Its attributes are the members of docs/json.md, and are None where JSON has no such member.

    A record can be kept for any time, also after its reader is gone.
    """

    __slots__ = ("_members",)
    _members: dict[str, Any]

    schema: int
    arg_types: list[str] | None
    text_hex: str | None
    count: int | None
    signal: int | None
    cycles: int | None
    ended: bool | None
    launches_lost: int | None
    severity: str | None
    error: str | None
    op_callers: list[str] | None
    op_inputs: list[str] | None
    op_results: list[str] | None
    # Of a tensor, which also has `shape` and `index`.
    tensor: int | None
    role: str | None
    call_number: int | None
    op_count: int | None
    op_names: list[str] | None
    test: str | None
    inputs: list[int | None] | None
    dtype: str | None
    layout: str | None
    memory: str | None
    min: float | None
    max: float | None
    mean: float | None
    std: float | None
    nan_count: int | None
    inf_count: int | None
    first_nan: tuple[int, ...] | None
    first_inf: tuple[int, ...] | None
    checksum: str | None
    has_values: bool | None
    # Of a tile.
    format: str | None
    shape: tuple[int, ...] | None
    address: int | None
    cb: int | None
    index: int | None
    page: int | None
    number: int | None
    untilized: bool | None
    # Of a circular buffer.
    base: int | None
    limit: int | None
    page_size: int | None
    pages: int | None
    read: int | None
    write: int | None
    filled: int | None
    free: int | None

    @property
    def values(self) -> numpy.typing.NDArray[Any] | None:
        """A tile's elements, or a tensor's if they were kept: float32, or the integer type of their format."""
        import numpy

        items = self._tensor_items()
        if items is not None:
            return numpy.frombuffer(*items).reshape(self._parsed()["shape"])
        return self._array(0) if self.type == "tile" else None

    def to_dict(self) -> dict[str, Any]:
        """All the members that the record's JSON object has, with the values of these attributes."""
        return {name: getattr(self, name) for name in self._parsed()}

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and (name in self._parsed() or name in Record.__annotations__):
            return self._parsed().get(name)
        raise AttributeError(f"a record has no attribute {name!r}")

    def __repr__(self) -> str:
        hidden = ("schema", "rank", "host", "core_type", "cycle", "time_ns", "args", "arg_types", "values")
        shown = (f"{name}={getattr(self, name)!r}" for name in self._parsed() if name not in hidden)
        return f"Record({', '.join(shown)})"

    def _parsed(self) -> dict[str, Any]:
        """The JSON object, parsed once."""
        if not hasattr(self, "_members"):
            self._members = json.loads(self._json(), object_hook=_with_tuples)
        return self._members

    def _own_members(self) -> dict[str, Any]:
        """The members that only some types of record have."""
        return {name: getattr(self, name) for name in self._parsed() if name not in _NO_OWN_COLUMN}

    def _array(self, index: int) -> numpy.typing.NDArray[Any] | None:
        import numpy

        elements = self._elements(index)
        if elements is None:
            return None
        doubles, shape, dtype = elements
        return numpy.frombuffer(doubles, numpy.float64).astype(dtype).reshape(shape)

    def _argument(self, index: int, place: int) -> Any:
        """Called for an argument that is no plain number or string. `place` is its place in `args`."""
        argument = self._parsed()["args"][place]
        values = self._array(index)
        return argument if values is None else argument | {"values": values}


def _with_tuples(members: dict[str, Any]) -> dict[str, Any]:
    if "shape" in members:
        members.update({name: tuple(members[name]) for name in ("shape", "first_nan", "first_inf") if name in members})
        if members.get("type") != "tensor":  # a table of a model's tensors must not hold them all
            members["values"] = None  # An array takes their place, and lists of floats would be many times its size.
    return members


class Records(Iterator[Record]):
    """The records of a capture. Like a file, it is read once, and can be closed early or used in `with`."""

    def __init__(self, reader: _native.Reader[Record], types: frozenset[str] | None) -> None:
        self._reader = reader
        self._records: Iterator[Record] = reader
        if types is not None:
            self._records = (record for record in reader if record.type in types)

    def __iter__(self) -> Iterator[Record]:
        return self._records

    def __next__(self) -> Record:
        return next(self._records)

    def __enter__(self) -> Records:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._reader.close()

    def to_pandas(self) -> pandas.DataFrame:
        """Reads the rest into a table with one row for each record, and one column for each attribute."""
        from tt_dprint._table import Table

        table = Table(_COMMON)
        for record in self:
            table.add_row(_common_cells(record), {} if record.type == "print" else record._own_members())
        return table.to_pandas()


def read(
    path: Path | Iterable[Path],
    *,
    type: str | Iterable[str] | None = None,
    grep: str | Iterable[str] | None = None,
    sort: str | None = None,
    **filters: object,
) -> Records:
    """Iterates over the records of a capture, or of several merged, in bounded memory.

    The keywords are the options of `tt-dprint decode`: rank, process, chip, core, eth_core, risc, launch, op, kernel,
    source, buffer, grep, and sort="time". Each filter takes the option's text, or an integer, a range, a pair (x, y)
    for a core, or a list of those. `type` keeps only records of those types; launches come only if it names them.

    Raises UsageError at once for a wrong keyword or a missing file. For a capture that is cut short or damaged, the
    iteration gives every record that it holds and then raises CaptureError.
    """
    if sort not in (None, "time"):
        raise UsageError(f"sort={sort!r}: the only order is 'time'")
    types = None if type is None else _filters.record_types(type)
    paths = [path] if isinstance(path, (str, bytes, os.PathLike)) else path
    names = [os.fsencode(name) for name in paths]
    launches = types is not None and "launch" in types
    conditions = _filters.conditions(filters)
    pattern = _filters.patterns(grep)
    reader = _native.Reader(Record, names, conditions, pattern=pattern, sort=sort is not None, launches=launches)
    return Records(reader, types)
