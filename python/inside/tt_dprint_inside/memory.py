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
from tt_dprint_inside.obstacles import Values, find

_MOST_CHIPS = 63
_REQUEST_FINDINGS = b"C"

# Such a call may fill a tensor that it is given, or not look at it.
_MAY_NOT_READ = re.compile(r"copy|assign|fill|cache|_like|generic_op|recv|allocate")
_DOWNLOADS = re.compile(r"from_device|device_to_host|\.(cpu|to_torch|to_list|to_numpy|item)$")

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
    written: set[int] = field(default_factory=set)  # the births of the tensors that its calls may write


@dataclass(slots=True)
class _Mesh:
    chips: set[int]
    tensors: dict[Place, _Known] = field(default_factory=dict)
    traces: dict[str, _Trace] = field(default_factory=dict)
    capture: _Trace | None = None


@dataclass
class _Log:
    lock: threading.RLock = field(default_factory=threading.RLock)
    meshes: dict[int, _Mesh] = field(default_factory=dict)
    count: int = 0
    added: list[list[Any]] = field(default_factory=list)
    freed: list[int] = field(default_factory=list)
    descriptor: int | None = None

    def write(
        self, ops: labels.OpRange, is_closed: bool, is_traced: bool, own: list[int] | None, late_reads: list[list[int]]
    ) -> None:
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


def _find_mesh(mesh: Any) -> _Mesh:
    """Each mesh allocates on its own, and one that is opened again has a new id. So only a chip's latest counts."""
    if mesh.id() not in _log.meshes:
        chips = set(mesh.get_device_ids())
        for earlier in [key for key, other in _log.meshes.items() if other.chips & chips]:
            _log.freed += [tensor.index for tensor in _log.meshes.pop(earlier).tensors.values()]
        _log.meshes[mesh.id()] = _Mesh(chips)
    return _log.meshes[mesh.id()]


def _list_buffers(mesh: Any) -> dict[Place, int]:
    """The size of each live buffer. It also forgets the tensors that have none any more."""
    ttnn = sys.modules["ttnn"]
    dram = ttnn.BufferType.DRAM
    buffers = ttnn._ttnn.reports.get_buffers([mesh])
    sizes = {(each.buffer_type == dram, each.address): each.max_size_per_bank for each in buffers}
    known = _find_mesh(mesh).tensors
    for place in [place for place, tensor in known.items() if sizes.get(place) != tensor.size]:
        _log.freed.append(known.pop(place).index)
    return sizes


def _register(tensor: Any, sizes: dict[Place, int], maker: int, call: str) -> _Known:
    """Raises KeyError for a tensor that does not have one buffer's addresses to itself on all cores."""
    mesh = _find_mesh(tensor.device())
    known = mesh.tensors
    if any(getattr(tensor, test, bool)() for test in ("is_per_core_allocated", "is_range_lockstep_allocated")):
        raise KeyError
    place = (tensor.memory_config().buffer_type == sys.modules["ttnn"].BufferType.DRAM, tensor.buffer_address())
    buffer_id = tensor.buffer_unique_id() if hasattr(tensor, "buffer_unique_id") else None
    size = sizes[place]
    earlier = known.get(place)
    if earlier is None or earlier.buffer_id != buffer_id:
        chips = sum(1 << chip for chip in mesh.chips if chip < _MOST_CHIPS)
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
            capture = _find_capture(mesh)
            given = self._given or []
            written = [*(made or []), *([] if reads else given)]
            late_reads = []
            if capture is not None:  # the call has not run
                capture.written.update(tensor.birth for tensor in written)
            else:
                for tensor in given:
                    if made is not None and tensor not in written:
                        late_reads += [[tensor.index, *replay] for replay in tensor.replays]
                    tensor.replays.clear()
            is_known = self._given is not None and made is not None and not ops.is_shared
            own = [tensor.index for tensor in (*given, *(made or []))] if is_known else None
            _log.write(ops, name == "ttnn.generic_op", capture is not None, own, late_reads)


def _find_capture(mesh: Any) -> _Trace | None:
    known = _log.meshes.get(mesh.id()) if mesh is not None else None
    return known.capture if known is not None else None


def _next_op() -> int:
    return int(sys.modules["ttnn._ttnn"].get_device_operation_id())


def _begin_capture(returned: Any, values: Values) -> None:
    with _log.lock:
        mesh = _find_mesh(find(values, "MeshDevice"))
        mesh.capture = mesh.traces[str(returned)] = _Trace(_next_op())


def _end_capture(_: Any, values: Values) -> None:
    device = find(values, "MeshDevice")
    with _log.lock:
        mesh = _find_mesh(device)
        if mesh.capture is not None:
            mesh.capture.end_op, mesh.capture.tensors = _next_op(), _log.count
            mesh.capture = None
            _list_buffers(device)


def _replay(_: Any, values: Values) -> None:
    """A trace writes where its tensors lay at the capture, and one that is made later may lie there now."""
    with _log.lock:
        mesh = _find_mesh(find(values, "MeshDevice"))
        if (trace := mesh.traces.get(str(find(values, "MeshTraceId")))) is not None:
            for tensor in mesh.tensors.values():
                if tensor.birth >= trace.tensors:
                    tensor.replays.add((trace.first_op, trace.end_op))
                elif tensor.birth in trace.written:
                    tensor.replays.clear()


def _release(_: Any, values: Values) -> None:
    with _log.lock:
        _find_mesh(find(values, "MeshDevice")).traces.pop(str(find(values, "MeshTraceId")), None)


OBSERVERS: dict[str, Callable[[Any, Values], None]] = {
    "begin_trace_capture": _begin_capture,
    "end_trace_capture": _end_capture,
    "execute_trace": _replay,
    "release_trace": _release,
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
