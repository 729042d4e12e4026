"""The pytest plugin. Without --dprint it only declares its options and its fixture."""

from __future__ import annotations

import argparse
import os
import shlex
import sys
import tempfile
from typing import NoReturn

import pytest

from tt_dprint import _control, _ops, _program
from tt_dprint._session import Prints, Session, captures_output

__all__ = ["Prints", "dprint"]

_SESSION_NAME = "tt_dprint.session"
_OPTIONS_VARIABLE = "TT_DPRINT_PYTEST_OPTIONS"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tt-dprint")
    group.addoption(
        "--dprint",
        action="store_true",
        help="serve the kernels' prints with tt-dprint, put them into each test's report, and fail a test that hangs",
    )
    group.addoption(
        "--dprint-options",
        action="append",
        default=[],
        metavar="OPTIONS",
        help="options of `tt-dprint exec` for --dprint, as in --dprint-options='--context --hang-after 10'",
    )


def _wants_server(arguments: argparse.Namespace) -> bool:
    return bool(arguments.dprint) and not (arguments.help or arguments.version or arguments.collectonly)


def _server_options(texts: list[str]) -> list[str]:
    try:
        return [word for text in texts for word in shlex.split(text)]
    except ValueError as error:
        raise pytest.UsageError(f"--dprint-options: {error}") from None


def _restart_under_server(config: pytest.Config, options: list[str]) -> NoReturn:
    if list(config.invocation_params.args) != sys.argv[1:]:
        raise pytest.UsageError(
            "--dprint starts the process anew, which would repeat the script that calls pytest.main(). "
            "Run that script with `python -m tt_dprint SCRIPT`"
        )
    capture = config.pluginmanager.get_plugin("capturemanager")
    if capture is not None:
        capture.stop_global_capturing()
    defaults = ["--color", "never"] if captures_output(config.known_args_namespace) else []
    os.environ[_OPTIONS_VARIABLE] = shlex.join(options)
    # The fixture reads a capture. This one has no name, so it goes away with the server, whatever ends that.
    with tempfile.TemporaryFile() as file:
        os.set_inheritable(file.fileno(), True)
        _program.restart_under_exec([*defaults, "--capture", f"/proc/{os.getpid()}/fd/{file.fileno()}", *options])


def _prepare(config: pytest.Config, arguments: argparse.Namespace) -> None:
    if getattr(arguments, "numprocesses", None) or getattr(arguments, "tx", None):
        raise pytest.UsageError("--dprint cannot tell the prints of parallel tests apart. Add -n 0")
    options = _server_options(arguments.dprint_options)
    if _control.folder() is None:
        _restart_under_server(config, options)
    if options and os.environ.get(_OPTIONS_VARIABLE) != shlex.join(options):
        raise pytest.UsageError("`tt-dprint exec` already serves this process. Give --dprint-options to it instead")
    _ops.install()


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may import ttnn, which reads the server's variables only once. So the server starts before."""
    arguments = early_config.known_args_namespace
    if _wants_server(arguments):
        _prepare(early_config, arguments)


def pytest_configure(config: pytest.Config) -> None:
    folder = _control.folder()
    if not _wants_server(config.option):
        return
    if folder is None:
        raise pytest.UsageError("--dprint needs its plugin before any conftest.py is read. Add -p tt_dprint.plugin")
    config.pluginmanager.register(Session(config, folder), _SESSION_NAME)


@pytest.fixture
def dprint(request: pytest.FixtureRequest) -> Prints:
    """What the kernels of this test have printed: `dprint.records()`. The test is skipped without --dprint."""
    session = request.config.pluginmanager.get_plugin(_SESSION_NAME)
    if not isinstance(session, Session):
        pytest.skip("the dprint fixture needs --dprint")
    return session.prints()
