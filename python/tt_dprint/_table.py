"""Fills a table's columns while the rows are read, so that memory stays near the size of the finished table."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy
import pandas

_ROWS_AT_ONCE = 4096
_MOST_SHARED_VALUES = 1 << 16  # of one column
_NUMBER_CODES = {int: "q", bool: "b"}


class _Column:
    """Holds integers or booleans as machine numbers, and anything else, or a mixture, as objects.

    Left to itself, pandas makes floats of integers with a missing one among them, and so rounds `time_ns`.
    """

    def __init__(self, missing_rows: int) -> None:
        self._type: type | None = None  # int, bool or object, from the first cell that is not None
        self._missing = bytearray(b"\1") * missing_rows
        self._numbers = array("q")
        self._objects: list[Any] = []
        self._shared: dict[Any, Any] = {}

    def extend(self, cells: Sequence[Any]) -> None:
        types = set(map(type, cells)) - {type(None)}
        if self._type is None and len(types) == 1 and types <= _NUMBER_CODES.keys():
            (self._type,) = types
            self._numbers = array(_NUMBER_CODES[self._type], [0]) * len(self._missing)
        elif self._type is not object and not types <= {self._type}:
            self._turn_to_objects()
        if self._type is object:
            self._objects.extend(self._share(cells) if types in ({str}, {tuple}) else cells)
            return
        self._missing.extend([cell is None for cell in cells])
        if self._type is not None:
            self._numbers.extend([cell or 0 for cell in cells])

    def to_series(self) -> pandas.Series[Any]:
        if self._type is None:
            self._turn_to_objects()
        if self._type is object:
            return pandas.Series(self._objects, dtype=object)
        missing = numpy.frombuffer(self._missing, bool)
        if self._type is bool:
            return pandas.Series(pandas.arrays.BooleanArray(numpy.frombuffer(self._numbers, bool), missing), copy=False)
        numbers = numpy.frombuffer(self._numbers, numpy.int64)
        return pandas.Series(pandas.arrays.IntegerArray(numbers, missing) if missing.any() else numbers, copy=False)

    def _turn_to_objects(self) -> None:
        convert = self._type
        self._objects = [
            None if missing or convert is None else convert(self._numbers[row])
            for row, missing in enumerate(self._missing)
        ]
        self._type, self._missing, self._numbers = object, bytearray(), array("q")

    def _share(self, cells: Sequence[Any]) -> Iterable[Any]:
        """Each record makes its own names, and a column has few different ones."""
        if len(self._shared) > _MOST_SHARED_VALUES:
            self._shared.clear()
        return map(self._shared.setdefault, cells, cells)


class Table:
    """Every row has the common columns. Another column begins where a row first has it."""

    def __init__(self, common_names: Sequence[str]) -> None:
        self._common = {name: _Column(0) for name in common_names}
        self._others: dict[str, _Column] = {}
        self._stored_rows = 0
        self._common_rows: list[tuple[Any, ...]] = []
        self._other_rows: list[Mapping[str, Any]] = []

    def add_row(self, common_cells: tuple[Any, ...], other_cells: Mapping[str, Any]) -> None:
        self._common_rows.append(common_cells)
        self._other_rows.append(other_cells)
        if len(self._common_rows) == _ROWS_AT_ONCE:
            self._store_rows()

    def to_pandas(self) -> pandas.DataFrame:
        """Call it once: it lets go of each column as soon as pandas has it."""
        self._store_rows()
        series = {
            name: columns.pop(name).to_series() for columns in (self._common, self._others) for name in list(columns)
        }
        return pandas.DataFrame(series, copy=False)

    def _store_rows(self) -> None:
        for column, cells in zip(self._common.values(), zip(*self._common_rows, strict=True), strict=False):
            column.extend(cells)
        for name in dict.fromkeys(name for row in self._other_rows for name in row):
            if name not in self._others:
                self._others[name] = _Column(self._stored_rows)
        for name, column in self._others.items():
            column.extend([row.get(name) for row in self._other_rows])
        self._stored_rows += len(self._common_rows)
        self._common_rows.clear()
        self._other_rows.clear()
