import signal
import subprocess
from importlib.metadata import version
from pathlib import Path

import tt_dprint
from conftest import tool

PACKAGE = Path(tt_dprint.__file__).parent
# What every manylinux system has.
SYSTEM = {"libc", "libm", "libstdc++", "libgcc_s", "libz", "libdl", "libpthread", "librt"}


def test_the_package_the_library_and_the_command_have_one_version():
    assert tool("--version").decode() == f"tt-dprint {tt_dprint.__version__}\n" == f"tt-dprint {version('tt-dprint')}\n"


def test_it_needs_no_library_from_outside():
    binaries = [PACKAGE / "bin/tt-dprint", *PACKAGE.rglob("*.so")]
    binaries += [PACKAGE / "lib/tt-dprint" / name for name in ("compiler", "dprint-keeper")]
    assert {binary.name for binary in binaries} >= {"_native.abi3.so", "libttsim.so", "libdprint-preload.so"}
    for binary in binaries:
        for line in subprocess.check_output(["ldd", binary], text=True).splitlines():
            name, arrow, place = line.strip().partition(" => ")
            assert not arrow or name.partition(".")[0] in SYSTEM or place.startswith(str(PACKAGE.parent)), line


def test_the_command_dies_quietly_of_a_closed_pipe(long_capture):
    with subprocess.Popen(["tt-dprint", "decode", long_capture], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"0:0-0:BR: value 0 of 300000\n"
        process.stdout.close()
    assert process.returncode == -signal.SIGPIPE
