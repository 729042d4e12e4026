"""Compares a capture's tensors or tiles with a golden tensor, or one run with another."""

from __future__ import annotations

import json
import math
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NoReturn

from tt_dprint import _filters, _native
from tt_dprint._errors import UsageError
from tt_dprint._reader import Path

if TYPE_CHECKING:
    import numpy.typing


@dataclass(frozen=True)
class Finding:
    """One tile or print that differs. What does not apply to its type is None: a missing tile has no core."""

    type: str
    chip: int | None
    core: tuple[int, int] | None
    risc: str | None
    op: int | None
    cb: int | None
    tile: int
    """In a tensor, its page. Between runs, its number in the buffer, or the print's number in its RISC."""
    position: tuple[int, ...] | None
    """The index in the golden tensor of its worst element, or else of its first."""
    mismatches: int
    ambiguous: bool
    """Its place in the tensor could be another."""
    process: int | None = None
    """Whose op it is, as in a record."""


@dataclass(frozen=True)
class Call:
    """The ttnn call that made a tensor, or with `is_input` the first that was given it."""

    process: int | None
    op: int | None
    op_name: str | None
    call: str
    line: str | None
    callers: list[str]
    label: str | None
    dtype: str
    is_input: bool
    index: int


@dataclass(frozen=True)
class ComparedTensor:
    """One tensor on all of its chips. Where only checksums differ, the floats are NaN and the counts None."""

    expected: Call | None
    """In run A. A golden tensor has none."""
    actual: Call
    shape: tuple[int, ...]
    is_equal: bool
    passes: bool
    departs: bool
    """It does not pass, and no input accounts for that."""
    pcc: float
    largest_error: float
    elements: int | None
    mismatches: int | None
    not_finite: int | None
    """Mismatches with a NaN or an infinity on one side. The PCC and the largest error leave those out."""
    worst_position: tuple[int, ...] | None
    worst_chip: int | None


@dataclass(frozen=True, repr=False)
class Diff:
    """`assert result.agrees, result.text` makes a test of it."""

    agrees: bool
    text: str
    findings: list[Finding]
    pcc: float = math.nan
    """Between runs, the lowest. Like the next, it is NaN where it is not known, so that no test passes by it."""
    largest_error: float = math.nan
    elements: int | None = None
    mismatches: int | None = None
    not_finite: int | None = None
    tensors: list[ComparedTensor] = field(default_factory=list)
    first: ComparedTensor | None = None
    """The tensor that the text describes: between runs, the first that departs."""

    def __repr__(self) -> str:
        return self.text

    def __bool__(self) -> NoReturn:
        raise TypeError("a Diff could be true when it agrees or when it differs. Test its `agrees`")


def _to_array(tensor: Any) -> numpy.typing.NDArray[Any]:
    import numpy

    if isinstance(tensor, (str, os.PathLike)):
        try:
            tensor = numpy.load(tensor)
        except (OSError, ValueError, EOFError) as error:
            raise UsageError(f"cannot read {os.fsdecode(tensor)}: {error}") from None
    elif hasattr(tensor, "detach"):
        # A torch tensor. NumPy lacks its bfloat16 and 8-bit floats, which float32 holds exactly.
        tensor = tensor.detach().cpu()
        if tensor.is_floating_point() and tensor.element_size() < 4:
            tensor = tensor.float()
        tensor = tensor.numpy()
    array = numpy.asarray(tensor)
    if array.dtype.hasobject:
        raise UsageError(f"expected a NumPy array, a torch tensor or a path, and got {type(tensor).__name__}")
    # The floats of ml_dtypes.
    return array.astype(numpy.float32) if array.dtype.isbuiltin == 2 else array


def _position(index: int, shape: tuple[int, ...]) -> tuple[int, ...]:
    position = []
    for size in reversed(shape):
        index, place = divmod(index, size)
        position.append(place)
    return tuple(reversed(position))


def _finding(fields: dict[str, Any], shape: tuple[int, ...] | None) -> Finding:
    element = fields.pop("element")
    position = _position(element, shape) if shape is not None and fields["type"] != "extra" else None
    return Finding(**{**fields, "core": fields["core"] and tuple(fields["core"]), "position": position})


def _figures(fields: dict[str, Any]) -> dict[str, Any]:
    reals = {key: math.nan if fields[key] is None else fields[key] for key in ("pcc", "largest_error")}
    return {**reals, **{key: fields[key] for key in ("elements", "mismatches", "not_finite")}}


def _tensor(fields: dict[str, Any]) -> ComparedTensor:
    shape, worst = tuple(fields["shape"]), fields["worst_element"]
    return ComparedTensor(
        expected=fields["expected"] and Call(**fields["expected"]),
        actual=Call(**fields["actual"]),
        shape=shape,
        worst_position=None if worst is None else _position(worst, shape),
        **{key: fields[key] for key in ("is_equal", "passes", "departs", "worst_chip")},
        **_figures(fields),
    )


def _result(text: bytes, shape: tuple[int, ...] | None) -> Diff:
    result = json.loads(text)
    tensors = [_tensor(fields) for fields in result["tensors"]]
    first = next(
        (tensor for tensor, fields in zip(tensors, result["tensors"], strict=True) if fields["is_first"]), None
    )
    findings = [_finding(fields, shape) for fields in result["findings"]]
    return Diff(result["agrees"], result["text"], findings, tensors=tensors, first=first, **_figures(result))


def _is_capture(side: object) -> bool:
    return isinstance(side, (str, os.PathLike)) and not os.fsdecode(side).lower().endswith(".npy")


def diff(
    a: Path | Any,
    b: Path | Any,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    pcc: float | None = None,
    **filters: object,
) -> Diff:
    """Does what `tt-dprint diff A B` does, and takes read()'s filters.

    One side is a capture's path. The other is a golden tensor (a NumPy array, a torch tensor or a .npy file), or a
    second capture; then `a` is the run that is expected. Without a tolerance, the values must be equal.
    """
    conditions = _filters.conditions(filters)
    options = (atol or 0.0, rtol or 0.0, pcc, atol is not None or rtol is not None)
    if _is_capture(a) and _is_capture(b):
        return _result(_native.diff_runs(os.fsencode(a), os.fsencode(b), conditions, options), None)
    if not _is_capture(a) and not _is_capture(b):
        raise UsageError("one side of a diff must be the path of a capture")
    capture, tensor = (a, b) if _is_capture(a) else (b, a)
    golden = _to_array(tensor)
    text = _native.diff_tensor(
        os.fsencode(capture), golden.tobytes(), golden.dtype.str, golden.shape, conditions, options
    )
    return _result(text, golden.shape)
