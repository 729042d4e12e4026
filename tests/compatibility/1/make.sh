#!/bin/sh
# make.sh TREE: how this folder's binaries were made. TREE is a checkout of release 1, built in TREE/build.
set -eu
tree=$(realpath "$1")
tool=$tree/build/bin/tt-dprint
cd "$(dirname "$0")"
mkdir -p elf
cp -r "$tree/include" .

# kernel NAME SOURCE 'OPTIONS OF cflags' [FLAG...]
kernel() {
    name=$1 source=$2 options=$3
    shift 3
    riscv64-unknown-elf-gcc $("$tool" cflags $options) -ffile-prefix-map="$tree/build"= -ffile-prefix-map="$PWD"=. \
        -Wl,-n "$@" "$source" -o "elf/$name.elf"
    chmod -x "elf/$name.elf"
}
kernel hello kernels/hello.c BR -g0
kernel kernel-BR kernel.c '--riscs BR,NC BR' -g0
kernel kernel-NC kernel.cpp '--riscs BR,NC NC' -g -gz
for mode in wait drop overwrite; do
    kernel $mode kernels/count.c "--when-full $mode --buffer-size 256" -g0
done
for risc in BR TR2; do
    kernel blackhole-$risc kernels/count.c "--device emu:blackhole --riscs all --buffer-size 1020 $risc" -g0
done
kernel ethernet kernels/count.c '--when-full wait --buffer-size 204 ER' -g0
kernel hang kernels/count.c '--when-full overwrite --buffer-size 256' -g0 -DCOUNT=100 -DHANG=1

"$tool" run --timeout 1 --save-l1 hang.l1 elf/hang.elf > /dev/null || true
"$tool" dump --image hang.l1 --location elf/hang.elf > hang.txt || true
gzip -9nf hang.l1

cc -std=c11 -Os -s -Wl,-z,noseparate-code -Iinclude host.c -L"$tree/build" -ldprint -o host.x86_64
