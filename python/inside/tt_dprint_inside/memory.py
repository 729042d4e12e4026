"""The part of `--check` that runs in the command: it tells the server where the tensors lie, and fetches findings.

After each call it appends a list in JSON to this process's file, with these members:

- the call's first op, and the op after its last;
- whether it has no memory but its tensors, and whether a trace is capturing it;
- the tensors that are new, those that are gone, and its own, or null if those are not known;
- the tensors that it reads although a replay may have overwritten them, each with that trace's first op and end.

A tensor goes by its place among all new ones. A new one is: whether it is in DRAM, its address, its bytes in each bank,
a bit for each chip, the op that made it or zero, its description, and the call that made it.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import socket
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tt_dprint_inside import checks_folder, control_folder, describe, labels

_MOST_CHIPS = 63
_REQUEST_FINDINGS = b"C"

# Such a call may fill a tensor that it is given, or not look at it.
_MAY_NOT_READ = re.compile(r"copy|assign|fill|cache|_like|generic_op|recv|allocate")
_DOWNLOADS = re.compile(r"from_device|to_torch|device_to_host|ttnn\.Tensor\.")

Place = tuple[bool, int]  # whether it is in DRAM, and the address


@dataclass(slots=True, eq=False)
class _Known:
    index: int
    size: int
    buffer_id: int | None
    birth: int  # the index of the first tensor in this memory, of which this may be a view
    replays: set[tuple[int, int]] = field(default_factory=set)  # the ops of the traces that have run since its last use


@dataclass(slots=True)
class _Trace:
    first_op: int
    end_op: int = 0
    tensors: int = 0  # how many there had been by the end of the capture


@dataclass
class _Log:
    lock: threading.RLock = field(default_factory=threading.RLock)
    meshes: dict[int, dict[Place, _Known]] = field(default_factory=dict)
    traces: dict[tuple[int, str], _Trace] = field(default_factory=dict)  # by mesh and id
    count: int = 0
    added: list[list[Any]] = field(default_factory=list)
    freed: list[int] = field(default_factory=list)
    descriptor: int | None = None

    def write(self, ops: labels.OpRange, is_closed: bool, own: list[int] | None, late_reads: list[list[int]]) -> None:
        is_traced = any(trace.end_op == 0 for trace in self.traces.values())
        members = [ops.first, ops.end, is_closed, is_traced, self.added, self.freed, own, late_reads]
        line = json.dumps(members, ensure_ascii=False) + "\n"
        self.added, self.freed = [], []
        with contextlib.suppress(OSError):  # the server is gone
            if self.descriptor is None:
                flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
                self.descriptor = os.open(os.path.join(checks_folder, str(os.getpid())), flags, 0o600)
            os.write(self.descriptor, line.encode(errors="replace"))


_log = _Log()


def _start_anew() -> None:
    global _log
    _log = _Log()


os.register_at_fork(after_in_child=_start_anew)


def _list_buffers(mesh: Any) -> dict[Place, int]:
    """The size of each live buffer. It also forgets the tensors that have none any more."""
    ttnn = sys.modules["ttnn"]
    dram = ttnn.BufferType.DRAM
    buffers = ttnn._ttnn.reports.get_buffers([mesh])
    sizes = {(each.buffer_type == dram, each.address): each.max_size_per_bank for each in buffers}
    known = _log.meshes.setdefault(mesh.id(), {})
    for place in [place for place, tensor in known.items() if sizes.get(place) != tensor.size]:
        _log.freed.append(known.pop(place).index)
    return sizes


def _register(tensor: Any, sizes: dict[Place, int], maker: int, call: str) -> _Known:
    """Raises KeyError for a tensor that does not have one buffer's addresses to itself on all cores."""
    mesh = tensor.device()
    known = _log.meshes[mesh.id()]
    if any(getattr(tensor, test, bool)() for test in ("is_per_core_allocated", "is_range_lockstep_allocated")):
        raise KeyError
    place = (tensor.memory_config().buffer_type == sys.modules["ttnn"].BufferType.DRAM, tensor.buffer_address())
    buffer_id = tensor.buffer_unique_id() if hasattr(tensor, "buffer_unique_id") else None
    size = sizes[place]
    earlier = known.get(place)
    if earlier is None or earlier.buffer_id != buffer_id:
        chips = sum(1 << chip for chip in mesh.get_device_ids() if chip < _MOST_CHIPS)
        _log.added.append([*place, size, chips, maker, describe.tensors([tensor]), call])
        _log.freed += [] if earlier is None else [earlier.index]
        known[place] = _Known(_log.count, size, buffer_id, _log.count if earlier is None else earlier.birth)
        _log.count += 1
    return known[place]


def _register_all(mesh: Any, tensors: list[Any], maker: int = 0, call: str = "") -> list[_Known] | None:
    try:
        sizes = _list_buffers(mesh)
        if all(tensor.device().id() == mesh.id() for tensor in tensors):
            return [_register(tensor, sizes, maker, call) for tensor in tensors]
    except (AttributeError, KeyError, TypeError, RuntimeError):
        pass  # another version of ttnn, or memory that it does not list
    return None


class CallMemory:
    """Make one before a call, and end it after that has returned or raised."""

    def __init__(self, inputs: list[Any]) -> None:
        self._mesh = inputs[0].device() if inputs else None
        with _log.lock:
            self._given = _register_all(self._mesh, inputs) if inputs else []

    def end(self, name: str, call: str, ops: labels.OpRange, results: list[Any]) -> None:
        mesh = results[0].device() if self._mesh is None and results else self._mesh
        has_launched = ops.end != ops.first
        reads = bool(_DOWNLOADS.search(name) or (has_launched and not _MAY_NOT_READ.search(name)))
        with _log.lock:
            maker = ops.end - 1 if has_launched and not ops.is_shared else 0
            made = _register_all(mesh, results, maker, call) if mesh is not None else None
            late_reads = []
            for tensor in self._given or []:
                if reads and made is not None and tensor not in made:
                    late_reads += [[tensor.index, *replay] for replay in tensor.replays]
                tensor.replays.clear()
            is_known = self._given is not None and made is not None and not ops.is_shared
            own = [tensor.index for tensor in (*(self._given or []), *(made or []))] if is_known else None
            _log.write(ops, name == "ttnn.generic_op", own, late_reads)


def _find_trace(values: tuple[Any, ...]) -> tuple[Any, tuple[int, str]]:
    """The mesh and the trace's key, among the arguments and the result of a call."""
    mesh, trace_id = (
        next((value for value in values if type(value).__name__ == kind), None)
        for kind in ("MeshDevice", "MeshTraceId")
    )
    return mesh, (mesh.id(), str(trace_id))  # type: ignore[union-attr]


def _next_op() -> int:
    return int(sys.modules["ttnn._ttnn"].get_device_operation_id())


def _begin_capture(returned: Any, values: tuple[Any, ...]) -> None:
    with _log.lock:
        _log.traces[_find_trace((*values, returned))[1]] = _Trace(_next_op())


def _end_capture(_: Any, values: tuple[Any, ...]) -> None:
    mesh, key = _find_trace(values)
    with _log.lock:
        if (trace := _log.traces.get(key)) is not None:
            trace.end_op, trace.tensors = _next_op(), _log.count
            _list_buffers(mesh)


def _replay(_: Any, values: tuple[Any, ...]) -> None:
    """A trace writes where its tensors lay at the capture, and one that is made later may lie there now."""
    mesh, key = _find_trace(values)
    with _log.lock:
        if (trace := _log.traces.get(key)) is not None:
            for tensor in _log.meshes.get(mesh.id(), {}).values():
                if tensor.birth >= trace.tensors:
                    tensor.replays.add((trace.first_op, trace.end_op))


OBSERVERS: dict[str, Callable[[Any, tuple[Any, ...]], None]] = {
    "begin_trace_capture": _begin_capture,
    "end_trace_capture": _end_capture,
    "execute_trace": _replay,
}


def take_findings() -> str:
    """The findings since the last time. A line that has had one may then have another."""
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as server:
        server.setblocking(True)
        # The folder's own path may be too long for the address of a socket.
        folder = os.open(control_folder, os.O_PATH)
        try:
            server.connect(f"/proc/self/fd/{folder}/socket")
        finally:
            os.close(folder)
        server.sendall(_REQUEST_FINDINGS)
        with server.makefile("rb") as reply:
            return reply.read(int.from_bytes(reply.read(8), sys.byteorder)).decode(errors="replace")
    return ""
