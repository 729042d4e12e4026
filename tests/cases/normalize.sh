#!/bin/sh
# Puts each RISC's lines together, and takes out what depends on the device: the chip's number, and addresses.
LC_ALL=C sed -E 's/^[0-9]+://; /BAD TILE POINTER/s/0x[0-9a-f]+/ADDRESS/g; s/: at [0-9]+$/: at ADDRESS/' |
    LC_ALL=C sort -s -t: -k1,2
