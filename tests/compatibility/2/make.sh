#!/bin/sh
# The commands that made these files, with tt-dprint 1.1.0, in a copy of this folder at /tmp/fixture.
tt-dprint run --cb 0:Float16_b:2:1x16 -D 'DPRINT_OP_ID_()=(*(volatile uint32_t *)0x80000)' -D 'DPRINT_KERNEL_ID_()=0' \
    --capture ops.dplog kernel.c
tt-dprint decode --time --location ops.dplog > ops.txt
tt-dprint decode --format json ops.dplog > ops.jsonl
