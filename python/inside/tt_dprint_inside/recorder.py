"""Reads the results of each call, for `--tensors` and `--find`. If a read fails, the script goes on."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from tt_dprint_inside import channel, errors, finds, labels
from tt_dprint_inside.call import Call, flatten, is_on_device, is_on_host, split_tensors
from tt_dprint_inside.channel import Contents
from tt_dprint_inside.history import UNKNOWN, History, Place, Role, Trace, Version, has_unread_fill, suspects
from tt_dprint_inside.obstacles import Obstacles, Unread, Values, find, mesh_id

_MOST_INPUTS = 64  # DPRINT_MAX_TENSOR_INPUTS
_MOST_OPERANDS = 4  # DPRINT_MAX_OPERANDS


@dataclass
class Argument:
    tensor: Any
    place: Place
    version: Version
    is_input: bool  # and not only room for a result
    before: Contents | None = None  # of an input that the call is about to overwrite


@dataclass
class Recording:
    """A call that is running."""

    call: Call
    arguments: list[Argument] = field(default_factory=list)
    mesh: Any = None
    on_host: list[Any] = field(default_factory=list)  # the tensors there that it reads
    host_inputs: list[Version] = field(default_factory=list)  # of those, unless it only uploads one
    destination: Any = None  # of an upload that returns nothing
    failure: str = ""

    @property
    def inputs(self) -> list[Argument]:
        return [argument for argument in self.arguments if argument.is_input]


@contextlib.contextmanager
def _noting_failure(recording: Recording) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if errors.is_for_script(error):
            raise
        recording.failure = f"{type(error).__name__}: {error}".partition("\n")[0]


def _send(version: Version, contents: list[Contents], **request: Any) -> dict[str, Any]:
    """Has the server record the first of the contents. `version` gets the reply, if the server has done that."""
    call = version.call
    names_ops = version.role != Role.INPUT and version.role != Role.UNINITIALIZED and not call.ops.is_shared
    request["call"] = {
        **call.facts,
        "ops": [call.ops.first, call.ops.end] if names_ops else [0, 0],
        "given_infinity": call.facts["given_infinity"] or version.follows_fill_with_infinity,
    }
    inputs = version.inputs
    request["tensor"] = {
        "role": version.role,
        "index": version.index,
        "inputs": inputs if len(inputs) <= _MOST_INPUTS else [*inputs[: _MOST_INPUTS - 1], UNKNOWN],
        "previous": version.previous,
    }
    reply = channel.ask(request, contents)
    if "number" in reply:
        version.number, version.checksum = reply["number"], reply["checksum"]
        version.pattern, version.kinds = reply["pattern"], reply["kinds"]
        finds.add(reply["finds"])
    return reply


class Recorder:
    def __init__(self, obstacles: Obstacles) -> None:
        self._history = History()
        self._obstacles = obstacles
        self._capturing: dict[int, Trace] = {}  # by mesh
        self._traces: dict[tuple[int, str], Trace] = {}

    def observers(self) -> list[tuple[Any, str, Callable[[Any, Values], None]]]:
        """The functions of ttnn's that are no operations, and who must hear of them."""
        ttnn = sys.modules["ttnn"]
        return [
            (ttnn, "begin_trace_capture", self._begin_trace),
            (ttnn, "end_trace_capture", self._end_trace),
            (ttnn, "execute_trace", self._replay_trace),
            (ttnn, "release_trace", self._release_trace),
        ]

    def _begin_trace(self, trace_id: Any, values: Values) -> None:
        self._capturing[mesh_id(values)] = self._traces[mesh_id(values), str(trace_id)] = Trace()

    def _end_trace(self, _: None, values: Values) -> None:
        self._capturing.pop(mesh_id(values), None)

    def _replay_trace(self, _: None, values: Values) -> None:
        self._history.replay(self._traces.get((mesh_id(values), str(find(values, "MeshTraceId"))), Trace()))

    def _release_trace(self, _: None, values: Values) -> None:
        self._traces.pop((mesh_id(values), str(find(values, "MeshTraceId"))), None)

    def _obstacle(self, mesh: Any, call: Call) -> Unread | None:
        return self._obstacles.find(mesh, call, mesh.id() in self._capturing)

    # ---- Before the call. ----

    def begin(self, name: str, manual: str, lines: list[str], args: Values, kwargs: dict[str, Any]) -> Recording:
        recording = Recording(Call(name, manual, lines, args, kwargs))
        with _noting_failure(recording):
            self._take_arguments(recording, args, kwargs)
            self._read_arguments(recording)
            self._read_host_inputs(recording)
        return recording

    def _take_arguments(self, recording: Recording, args: Values, kwargs: dict[str, Any]) -> None:
        call = recording.call
        values = (*args, *kwargs.values())
        inputs, outputs = split_tensors(call, args, kwargs)
        tensors = inputs + outputs
        recording.mesh = tensors[0].device() if tensors else find(values, "MeshDevice")
        recording.destination = tensors[0] if call.habits.uploads_into_argument else None
        if call.habits.uploads or not (call.habits.downloads or call.habits.ignores_inputs):
            recording.on_host = [value for value in flatten(values) if is_on_host(value)]
        if call.facts["crosses_chips"] and channel.has_remote_chips(recording.mesh):
            call.has_remote_inputs = True
        for index, tensor in enumerate([] if call.habits.ignores_inputs else tensors):
            place = Place.of(tensor)
            version = self._history.find(place, call, index)
            # The script's own op has one list for its inputs and its results.
            is_room = call.habits.runs_own_kernels and index != 0 and version.role == Role.UNINITIALIZED
            recording.arguments.append(Argument(tensor, place, version, is_input=index < len(inputs) and not is_room))

    def _read_arguments(self, recording: Recording) -> None:
        call = recording.call
        overwritten = {argument.place for argument in recording.arguments if not argument.is_input}
        for index, argument in enumerate(recording.arguments):
            is_at_risk = argument.place in overwritten or (index == 0 and call.habits.works_in_place)
            keeps_copy = argument.is_input and is_at_risk
            is_new = argument.version.number == UNKNOWN
            if (is_new or keeps_copy) and self._obstacle(argument.tensor.device(), call) is None:
                contents = channel.read_from_device(argument.tensor, call.queue)
                argument.before = contents if keeps_copy else None
                if argument.version.role in (Role.INPUT, Role.UNINITIALIZED) and is_new:
                    argument.version.call, argument.version.index = call, index
                if is_new:
                    _send(argument.version, [contents])

    def _read_host_inputs(self, recording: Recording) -> None:
        for index, tensor in enumerate([] if recording.call.habits.uploads else recording.on_host):
            version = Version(Role.INPUT, recording.call, len(recording.arguments) + index)
            recording.host_inputs.append(version)
            contents = channel.read_from_host(tensor, recording.mesh)
            if contents is not None:
                _send(version, [contents])

    # ---- After it. ----

    def end(self, recording: Recording, ops: labels.OpRange, results: list[Any]) -> None:
        call = recording.call
        call.ops = ops
        obstacle = None
        with _noting_failure(recording):
            obstacle = self._obstacle(recording.mesh, call)
            results = [recording.destination] if recording.destination is not None else results
            self._take_results(recording, results, obstacle)
        with _noting_failure(recording):
            if recording.failure:
                failure = f"{call.name} at {call.facts['line']}: {recording.failure}"
                channel.ask({"ops": [ops.first, ops.end], "unread": Unread.FAILED, "failure": failure})
            elif call.has_launched and obstacle is not None:
                channel.ask({"ops": [ops.first, ops.end], "unread": obstacle})
            elif call.has_launched and not call.is_reported:
                channel.ask({"ops": [ops.first, ops.end]})

    def _take_results(self, recording: Recording, results: list[Any], obstacle: Unread | None) -> None:
        call = recording.call
        places = [Place.of(tensor) for tensor in results]
        written = {place.buffer for place in places}
        for index, (tensor, place) in enumerate(zip(results, places, strict=True)):
            self._take_result(recording, tensor, place, index, written, obstacle)
        if not call.may_write_inputs and (results or not call.has_launched or call.habits.downloads):
            return
        # Only the values can tell which of its arguments the call has written.
        for index, argument in enumerate(recording.arguments, len(results)):
            if argument.place.buffer in written or not is_on_device(argument.tensor):
                continue
            written.add(argument.place.buffer)
            version = self._new_version(recording, argument.place, index, is_late=obstacle is not None)
            if obstacle is not None:
                self._write_unread(recording, argument.place, version)
            else:
                contents = channel.read_from_device(argument.tensor, call.queue)
                if "number" in _send(version, [contents], unless=argument.version.checksum):
                    self._history.write(argument.place, version)

    def _new_version(self, recording: Recording, place: Place, index: int, is_late: bool) -> Version:
        version = Version(Role.LATE_RESULT if is_late else Role.RESULT, recording.call, index)
        inputs = []
        for argument in recording.arguments:
            is_room = not argument.is_input or argument.version.role == Role.UNINITIALIZED
            if is_room and argument.place.buffer == place.buffer:
                if argument.is_input or not recording.call.fills_outputs:
                    version.previous = argument.version.number
            elif argument.is_input:
                inputs.append(argument.version)
        inputs += recording.host_inputs
        version.inputs = suspects(inputs) if is_late else [each.number for each in inputs]
        version.inputs += [UNKNOWN] if recording.call.has_remote_inputs else []
        version.follows_fill_with_infinity = is_late and (
            recording.call.facts["given_infinity"] or has_unread_fill(inputs)
        )
        return version

    def _write_unread(self, recording: Recording, place: Place, version: Version) -> None:
        trace = self._capturing.get(recording.mesh.id())
        if trace is not None:
            trace.inputs.update(
                each.place.buffer for each in recording.inputs if each.place.buffer not in trace.results
            )
            trace.results[place.buffer] = (place, replace(version))
        self._history.write(place, version)

    def _take_result(
        self, recording: Recording, tensor: Any, place: Place, index: int, written: set[int], obstacle: Unread | None
    ) -> None:
        call = recording.call
        self._history.note_result(place)
        if call.habits.only_allocates:
            self._history.write(place, Version(Role.UNINITIALIZED, call, index))
            return
        viewed = [each for each in recording.arguments if each.place.buffer == place.buffer and not call.has_launched]
        if viewed and (viewed[0].place == place or obstacle or viewed[0].version.role == Role.UNINITIALIZED):
            return  # History.find() will know it by its buffer
        is_upload = call.habits.uploads and recording.on_host and not call.has_launched and obstacle != Unread.GRAPH
        contents = channel.read_uploaded(tensor, recording.on_host[0]) if is_upload else None
        # If anything fails from here on, the tensor stays one that has not been read.
        late = self._new_version(recording, place, index, is_late=True)
        if not viewed:
            self._write_unread(recording, place, late)
        if contents is None and obstacle is not None:
            return
        version = self._record_result(
            recording, place, index, contents or channel.read_from_device(tensor, call.queue), written
        )
        (self._history.add_view if viewed else self._history.write)(place, version)

    def _record_result(
        self, recording: Recording, place: Place, index: int, contents: Contents, written: set[int]
    ) -> Version:
        call = recording.call
        ops = [call.ops.first, call.ops.end]
        version = self._new_version(recording, place, index, is_late=False)
        inputs = [*(each.version for each in recording.inputs), *recording.host_inputs]
        given = [[each.kinds, each.pattern] for each in inputs[:_MOST_INPUTS]]
        # A second look would take the call's own writes for stray ones.
        reply = _send(version, [contents], ops=ops, given=[] if call.may_write_inputs else given)
        if "wants_operands" in reply:
            operands = self._look_again(recording, written, keeps=reply["wants_operands"])
            version = self._new_version(recording, place, index, is_late=False)
            _send(version, [contents, *operands], ops=ops)
        call.is_reported = True
        return version

    def _look_again(self, recording: Recording, written: set[int], keeps: bool) -> list[Contents]:
        """A call is blamed only for what its inputs really held: a stray write may have changed one since its record.

        Returns the inputs' contents if `keeps` asks for them, and all can be had.
        """
        operands = []
        keeps = keeps and len(recording.inputs) <= _MOST_OPERANDS and not recording.host_inputs
        for index, argument in enumerate(recording.inputs):
            contents = argument.before
            if contents is None and argument.place.buffer not in written and is_on_device(argument.tensor):
                contents = channel.read_from_device(argument.tensor, recording.call.queue)
            if contents is None:
                keeps = False
                continue
            operands += [contents] if keeps else []
            old = argument.version
            new = Version(Role.OVERWRITTEN, recording.call, index, [old.number])
            if old.number != UNKNOWN and "number" in _send(new, [contents], unless=old.checksum):
                for same in recording.arguments:
                    same.version = new if same.version is old else same.version
                self._history.write(argument.place, new)
        return operands if keeps else []
