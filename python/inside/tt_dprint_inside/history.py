"""What is known of each tensor on a device: its record, or where it came from if it has not been read yet."""

from __future__ import annotations

import enum
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from tt_dprint_inside.call import Call

# A tensor takes no weak reference, so we learn that one is gone only when another gets its address. One that we forget
# too soon is read again.
_MOST_BUFFERS = 100_000
UNKNOWN = 0  # in place of a record's number


class Role(enum.IntEnum):
    """As enum dprint_tensor_role."""

    RESULT = 0
    LATE_RESULT = 1
    INPUT = 2
    OVERWRITTEN = 3
    UNINITIALIZED = 4


@dataclass(slots=True)
class Version:
    """What a tensor holds between two writes."""

    role: Role
    call: Call
    index: int
    inputs: list[int] = field(default_factory=list)
    previous: int = UNKNOWN
    follows_fill_with_infinity: bool = False  # by a call that was not read

    # The server's reply, once it has been read.
    number: int = UNKNOWN
    checksum: str = ""
    pattern: str = ""  # of its NaNs and infinities; empty if it has none
    kinds: int = 0


def suspects(versions: Iterable[Version]) -> list[int]:
    """The records from which a NaN or an infinity may have come into these, through calls that were not read."""
    found: dict[int, None] = {}
    for version in versions:
        if version.number != UNKNOWN:
            found.update({version.number: None} if version.pattern else {})
        else:
            found.update(dict.fromkeys(version.inputs if version.role == Role.LATE_RESULT else [UNKNOWN]))
    return list(found)


def has_unread_fill(versions: Iterable[Version]) -> bool:
    return any(version.number == UNKNOWN and version.follows_fill_with_infinity for version in versions)


@dataclass(frozen=True, slots=True)
class Place:
    """Several tensors may be views of one buffer."""

    buffer: int
    view: tuple[Any, ...]
    memory: tuple[Any, ...] | None  # where it starts. No other buffer does so while this one lives

    @staticmethod
    def of(tensor: Any) -> Place:
        address = None if getattr(tensor, "is_per_core_allocated", bool)() else tensor.buffer_address()
        view = (address, str(tensor.shape), tensor.dtype, tensor.layout, str(tensor.device_coords()))
        if not hasattr(tensor, "buffer_unique_id"):  # ttnn 0.75
            return Place(tensor.tensor_id, view, None)
        memory = (tensor.device().id(), tensor.memory_config().buffer_type, address)
        return Place(tensor.buffer_unique_id(), view, None if address is None else memory)


@dataclass
class Trace:
    inputs: set[int] = field(default_factory=set)  # the buffers that it reads before it writes them
    results: dict[int, tuple[Place, Version]] = field(default_factory=dict)  # by buffer


class History:
    def __init__(self) -> None:
        self._buffers: OrderedDict[int, dict[tuple[Any, ...], Version]] = OrderedDict()
        self._tenants: dict[tuple[Any, ...], int] = {}  # the latest buffer at each place in memory

    def _views(self, buffer: int) -> dict[tuple[Any, ...], Version]:
        views = self._buffers[buffer] = self._buffers.pop(buffer, {})
        if len(self._buffers) > _MOST_BUFFERS:
            self._buffers.popitem(last=False)
        return views

    def note_result(self, place: Place) -> None:
        """Forgets the buffer that had its memory before."""
        if place.memory is None:
            return
        former = self._tenants.pop(place.memory, place.buffer)
        if former != place.buffer:
            self._buffers.pop(former, None)
        self._tenants[place.memory] = place.buffer
        if len(self._tenants) > _MOST_BUFFERS:
            self._tenants.clear()

    def find(self, place: Place, call: Call, index: int) -> Version:
        """If no call has returned the tensor, it becomes an input of this one."""
        views = self._views(place.buffer)
        if place.view not in views:
            other = next(iter(views.values()), None)
            if other is None:
                views[place.view] = Version(Role.INPUT, call, index, [UNKNOWN] if call.follows_unseen_ops else [])
            elif other.number == UNKNOWN or other.role == Role.UNINITIALIZED:
                views[place.view] = replace(other, number=UNKNOWN)
            else:
                views[place.view] = Version(Role.INPUT, call, index, [other.number])
        return views[place.view]

    def add_view(self, place: Place, version: Version) -> None:
        self._views(place.buffer)[place.view] = version

    def write(self, place: Place, version: Version) -> None:
        views = self._views(place.buffer)
        views.clear()
        views[place.view] = version

    def replay(self, trace: Trace) -> None:
        """Its results are new, and come from what its inputs hold now."""
        given = [version for buffer in trace.inputs for version in self._views(buffer).values()]
        inputs = suspects(given)
        for place, version in trace.results.values():
            follows_fill = version.follows_fill_with_infinity or has_unread_fill(given)
            self.write(place, replace(version, inputs=inputs, follows_fill_with_infinity=follows_fill))
