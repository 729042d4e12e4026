"""Makes a find of `--find`, or a finding of `--check`, fail the pytest test in which it was made."""

from __future__ import annotations

import functools
import os
from collections.abc import Generator
from typing import Any

from tt_dprint_inside import checks_folder, remember_devices

_texts: list[str] | None = None  # until pytest takes them


def add(text: str) -> None:
    if text and _texts is not None:
        _texts.append(text.rstrip())


def _add_findings() -> None:
    if os.path.isdir(checks_folder):
        from tt_dprint_inside import calls, memory

        calls.synchronize(only_if_safe=True)
        add(memory.take_findings())


def _fail(report: Any, text: str) -> None:
    if report.failed:
        report.sections.append(("tt-dprint", text))
    else:
        report.outcome = "failed"
        report.longrepr = text
        vars(report).pop("wasxfail", None)


def join_pytest(pytest: Any) -> None:
    """The plugin has no entry point, since this package is not installed. So it joins each new plugin manager."""
    if not hasattr(pytest, "PytestPluginManager"):
        return

    class Plugin:
        def pytest_runtest_logstart(self) -> None:
            """What was found before belongs to no test."""
            global _texts
            if os.path.isdir(checks_folder):
                remember_devices()
            _add_findings()
            _texts = []

        @pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[untyped-decorator]
        def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
            _add_findings()
            report = (yield).get_result()
            if _texts:
                _fail(report, "\n".join(_texts))
                _texts.clear()

    original = pytest.PytestPluginManager.__init__

    @functools.wraps(original)
    def create(manager: Any) -> None:
        original(manager)
        manager.register(Plugin(), "tt-dprint-finds")

    pytest.PytestPluginManager.__init__ = create
