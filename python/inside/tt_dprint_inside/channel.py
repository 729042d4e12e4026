"""Reads a tensor's bytes, and hands them to the server. host/exec/tensor_request.h describes the messages."""

from __future__ import annotations

import ctypes
import fcntl
import json
import os
import socket
import sys
import threading
from collections.abc import Sequence
from typing import Any

import numpy

from tt_dprint_inside import describe, tensors_folder

_LONGEST_REPLY = 1 << 16

# A Python that was built for old systems, as conda's and uv's are, has neither these nor os.memfd_create().
_MFD_CLOEXEC = 1
_MFD_ALLOW_SEALING = 2
_F_ADD_SEALS = 1033
_F_SEAL_SHRINK = 2
_libc = ctypes.CDLL(None, use_errno=True)


def _create_memory_file() -> int:
    descriptor: int = _libc.memfd_create(b"tensor", _MFD_CLOEXEC | _MFD_ALLOW_SEALING)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


class Contents:
    """A tensor's bytes on each of its chips, in a file in memory. It does not keep the tensor alive."""

    def __init__(self, tensor: Any, shards: list[tuple[int, Any]]) -> None:
        """`shards` has each chip with its buffer. Chips that have the same buffer share one copy."""
        self._file = open(_create_memory_file(), "wb")
        offsets: dict[int, int] = {}
        for _, buffer in shards:
            if id(buffer) not in offsets:
                offsets[id(buffer)] = self._file.tell()
                if tensor.logical_volume() != 0:
                    self._file.write(numpy.from_dlpack(buffer).data)
        self._file.flush()
        fcntl.fcntl(self._file, _F_ADD_SEALS, _F_SEAL_SHRINK)
        tile = tensor.tile
        is_tiled = describe.name_of(tensor.layout) == "tile"
        self.facts = {
            "dtype": describe.name_of(tensor.dtype),
            "shape": list(tensor.shape),
            "padded": list(tensor.padded_shape),
            "tile": list(tile.tile_shape) if is_tiled else [0, 0],
            "transposes": [bool(tile.transpose_of_faces), bool(tile.transpose_within_face)],
            "memory": describe.memory(tensor),
            "size": self._file.tell() // max(len(offsets), 1),
            "shards": [[chip, offsets[id(buffer)]] for chip, buffer in shards],
        }

    def fileno(self) -> int:
        return self._file.fileno()

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()


def read_from_device(tensor: Any, queue: Any) -> Contents:
    """It waits for the ops before it in that queue, or with None in this thread's."""
    buffers = tensor.cpu(True, queue).host_buffer()
    mesh = tensor.device()
    places = [place for place in tensor.device_coords() if buffers.is_local(place)]
    return Contents(tensor, [(mesh.get_device_id(place), buffers.get_shard(place)) for place in places])


def has_remote_chips(mesh: Any) -> bool:
    return bool(len(mesh.get_device_ids()) != mesh.get_num_devices())


def _is_stored_alike(a: Any, b: Any) -> bool:
    return all(getattr(a, name) == getattr(b, name) for name in ("shape", "padded_shape", "dtype", "layout", "tile"))


def _copy_to_chips(source: Any, described: Any, mesh: Any, places: list[Any]) -> Contents | None:
    """A tensor on the host has a part for each chip, or one for all."""
    buffers = source.host_buffer()
    if has_remote_chips(mesh):
        return None
    if buffers.shape() == mesh.shape:
        shards = [buffers.get_shard(place) for place in places]
    elif list(buffers.shape()) == [1, 1]:
        shards = [buffers.get_shard(sys.modules["ttnn"].MeshCoordinate(0, 0))] * len(places)
    else:
        return None
    if any(shard is None for shard in shards):
        return None
    chips = map(mesh.get_device_id, places)
    return Contents(described, list(zip(chips, shards, strict=True)))


def read_uploaded(tensor: Any, source: Any) -> Contents | None:
    """What an upload has just written, at no cost to the chips. None if the source does not show that."""
    if not _is_stored_alike(tensor, source):
        return None
    return _copy_to_chips(source, tensor, tensor.device(), tensor.device_coords())


def read_from_host(tensor: Any, mesh: Any) -> Contents | None:
    """For an input that its call takes to the chips itself, as a convolution does with its weights."""
    contents = _copy_to_chips(tensor, tensor, mesh, list(sys.modules["ttnn"].MeshCoordinateRange(mesh.shape)))
    if contents is not None:
        contents.facts["memory"] = "host"
    return contents


class _Connection:
    def __init__(self) -> None:
        self.process = os.getpid()
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.socket.setblocking(True)
        # The folder's own path may be too long for the address of a socket.
        folder = os.open(tensors_folder, os.O_PATH)
        try:
            self.socket.connect(f"/proc/self/fd/{folder}/socket")
        finally:
            os.close(folder)

    def __del__(self) -> None:
        self.socket.close()


class _Thread(threading.local):
    connection: _Connection | None = None


_thread = _Thread()


def ask(request: dict[str, Any], contents: Sequence[Contents] = ()) -> dict[str, Any]:
    # It is put back only after the reply, so that one which Ctrl-C has cut off cannot answer the next request.
    connection, _thread.connection = _thread.connection, None
    if connection is None or connection.process != os.getpid():
        connection = _Connection()
    text = json.dumps({**request, "contents": [each.facts for each in contents]}, ensure_ascii=False)
    socket.send_fds(connection.socket, [text.encode(errors="replace")], [each.fileno() for each in contents])
    reply: dict[str, Any] = json.loads(connection.socket.recv(_LONGEST_REPLY))
    _thread.connection = connection
    if "error" in reply:
        raise ValueError(reply["error"])
    return reply
