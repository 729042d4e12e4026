"""When we must not wait for a device. A tensor's read waits too, and ttnn refuses one while it records."""

from __future__ import annotations

import enum
import sys
from collections.abc import Callable
from typing import Any

from tt_dprint_inside.call import Call

Values = tuple[Any, ...]


class Unread(enum.IntEnum):
    """As enum dprint_unread_reason."""

    TRACE = 1
    SUB_DEVICES = 2
    MAY_WAIT = 3
    GRAPH = 4
    FAILED = 5


def find(values: Values, type_name: str) -> Any:
    """The argument of this type, however it was passed."""
    return next((value for value in values if type(value).__name__ == type_name), None)


def mesh_id(values: Values) -> int:
    return int(find(values, "MeshDevice").id())


class Obstacles:
    """The sets hold the ids of meshes. ttnn gives a new one each time that it opens one."""

    def __init__(self) -> None:
        self._split: set[int] = set()
        self._waiting: set[int] = set()
        self._has_waited: set[int] = set()  # so a trace may hold such an op
        self._undivided_managers: list[Any] = []
        self._host_reaches_kernels = False  # while they run, and so past their queue

    def observers(self) -> list[tuple[Any, str, Callable[[Any, Values], None]]]:
        """The functions of ttnn's that are no operations, and which of ours must hear of them."""
        ttnn = sys.modules["ttnn"]
        sockets = [getattr(ttnn, name, None) for name in ("H2DSocket", "D2HSocket")]
        return [
            *((each, "get_config_buffer_address", self.note_way_to_kernels) for each in sockets),
            (ttnn, "get_global_semaphore_address", self.note_way_to_kernels),
            (ttnn, "synchronize_device", self.note_synchronize),
            (ttnn, "execute_trace", self.note_replay),
            (ttnn.MeshDevice, "create_sub_device_manager", self.note_new_manager),
            (ttnn.MeshDevice, "load_sub_device_manager", self.note_loaded_manager),
            (ttnn.MeshDevice, "clear_loaded_sub_device_manager", self.note_loaded_manager),
        ]

    def may_stall(self, mesh: Any) -> bool:
        """Whether an op may be waiting for something that the script has yet to do."""
        return mesh.id() in self._split or mesh.id() in self._waiting

    def find(self, mesh: Any, call: Call, is_tracing: bool) -> Unread | None:
        ttnn = sys.modules["ttnn"]
        if is_tracing or getattr(ttnn, "is_trace_capture_active", lambda _: False)(mesh):
            return Unread.TRACE
        # A read would be a node of the graph, and may not reach the chip at all.
        if ttnn.graph.is_graph_capture_active():
            return Unread.GRAPH
        if call.blocks:
            return None  # the script is about to wait in just this way
        if mesh.id() in self._split:
            return Unread.SUB_DEVICES
        return Unread.MAY_WAIT if mesh.id() in self._waiting else None

    def note_call(self, mesh: Any, call: Call) -> None:
        if call.may_wait or (call.habits.runs_own_kernels and self._host_reaches_kernels):
            self._waiting.add(mesh.id())
            self._has_waited.add(mesh.id())
        elif call.blocks:
            self._waiting.discard(mesh.id())

    def note_way_to_kernels(self, *_: Any) -> None:
        """The script has a second queue, a global semaphore or a socket. Its own kernels may wait for word from it."""
        self._host_reaches_kernels = True

    def note_queues(self, count: int) -> None:
        if count > 1:
            self.note_way_to_kernels()

    def note_synchronize(self, _: None, values: Values) -> None:
        if len(values) == 1:  # of every queue and sub-device
            self._waiting.discard(mesh_id(values))

    def note_replay(self, _: None, values: Values) -> None:
        self._waiting |= self._has_waited & {mesh_id(values)}

    def note_new_manager(self, manager: Any, values: Values) -> None:
        if any(isinstance(value, (list, tuple)) and len(value) == 1 for value in values):
            self._undivided_managers.append(manager)

    def note_loaded_manager(self, _: None, values: Values) -> None:
        """With one sub-device, ops run one after another as usual. With more, one may wait for a later one."""
        manager = find(values, "SubDeviceManagerId")
        if manager is None or any(manager is each for each in self._undivided_managers):
            self._split.discard(mesh_id(values))
        else:
            self._split.add(mesh_id(values))
