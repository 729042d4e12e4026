"""python_reader.py CAPTURE: the CPU time of reading a capture in Python, against json.loads over `decode --format json`."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import tt_dprint


def measure(title: str, work: Callable[[], int]) -> None:
    start = time.process_time()
    count = work()
    print(f"{time.process_time() - start:6.2f} s  {title}, {count} records")


def main(capture: str) -> None:
    measure("read()", lambda: sum(1 for _ in tt_dprint.read(capture)))
    measure(
        "read() with core, text and args",
        lambda: sum(1 for record in tt_dprint.read(capture) if (record.core, record.text, record.args) != ()),
    )
    with tempfile.TemporaryFile("w+") as lines:
        subprocess.run(["tt-dprint", "decode", "--format", "json", capture], stdout=lines, check=True)
        lines.seek(0)
        measure("json.loads alone, without the decoding", lambda: sum(1 for line in lines if json.loads(line)))


if __name__ == "__main__":
    main(sys.argv[1])
