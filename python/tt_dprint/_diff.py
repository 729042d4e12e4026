"""Compares a capture's tiles with a golden tensor, or one run with another."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

from tt_dprint import _filters, _native
from tt_dprint._errors import UsageError
from tt_dprint._reader import Path

if TYPE_CHECKING:
    import numpy.typing

# By enum dprint_finding_type.
_TYPES = ("wrong", "missing", "repeated", "extra", "tap", "print")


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


@dataclass(frozen=True, repr=False)
class Diff:
    """`assert result.agrees, result.text` makes a test of it."""

    agrees: bool
    text: str
    findings: list[Finding]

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


def _finding(fields: tuple[Any, ...], shape: tuple[int, ...] | None) -> Finding:
    import numpy

    number, chip, core, risc, op, cb, tile, element, mismatches, ambiguous, process = fields
    if risc is None:
        chip = core = None
    position = None
    if shape is not None and _TYPES[number] != "extra":
        position = tuple(int(index) for index in numpy.unravel_index(element, shape))
    return Finding(
        _TYPES[number], chip, core, risc, op or None, cb, tile, position, mismatches, ambiguous, process or None
    )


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
    shape = None
    if _is_capture(a) and _is_capture(b):
        agrees, text, findings = _native.diff_runs(os.fsencode(a), os.fsencode(b), conditions, options)
    elif _is_capture(a) or _is_capture(b):
        capture, tensor = (a, b) if _is_capture(a) else (b, a)
        golden = _to_array(tensor)
        shape = golden.shape
        agrees, text, findings = _native.diff_tensor(
            os.fsencode(capture), golden.tobytes(), golden.dtype.str, shape, conditions, options
        )
    else:
        raise UsageError("one side of a diff must be the path of a capture")
    return Diff(agrees, text.decode(errors="replace"), [_finding(fields, shape) for fields in findings])
