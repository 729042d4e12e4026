"""Reads tt-dprint's captures, and connects a ttnn program to the server that runs it. See docs/python.md."""

from tt_dprint._diff import Call, ComparedTensor, Diff, Finding, diff
from tt_dprint._errors import CaptureError, CaptureGrowingError, Error, UsageError
from tt_dprint._native import version as __version__
from tt_dprint._ops import mark
from tt_dprint._reader import Record, Records, read

__all__ = [
    "Call",
    "CaptureError",
    "CaptureGrowingError",
    "ComparedTensor",
    "Diff",
    "Error",
    "Finding",
    "Record",
    "Records",
    "UsageError",
    "__version__",
    "diff",
    "mark",
    "read",
]
