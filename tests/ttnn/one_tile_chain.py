"""A chain of ops on one tile, with no print. Its launches are as short as they come. It prints a checksum."""

import zlib

import ttnn
from programs import full

OPS = 200


def main() -> None:
    device = ttnn.open_device(device_id=0)
    total, step = full(device, 0.0), full(device, 1.0)
    for _ in range(OPS):
        total = ttnn.add(total, step)
    print("checksum", zlib.crc32(repr(total.to_list()).encode()), flush=True)
    ttnn.close_device(device)


main()
