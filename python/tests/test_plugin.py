"""The plugin and `python -m tt_dprint`, without a chip. tests/ttnn runs them with the real ttnn."""

import contextlib
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import tt_dprint

EMULATOR = "--device emu:wormhole"
HANG = b"echo tt-dprint: hang: the report > control/hang; exec cat control/never"

# As much of ttnn as the package touches. An op "prints" only when its device is synchronized.
FAKE_TTNN = """
import os, sys, types
next_op = [1]
_ttnn = sys.modules["ttnn._ttnn"] = types.SimpleNamespace(get_device_operation_id=lambda: next_op[0])
class Tensor: pass
class MeshDevice:
    def __init__(self): self.queue = []
    def id(self): return id(self)
class FastOperation:
    def __init__(self, name, function): self.python_fully_qualified_name, self.function = name, function
    def __call__(self, *args): return self.function(*args)
class Operation(FastOperation): pass
decorators = types.SimpleNamespace(FastOperation=FastOperation, Operation=Operation)
def launch(device, text):
    next_op[0] += 1
    device.queue.append(text)
say = FastOperation("ttnn.say", launch)
twice = FastOperation("ttnn.twice", lambda device, text: (say(device, text), say(device, text)))
def synchronize_device(device):
    with open(os.environ["TT_DPRINT_CONTROL"] + "/printed", "a") as file: file.writelines(device.queue)
    device.queue.clear()
def is_trace_capture_active(device): return False
def execute_trace(device, trace): device.queue.append(trace)
"""

DEVICE_FIXTURE = """
import pytest, ttnn
@pytest.fixture(scope="{scope}")
def device():
    device = ttnn.MeshDevice()
    ttnn.say(device, "opening\\n")
    yield device
    ttnn.say(device, "closing\\n")
    open("closed", "w").close()
"""


def answer(connection, folder):
    def reply(text):
        connection.sendall(struct.pack("=Q", len(text)) + text)

    with connection, contextlib.suppress(ConnectionError):
        while request := connection.recv(1):
            with open(folder / "requests", "ab") as requests:
                requests.write(request)
            printed = folder / "printed"
            reply(printed.read_bytes() if request == b"F" and printed.exists() else b"")
            if request == b"F":
                printed.unlink(missing_ok=True)
            if request == b"W":
                threading.Thread(target=lambda: reply((folder / "hang").read_bytes()), daemon=True).start()


@pytest.fixture
def server(pytester, monkeypatch):
    """Stands for `exec`. What a test writes to the pipe `hang` is the report of a hang."""
    folder = pytester.mkdir("control")
    subprocess.run(["mkfifo", folder / "hang", folder / "never"], check=True)
    (folder / "python").symlink_to(Path(tt_dprint.__file__).parent / "bin/../share/tt-dprint/python")
    pytester.makepyfile(ttnn=FAKE_TTNN)
    monkeypatch.setenv("TT_DPRINT_CONTROL", str(folder))

    def accept():
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=answer, args=(listener.accept()[0], folder), daemon=True).start()

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("control/socket")
        listener.listen()
        threading.Thread(target=accept, daemon=True).start()
        yield folder


def test_without_the_flag_nothing_is_served(pytester):
    pytester.makepyfile(
        "import os, tt_dprint\n"
        "def test_plain(): tt_dprint.mark('a'); assert 'TT_DPRINT_CONTROL' not in os.environ\n"
        "def test_fixture(dprint): pass"
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1, skipped=1)


def test_the_flag_puts_the_run_under_exec_before_any_conftest(pytester, metal):
    pytester.makeconftest("import os\nopen('seen', 'a').write(os.environ['TT_METAL_RUNTIME_ROOT'] + '\\n')")
    pytester.makepyfile("def test_quiet(dprint): assert dprint.records(type='print') == []\ndef test_bad(): assert 0")
    result = pytester.runpytest_subprocess("--dprint", f"--dprint-options={EMULATOR}", "--timeout", "100")
    result.assert_outcomes(passed=1, failed=1)
    assert result.ret == 1
    (seen,) = (pytester.path / "seen").read_text().splitlines()
    assert "tt-dprint-cache" in seen


@pytest.mark.parametrize("option", ["-pno:capture", "--dprint-options=--hang-after 0"])
def test_the_plugin_needs_neither_capturing_nor_hang_reports(pytester, metal, option):
    pytester.makepyfile("def test_quiet(dprint): assert dprint.records() == []")
    pytester.runpytest_subprocess("--dprint", f"--dprint-options={EMULATOR}", option).assert_outcomes(passed=1)


def test_a_plugin_that_is_loaded_too_late_says_so(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makeconftest("pytest_plugins = ['tt_dprint.plugin']")
    pytester.runpytest_subprocess("--dprint").stderr.fnmatch_lines(["*Add -p tt_dprint.plugin"])


def test_a_wrong_option_of_the_server_is_its_error(pytester, metal):
    result = pytester.runpytest_subprocess("--dprint", f"--dprint-options={EMULATOR} --chip x")
    assert result.ret == 2
    result.stderr.fnmatch_lines(["tt-dprint: error: --chip='x'*"])


@pytest.mark.parametrize("scope", ["function", "session"])
def test_each_report_has_its_own_prints_though_the_test_never_waited(pytester, server, scope):
    pytester.makeconftest(DEVICE_FIXTURE.format(scope=scope))
    pytester.makepyfile(
        "import ttnn\n"
        "def test_a(device): ttnn.say(device, 'of a\\n')\n"
        "def test_b(device): ttnn.execute_trace(device, 'of b\\n'); assert 0\n"
        "def test_c(device): ttnn.say(device, 'of c\\n')\n"
    )
    result = pytester.runpytest_subprocess("--dprint", "--tb=short")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*- Captured dprint call -*", "of b", "[=-][=-]*"], consecutive=True)
    assert "of a" not in result.outlines and "of c" not in result.outlines
    assert result.outlines.count("opening") == (1 if scope == "function" else 0)


@pytest.mark.parametrize(
    ("library", "start"),
    [("CDLL", "run()"), ("PyDLL", "run()"), ("PyDLL", "start()")],
    ids=["lock_free", "lock_held", "lock_held_by_another_thread"],
)
def test_a_hang_fails_the_test_that_is_stuck_in_c(pytester, server, library, start):
    pytester.makeconftest(DEVICE_FIXTURE.format(scope="session"))
    pytester.makepyfile(
        "import ctypes, threading, ttnn\n"
        "def test_before(device): pass\n"
        "def test_stuck(device):\n"
        "    print('its own output')\n"
        "    ttnn.say(device, 'its last print\\n'); ttnn.synchronize_device(device)\n"
        f"    libc = ctypes.{library}(None)\n"
        f"    threading.Thread(target=libc.system, args=[{HANG!r}]).{start}\n"
        "    threading.Event().wait()\n"
        "def test_after(): pass\n"
    )
    result = pytester.runpytest_subprocess("--dprint", "--junitxml=junit.xml")
    (server / "never").write_text("")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*_ test_stuck _*", "hang: the report", "its own output", "its last print"])
    assert result.ret == 1 and not (pytester.path / "closed").exists()
    assert "hang: the report" in (pytester.path / "junit.xml").read_text()


def test_a_forked_test_keeps_its_prints_when_it_crashes_and_fails_when_it_hangs(pytester, server):
    pytester.makeconftest(DEVICE_FIXTURE.format(scope="function"))
    pytester.makepyfile(
        "import os, ttnn\n"
        "def test_crashes(device): ttnn.say(device, 'before the crash\\n'); ttnn.synchronize_device(device); os._exit(9)\n"
        "def test_passes(device): pass\n"
        f"def test_stuck(device): os.system({HANG!r}); os._exit(0)\n"
    )
    result = pytester.runpytest_subprocess("--dprint", "--forked", "--junitxml=junit.xml")
    (server / "never").write_text("")
    result.assert_outcomes(passed=1, failed=2)
    result.stdout.fnmatch_lines(["*_ test_crashes _*", "before the crash", "*_ test_stuck _*", "hang: the report"])
    assert "hang: the report" in (pytester.path / "junit.xml").read_text()


@pytest.mark.parametrize("stop", ["assert 0", "breakpoint()"])
def test_the_debugger_shows_the_prints_so_far_and_holds_none_back(pytester, server, stop):
    pytester.makeconftest(DEVICE_FIXTURE.format(scope="session"))
    pytester.makepyfile(
        f"import ttnn\ndef test_a(device): ttnn.say(device, 'mine\\n'); ttnn.synchronize_device(device); {stop}"
    )
    last_request = "p open('control/requests').read()[-1]"
    command = [sys.executable, "-m", "pytest", "--dprint", "--pdb", "--tb=no"]
    result = pytester.run(*command, stdin=f"{last_request}\ncontinue\n".encode())
    result.stdout.fnmatch_lines(["mine", "(Pdb) 'R'"])
    assert "RH" in (server / "requests").read_text()


def test_ops_are_described_by_their_outermost_call_and_the_latest_mark(pytester, server):
    pytester.makepyfile(
        model="import ttnn, tt_dprint\nd = ttnn.MeshDevice()\n"
        "ttnn.twice(d, '')\ntt_dprint.mark('layer 3')\nttnn.say(d, '')"
    )
    assert pytester.run(sys.executable, "-m", "tt_dprint", "model.py").ret == 0
    entries = [
        "1|ttnn.twice at model.py:3|||||",
        "3||||||",
        "3||layer 3||||",
        "3|ttnn.say at model.py:5|layer 3||||",
        "4||layer 3||||",
    ]
    (labels,) = server.glob("labels.*")
    assert labels.read_text().replace("\0", "|") == "".join(entries)


def test_a_script_runs_as_it_would_by_itself(pytester, metal):
    pytester.mkdir("folder")
    pytester.makepyfile(**{"folder/beside": "", "folder/model": "import beside, sys\nprint(__name__, sys.argv)\n1 / 0"})
    result = pytester.run(sys.executable, "-m", "tt_dprint", *EMULATOR.split(), "folder/model.py", "--", "-m")
    assert (result.ret, result.outlines) == (1, ["__main__ ['folder/model.py', '--', '-m']"])
    result.stderr.fnmatch_lines(["Traceback*", '  File "folder/model.py", line 3*'], consecutive=True)
    assert pytester.run(sys.executable, "-m", "tt_dprint", "--context", "none.py").ret == 2
