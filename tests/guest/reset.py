"""Sends each card the driver's two calls of a warm reset, as `tt-smi -r` does. A simulated chip keeps its state."""

import fcntl
import os
import struct
from pathlib import Path

RESET_DEVICE = 0xFA06
USER_RESET, POST_RESET = 3, 6

for node in Path("/dev/tenstorrent").glob("[0-9]*"):
    for kind in USER_RESET, POST_RESET:
        # tt-dal opens like this, which fails while anyone else has the card.
        descriptor = os.open(node, os.O_RDWR | os.O_APPEND | os.O_EXCL | os.O_NONBLOCK)
        fcntl.ioctl(descriptor, RESET_DEVICE, bytearray(struct.pack("4I", 8, kind, 0, 0)))
        os.close(descriptor)
print("the cards are reset")
