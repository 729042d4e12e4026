"""The part of `--check` that runs in the command: it tells the server where the tensors lie, and fetches findings.

After each call it appends a line of JSON to this process's file: the call's first op, the op after its last, whether it
has no memory but its tensors, the tensors that are new, those that are gone, and its own, or null if they are not known.
A tensor goes by its place among all new ones. A new one is: whether it is in DRAM, its address, its bytes in each bank,
a bit for each chip, the op that made it or zero, its description, and the call that made it.
"""

from __future__ import annotations

import contextlib
import json
import os
import socket
import sys
import threading
from dataclasses import dataclass, field
from typing import Any

from tt_dprint_inside import checks_folder, control_folder, describe, labels

_MOST_CHIPS = 63
_REQUEST_FINDINGS = b"C"

Place = tuple[bool, int]  # whether it is in DRAM, and the address


@dataclass(slots=True)
class _Known:
    index: int
    size: int
    buffer_id: int | None


@dataclass
class _Log:
    lock: threading.RLock = field(default_factory=threading.RLock)
    meshes: dict[int, dict[Place, _Known]] = field(default_factory=dict)
    count: int = 0
    added: list[list[Any]] = field(default_factory=list)
    freed: list[int] = field(default_factory=list)
    descriptor: int | None = None

    def write(self, ops: labels.OpRange, is_closed: bool, own: list[int] | None) -> None:
        line = json.dumps([ops.first, ops.end, is_closed, self.added, self.freed, own], ensure_ascii=False) + "\n"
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


def _register(tensor: Any, sizes: dict[Place, int], maker: int, call: str) -> int:
    """Raises KeyError for a tensor that is not at the start of a buffer of the device's own allocator."""
    mesh = tensor.device()
    known = _log.meshes[mesh.id()]
    place = (tensor.memory_config().buffer_type == sys.modules["ttnn"].BufferType.DRAM, tensor.buffer_address())
    buffer_id = tensor.buffer_unique_id() if hasattr(tensor, "buffer_unique_id") else None
    size = sizes[place]
    if place in known and known[place].buffer_id != buffer_id:
        _log.freed.append(known.pop(place).index)
    if place not in known:
        chips = sum(1 << chip for chip in mesh.get_device_ids() if chip < _MOST_CHIPS)
        _log.added.append([*place, size, chips, maker, describe.tensors([tensor]), call])
        known[place] = _Known(_log.count, size, buffer_id)
        _log.count += 1
    return known[place].index


def _register_all(mesh: Any, tensors: list[Any], maker: int = 0, call: str = "") -> list[int] | None:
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
            self._own = _register_all(self._mesh, inputs) if inputs else []

    def end(self, name: str, call: str, ops: labels.OpRange, results: list[Any]) -> None:
        mesh = results[0].device() if self._mesh is None and results else self._mesh
        maker = ops.end - 1 if ops.end != ops.first and not ops.is_shared else 0
        with _log.lock:
            made = _register_all(mesh, results, maker, call) if mesh is not None else None
            own = None if self._own is None or made is None or ops.is_shared else self._own + made
            _log.write(ops, name == "ttnn.generic_op", own)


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
