#!/bin/sh
# make.sh TREE: how this folder's files were made. TREE is a checkout of release 2, built in TREE/build.
# It ran in a copy of tests/compatibility at /tmp/fixture, because a capture holds its kernel's path.
set -eu
tree=$(realpath "$1")
PATH=$tree/build/bin:$PATH
cd "$(dirname "$0")"
mkdir -p elf
cp -r "$tree/include" .

# kernel NAME SOURCE 'OPTIONS OF cflags' [FLAG...]
kernel() {
    name=$1 source=$2 options=$3
    shift 3
    riscv64-unknown-elf-gcc $(tt-dprint cflags $options) -ffile-prefix-map="$tree/build"= -ffile-prefix-map="$PWD"=. \
        -Wl,-n "$@" "$source" -o "elf/$name.elf"
    chmod -x "elf/$name.elf"
}
kernel hello ../1/kernels/hello.c BR -g0
kernel kernel-BR ../1/kernel.c '--riscs BR,NC BR' -g0
kernel kernel-NC ../1/kernel.cpp '--riscs BR,NC NC' -g -gz
for mode in wait drop overwrite; do
    kernel $mode ../1/kernels/count.c "--when-full $mode --buffer-size 256" -g0
done
for risc in BR TR2; do
    kernel blackhole-$risc ../1/kernels/count.c "--device emu:blackhole --riscs all --buffer-size 1020 $risc" -g0
done
kernel ethernet ../1/kernels/count.c '--when-full wait --buffer-size 204 ER' -g0
kernel hang ../1/kernels/count.c '--when-full overwrite --buffer-size 256' -g0 -DCOUNT=100 -DHANG=1

# The runs that hang or find a NaN end with status 1.
tt-dprint run --timeout 1 --save-l1 hang.l1 elf/hang.elf > /dev/null || true
tt-dprint dump --image hang.l1 --location elf/hang.elf > hang.txt || true
gzip -9nf hang.l1

tt-dprint run --cb 0:Float16_b:2:1x16 -D 'DPRINT_OP_ID_()=(*(volatile uint32_t *)0x80000)' -D 'DPRINT_KERNEL_ID_()=0' \
    --capture ops.dplog kernel.c > /dev/null || true
tap='--riscs TR2 --cb 2:Float16_b:2:1x16@0x80000 -D DPRINT_FINDS_=1'
tt-dprint run $tap --args 0 --capture tap.dplog kernels/tap.cpp
tt-dprint run $tap --args 1 --capture find.dplog kernels/tap.cpp || true
for name in ops tap find; do
    tt-dprint decode --time --location $name.dplog > $name.txt
    tt-dprint decode --format json $name.dplog > $name.jsonl
done

cc -std=c11 -Os -s -Wl,-z,noseparate-code -Iinclude host.c -L"$tree/build" -ldprint -o host.x86_64
LD_LIBRARY_PATH=$tree/build ./host.x86_64 elf/hello.elf > host.txt
