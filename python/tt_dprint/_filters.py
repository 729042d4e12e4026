"""Turns keyword arguments into the text that the library's filters take."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike, fsdecode

from tt_dprint._errors import UsageError

_TYPES = "print assert tile cb span raise wait lost stall undecoded notice launch hang tensor check"


def _texts(key: str, value: object) -> list[str]:
    if isinstance(value, (str, PathLike)):
        return [fsdecode(value)]
    if isinstance(value, Integral):
        return [str(value)]
    if isinstance(value, range) and value.step == 1 and value:
        return [f"{value[0]}-{value[-1]}"]
    if not isinstance(value, Iterable):
        raise UsageError(f"{key}={value!r}: expected a string, an integer, a range, or a list of those")
    items = list(value)
    if key in ("core", "eth_core") and len(items) == 2 and all(isinstance(item, Integral) for item in items):
        return [f"{items[0]},{items[1]}"]
    if not items:
        raise UsageError(f"{key}={value!r} is empty, so no record would pass")
    return [text for item in items for text in _texts(key, item)]


def conditions(filters: Mapping[str, object]) -> list[tuple[str, str]]:
    """A filter whose value is None is not applied."""
    return [(key, text) for key, value in filters.items() if value is not None for text in _texts(key, value)]


def patterns(grep: str | Iterable[str] | None) -> str | None:
    """One to a line, as the library takes them."""
    return None if grep is None else "\n".join(_texts("grep", grep))


def record_types(types: str | Iterable[str]) -> frozenset[str]:
    names = frozenset(name.strip().lower() for text in _texts("type", types) for name in text.split(","))
    for name in names:
        if name not in _TYPES.split():
            raise UsageError(f"there is no type of record {name!r}. The types are: {_TYPES}")
    return names
