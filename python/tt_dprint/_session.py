"""A pytest session under --dprint: each test's prints, and the end of a test that hangs."""

from __future__ import annotations

import argparse
import os
import sys
import threading
import time
import traceback
from collections.abc import Generator, Iterable
from typing import Any, Literal, NoReturn

import pytest

from tt_dprint import _control, _filters, _native, _ops
from tt_dprint._reader import Record

Phase = Literal["setup", "call", "teardown"]
Wrapper = Generator[None, Any, None]

_SECTION = "dprint"
_BOOKKEEPING = ("launch", "stall")


def captures_output(arguments: argparse.Namespace) -> bool:
    """With `-p no:capture` the option does not exist."""
    return getattr(arguments, "capture", "no") != "no"


class Prints:
    """The `dprint` fixture."""

    def __init__(self, session: Session, reader: _native.Reader[Record]) -> None:
        self._session = session
        self._reader = reader
        self._records: list[Record] = []

    def records(self, *, type: str | Iterable[str] | None = None, **filters: object) -> list[Record]:
        """Waits for the device, and returns this test's records so far. The keywords are read()'s filters.

        Records of the types `launch` and `stall` come only if `type` names them.
        """
        self._session.settle(only_if_safe=False)
        self._records.extend(self._reader)
        records = _native.select(self._records, _filters.conditions(filters))
        if type is None:
            return [record for record in records if record.type not in _BOOKKEEPING]
        types = _filters.record_types(type)
        return [record for record in records if record.type in types]

    def clear(self) -> None:
        """Waits for the device, and forgets the records so far."""
        self.records()
        self._records.clear()


class Session:
    """The hooks. They run in pytest's thread, while a second thread waits for the server to report a failure."""

    def __init__(self, config: pytest.Config, folder: str) -> None:
        self._config = config
        self._capture = os.path.join(folder, "capture")
        self._reader: _native.Reader[Record] | None = None
        self._reader_is_at_test = False
        self._session: pytest.Session | None = None
        self._running: tuple[pytest.Item, Phase] | None = None
        self._phase_start = 0.0
        self._runs_here = True  # False while pytest-forked runs the test in a child
        self._failed_report: pytest.TestReport | pytest.CollectReport | None = None
        self._text: list[str] = []
        # The second thread takes this for good when it ends the run, which stops pytest's thread at its next hook.
        self._lock = threading.Lock()

        self._server = _control.Connection(folder)
        self._holds = False
        self._hold()
        self._alarm = _control.Connection(folder)
        self._alarm.watch()
        self._watcher = threading.Thread(target=self._await_failure, name="tt-dprint", daemon=True)
        self._watcher.start()
        os.register_at_fork(after_in_child=self._leave_failures_to_parent)

    def _leave_failures_to_parent(self) -> None:
        self._alarm.close()
        self._lock = threading.Lock()
        self._reader = None  # it would share its place in the file

    def _hold(self) -> None:
        if not self._holds and captures_output(self._config.option):
            self._server.hold()
            self._holds = True

    def settle(self, only_if_safe: bool = True) -> None:
        """Returns when the device has done its work, and the server has taken all the prints of it."""
        _ops.synchronize(only_if_safe)
        with self._lock:
            self._text.append(self._server.flush())

    def prints(self) -> Prints:
        if not os.path.exists(self._capture):
            pytest.fail("the dprint fixture reads the server's capture. Add --capture FILE to `tt-dprint exec`", False)
        return Prints(self, self._reader_at_test())

    def _reader_at_test(self) -> _native.Reader[Record]:
        """The first call in a test skips the records of earlier tests. A test without the fixture pays nothing."""
        if self._reader is None:
            self._reader = _native.Reader(Record, [os.fsencode(self._capture)], [], follow=True, launches=True)
        if not self._reader_is_at_test:
            self._reader_is_at_test = True
            for _ in self._reader:
                pass
        return self._reader

    def _take_text(self) -> str:
        text = "".join(self._text)
        self._text.clear()
        return text

    def _run_phase(self, item: pytest.Item, phase: Phase) -> Wrapper:
        with self._lock:
            self._hold()
            self._runs_here = True
            self._running = (item, phase)
            self._phase_start = time.monotonic()
        outcome = yield
        if outcome.excinfo is not None and issubclass(outcome.excinfo[0], KeyboardInterrupt):
            return
        self.settle()
        with self._lock:
            item.add_report_section(phase, _SECTION, self._take_text())
            self._running = None

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    def pytest_collection_finish(self) -> None:
        """What a module printed while it was imported belongs to no test."""
        self.settle()
        sys.stdout.write(self._take_text())

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        """If the test runs in a child, this is all that the process that reports a hang learns of it."""
        with self._lock:
            self._hold()
            self._runs_here = False
            self._running = (item, "call")
            self._phase_start = time.monotonic()
        yield
        with self._lock:
            self._running = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """A child that has crashed has left its last prints."""
        if not self._runs_here and threading.current_thread() is not self._watcher:
            self.settle()
            if text := self._take_text():
                report.sections.append((f"Captured {_SECTION} call", text))

    @pytest.hookimpl(tryfirst=True)
    def pytest_exception_interact(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        self._failed_report = report if self._config.getoption("usepdb", False) else None

    def pytest_enter_pdb(self) -> None:
        """At the prompt the user sees the test's prints so far, and the later ones as they come."""
        report, self._failed_report = self._failed_report, None
        if not self._holds:
            return
        earlier = [] if report is None else [text for _, text in report.get_sections(f"Captured {_SECTION}")]
        with self._lock:
            print("".join([*earlier, self._take_text(), self._server.flush()]), end="", flush=True)
            self._server.show()
            self._holds = False

    def pytest_leave_pdb(self) -> None:
        with self._lock:
            self._hold()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Wrapper:
        self._reader_is_at_test = False
        if "dprint" in getattr(item, "fixturenames", ()) and os.path.exists(self._capture):
            self._reader_at_test()
        yield from self._run_phase(item, "setup")

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Wrapper:
        yield from self._run_phase(item, "call")

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Wrapper:
        yield from self._run_phase(item, "teardown")
        _ops.mark(None)

    def pytest_unconfigure(self) -> None:
        self._alarm.shut()
        self._watcher.join()
        self._server.shut()
        self._alarm.close()
        self._server.close()

    def _await_failure(self) -> None:
        if _native.await_readable(self._alarm.fileno()):
            self._end_run(self._alarm.reply())

    def _end_run(self, failure: str) -> NoReturn:
        """The test's thread may never return from ttnn, and closing the device would hang too. So this one reports."""
        self._lock.acquire()
        try:
            self._text.append(self._server.flush().replace(failure, ""))
            capture = self._config.pluginmanager.get_plugin("capturemanager")
            if capture is not None:
                capture.suspend(in_=True)
            if self._running is None:
                sys.stdout.write(f"\n{self._take_text()}{failure}")
            else:
                self._report_failure(*self._running, failure, capture)
            self._finish_session()
        except Exception:
            traceback.print_exc()
            sys.stderr.write(failure)
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(pytest.ExitCode.TESTS_FAILED)

    def _report_failure(self, item: pytest.Item, phase: Phase, failure: str, capture: Any) -> None:
        if capture is not None:
            captured = capture.read_global_capture()
            item.add_report_section(phase, "stdout", captured.out)
            item.add_report_section(phase, "stderr", captured.err)
        item.add_report_section(phase, _SECTION, self._take_text())

        def fail() -> None:
            pytest.fail(failure.rstrip().removeprefix("tt-dprint: "), pytrace=False)

        report = pytest.TestReport.from_item_and_call(item, pytest.CallInfo.from_call(fail, phase))
        report.duration = time.monotonic() - self._phase_start
        item.ihook.pytest_runtest_logreport(report=report)
        if phase != "teardown":
            # Reporters such as JUnit's complete a test's entry only at its teardown.
            nothing = pytest.CallInfo.from_call(lambda: None, "teardown")
            item.ihook.pytest_runtest_logreport(report=pytest.TestReport.from_item_and_call(item, nothing))
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)

    def _finish_session(self) -> None:
        if self._session is None:
            return
        self._session.shouldfail = "the device is stuck, so no further test can run"
        plugins = self._config.pluginmanager
        # The runner would tear the fixtures down, and with them close the device.
        finish = plugins.subset_hook_caller("pytest_sessionfinish", [plugins.get_plugin("runner")])
        finish(session=self._session, exitstatus=pytest.ExitCode.TESTS_FAILED)
