"""Words for a call's place and for its tensors. Every call pays for these, so they are quick."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable
from types import FrameType
from typing import Any

_MOST_LINES = 9
_MOST_TENSORS = 8

# `a @ b` reaches ttnn.matmul through a function of ttnn's, and torch calls each layer through two of its own.
_GO_BETWEENS = frozenset({"ttnn", "torch", "contextlib", "tt_dprint_inside"})
_STARTERS = frozenset({"runpy", "threading", "multiprocessing", "_pytest", "pluggy", "unittest", "importlib"})


@functools.cache
def _short_name(path: str) -> str:
    try:
        relative = os.path.relpath(path)
    except (OSError, ValueError):
        return os.path.basename(path)
    return os.path.basename(path) if relative.startswith(os.pardir) else relative


def lines(frame: FrameType | None) -> list[str]:
    """The script's lines that led to this frame, innermost first, as in "model.py:41"."""
    found: list[str] = []
    while frame is not None and len(found) < _MOST_LINES:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package in _STARTERS and found:
            break
        if package not in _GO_BETWEENS:
            found.append(f"{_short_name(frame.f_code.co_filename)}:{frame.f_lineno}")
        frame = frame.f_back
    return found


@functools.cache
def name_of(enumerator: Any) -> str:
    return str(enumerator.name).lower()


def memory(tensor: Any) -> str:
    """As in "DRAM", or "L1 height-sharded 32x384 on 4 cores"."""
    config = tensor.memory_config()
    place = name_of(config.buffer_type).upper()
    if not config.is_sharded():
        return place
    shards = config.shard_spec or config.nd_shard_spec
    if shards is None:
        return f"{place} sharded"
    shape = shards.shape if config.shard_spec else shards.shard_shape
    cores = shards.grid.num_cores()
    order = ", by column" if name_of(shards.orientation) == "col_major" else ""
    kind = name_of(config.memory_layout).replace("_", "-")
    return f"{place} {kind} {'x'.join(map(str, shape))} on {cores} core{'' if cores == 1 else 's'}{order}"


def tensors(given: Iterable[Any]) -> str:
    """A line for each, as in "[2, 45, 384] bfloat16 tile DRAM"."""
    found: list[str] = []
    for tensor in given:
        if len(found) == _MOST_TENSORS:
            found.append("...")
            break
        shape = str(tensor.shape).removeprefix("Shape(").removesuffix(")")
        found.append(f"{shape} {name_of(tensor.dtype)} {name_of(tensor.layout)} {memory(tensor)}")
    return "\n".join(found)
