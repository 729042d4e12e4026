#!/bin/sh
# Stands in for SFPI's g++ under `tt-dprint exec`. It adds our flags to each compilation, gives each kernel an id, and
# tells the server which firmware is about to run. host/exec/build/cache.h describes the folders.
here=${0%/*}
compiler=$here/real-compiler
cache=$here/../../../../..

. "$cache/root/tt-dprint/overlay/fit.sh"

# Leaves a file in the server's inbox and waits until the server has removed it, or is gone.
hand_over() {
    [ -d "$TT_DPRINT_INBOX" ] || return 0
    ln -s "$2" "$TT_DPRINT_INBOX/$1.$$" || exit
    while [ -h "$TT_DPRINT_INBOX/$1.$$" ] && kill -0 "$TT_DPRINT_SERVER" 2> /dev/null; do
        sleep 0.02
    done
}

# tt-metal's profilers take the L1 that the rings otherwise have, so their firmware is kept apart.
firmware_folder() {
    sum=$(export -p | grep -E '^export TT_METAL_((DEVICE|STREAMING)_PROFILER|NOC_DEBUG_DUMP)' | cksum)
    echo "$cache/firmware/${sum%% *}"
}

# A script may have moved tt-metal's cache to another file system. The copy is read-only so that pruning keeps it.
keep() {
    ln -f "$1" "$2.$$" 2> /dev/null || { cp "$1" "$2.$$" && chmod a-w "$2.$$"; } || exit
    mv -f "$2.$$" "$2" || exit
}

# The first line of the version is part of tt-metal's cache key, so stock tt-metal never takes our binaries.
version() {
    folder=$(firmware_folder)
    read -r instance < "$cache/instance"
    "$compiler" "$@" | sed "1s/\$/ (tt-dprint $instance ${folder##*/})/"
    hand_over start "$folder"
}

# Our headers first give exactly the names that this tt-metal's own give. A kernel that was written for another
# tt-metal gets a second try with all of them. If both fail, the try with fewer errors was the right one.
compile_in_either_dialect() {
    { messages=$("$compiler" "$@" 2>&1 >&3); } 3>&1
    status=$?
    if [ $status != 0 ]; then
        if { second=$("$compiler" "$@" -DDPRINT_DIALECT=0 2>&1 >&3); } 3>&1; then
            status=0
            messages=$second
        elif [ "$(count_errors "$second")" -lt "$(count_errors "$messages")" ]; then
            messages=$second
        fi
    fi
    [ -z "$messages" ] || printf '%s\n' "$messages" >&2
    return $status
}

count_errors() {
    printf '%s\n' "$1" | grep -c error
}

# Tells a kernel's kind from its source's path, which tt-metal has written into a file one folder up.
# With DEBUG_PRINT_ENABLED, fabric and CCL kernels grow and slow down. An Ethernet kernel needs that only to print.
kind_flags() {
    enabled=-DDEBUG_PRINT_ENABLED
    case $(grep -hs '^#include "/.*\.c[cp]*"' ../kernel_includes.hpp ../chlkc_math.cpp) in
    */tt_metal/impl/*) echo -DDPRINT_SERVICE_KERNEL_ ;;
    */tt_metal/fabric/impl/*) echo -DDPRINT_SERVICE_KERNEL_ -DDPRINT_FABRIC_KERNEL_ && enabled= ;;
    */ttnn/operations/*ccl/*) enabled= ;;
    esac
    case $* in
    *-DCOMPILE_FOR_ERISC* | *-DCOMPILE_FOR_IDLE_ERISC*) grep -q ETHERNET_KERNELS_=0 "$cache/flags" || echo -DDEBUG_PRINT_ENABLED ;;
    *) echo $enabled ;;
    esac
    # Headers that come before ours must know it too. Ours takes it back for the kernels that were asked for.
    case $* in
    *-DCOMPILE_FOR_ERISC* | *-DCOMPILE_FOR_IDLE_ERISC*) ;;
    *-DKERNEL_BUILD*) grep -q TENSIX_KERNELS_=2 "$cache/flags" && echo -DFORCE_DPRINT_OFF=1 ;;
    esac
}

# tt-metal checks each dependency at every start. Our headers and the compiler's cannot change within one cache.
forget_fixed_headers() {
    [ ! -f "$dependencies" ] ||
        LC_ALL=C sed -i -E 's,(\\ |[^ ])*/([0-9a-f]{16}/root/tt-dprint|compiler/bin/\.\./lib/gcc)/(\\ |[^ ])*,,g' "$dependencies"
}

# tt-metal builds in kernels/NAME/HASH/RISC.
compile() {
    for word; do
        shift
        # -MMD would leave out every header that one of ours includes, and an edit of it would go unnoticed.
        [ "$word" = -MMD ] && word=-MD
        set -- "$@" "$word"
    done
    fit_remember_compile "$@"
    set -- "$@" $(kind_flags "$@")
    name=${PWD%/*/*}
    parent=${PWD%/*}
    case $name in
    */kernels/*)
        set -- "$@" "-DDPRINT_KERNEL_NAME_=\"${name##*/}\"" "-fmacro-prefix-map=../=${parent##*/kernels/}/"
        ;;
    esac
    compile_in_either_dialect "$@" "@$cache/flags" && forget_fixed_headers
}

# Ids lie above L1 and below the RISC's own memory, so neither the linker nor the loader takes one for an address.
link_kernel() {
    id=
    while [ -z "$id" ] || [ -e "$cache/by-id/$id.elf" ]; do
        id=$(printf %08x $(($(od -An -N4 -tu4 /dev/urandom) % 0xe0000000 + 0x10000000))) || exit
    done
    fit_link "$@" "-Wl,--defsym=dprint_kernel_id=0x$id" || exit
    keep "$output" "$cache/by-id/$id.elf"
}

link_firmware() {
    "$compiler" "$@" || exit
    folder=$(firmware_folder)
    name=${output##*/}
    mkdir -p "$folder" || exit
    keep "$output" "$folder/${name%%.*}.elf"
    hand_over firmware "$folder/${name%%.*}.elf"
}

action=
output=
dependencies=
previous=
for word; do
    case $word in
    --version) version "$@"; exit ;;
    c++-header | -xc++-header) exec "$compiler" "$@" ;;
    -c | -E | -S | -fsyntax-only) action=compile ;;
    *--just-symbols*) action=${action:-link_kernel} ;;
    esac
    [ "$previous" = -o ] && output=$word
    [ "$previous" = -MF ] && dependencies=$word
    previous=$word
done
case $action,$output in
,*.elf) link_firmware "$@" ;;
,*) exec "$compiler" "$@" ;;
*) $action "$@" ;;
esac
