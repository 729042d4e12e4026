"""Reads what board.c has counted on the cards' BARs."""

import array
import os
import re
from pathlib import Path
from typing import NamedTuple

CARDS = 4
WINDOWS = 256
WINDOW_BYTES = 1 << 20


class Counts(NamedTuple):
    bytes_read: int
    aims: int
    queue_requests: int

    def since(self, earlier):
        return Counts(*(now - then for now, then in zip(self, earlier, strict=True)))


def counts(windows=range(WINDOWS)):
    """Sums over all cards."""
    with open("counts", "rb") as file:
        words = array.array("Q", file.read())
    fields = len(Counts._fields)
    starts = [(card * WINDOWS + window) * fields for card in range(CARDS) for window in windows]
    return Counts(*(sum(words[start + field] for start in starts) for field in range(fields)))


def server_windows():
    """The windows of a Wormhole that tt-dprint has mapped. The driver's offset tells their place in BAR0."""
    maps = Path(f"/proc/{os.environ['TT_DPRINT_SERVER']}/maps").read_text()
    mappings = [[int(part, 16) for part in each] for each in re.findall(r"(\w+)-(\w+) rw-s (\w+) .*/tenstorrent/", maps)]
    return {offset // WINDOW_BYTES for start, end, offset in mappings if end - start == WINDOW_BYTES}
