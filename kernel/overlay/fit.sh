# Part of compiler.sh: builds a kernel again without its wait marks if it would not fit with them.
#
# A kernel has two limits. Its RISC has one, which the linker script states. And all kernels of a program share one
# buffer, with their arguments. tt-metal builds them side by side and never tells the compiler which belong together,
# so the latest kernel that was linked for each other RISC stands in for the program's.
PROGRAM_BYTES=70656 # tt-metal's default on Wormhole and Blackhole
ARGUMENT_BYTES=4096
UNSEEN_KERNEL_BYTES=4096 # of a data-movement kernel, which may have come from the cache

has_marks() {
    grep -q -e -DDPRINT_HANGS_ "$cache/flags"
}

# Prints the arguments without the files that the compiler would write, each with a NUL.
without_outputs() {
    while [ $# != 0 ]; do
        case $1 in
        -o | -MF) shift ;;
        -MD | -MMD) ;;
        */kernels/*.o) printf '%s\0' dprint-unmarked.o ;;
        *) printf '%s\0' "$1" ;;
        esac
        shift
    done
}

fit_remember_compile() {
    case " $* " in
    *" -DDPRINT_TOO_LARGE_ "*) ;;
    *" -DKERNEL_BUILD "*) without_outputs "$@" > dprint-compile ;;
    esac
}

# In the folder of one RISC's build. Moving the command away keeps two wrappers from doing the same.
build_unmarked() {
    mv dprint-link dprint-linking 2> /dev/null &&
        xargs -0 "$0" -DDPRINT_TOO_LARGE_ -o dprint-unmarked.o < dprint-compile &&
        xargs -0 "$compiler" -o dprint-unmarked.elf < dprint-linking
}

# tt-metal reads a compute kernel's files when all three are linked. Until then each can be changed through its link.
unmark() (
    cd "$1" && build_unmarked && cat dprint-unmarked.elf > dprint-linked
    rm -f dprint-unmarked.o dprint-unmarked.elf
)

# The third word of that section is the most that the text may take.
exceeds_its_risc() {
    "${0%g++}objdump" -s -j .segments "$1" 2> /dev/null | awk -v size="$2" '
        function byte(text, at) {
            return 16 * index("123456789abcdef", substr(text, at, 1)) + index("123456789abcdef", substr(text, at + 1, 1))
        }
        $1 == "0000" { limit = byte($4, 1) + 256 * byte($4, 3) + 65536 * byte($4, 5) }
        END { exit !(limit > 0 && size > limit) }'
}

# Sets `total`, and leaves in `folders` one line for each RISC of this kernel.
add_up_program() {
    total=$ARGUMENT_BYTES
    folders=
    for risc in brisc ncrisc trisc0 trisc1 trisc2; do
        bytes=0
        folder=
        [ -f "$sizes/$risc" ] && read -r bytes folder < "$sizes/$risc"
        if [ "${folder%/*}" = "${PWD%/*}" ]; then
            folders="$folders$folder
"
        elif [ "${risc#trisc}" = "$risc" ]; then
            [ "$bytes" -gt $UNSEEN_KERNEL_BYTES ] || bytes=$UNSEEN_KERNEL_BYTES
        elif [ "${PWD##*/trisc}" != "$PWD" ]; then
            bytes=0 # of an earlier compute kernel; the last of this one's links sees them all
        fi
        total=$((total + bytes))
    done
}

note_size() {
    sizes=$TT_DPRINT_INBOX/.sizes
    mkdir -p "$sizes" && echo "$1 $PWD" > "$sizes/$$" && mv -f "$sizes/$$" "$sizes/${PWD##*/}"
}

# Takes the arguments of a kernel's link, whose result is $output.
fit_link() {
    if ! has_marks || [ ! -f dprint-compile ] || [ ! -d "$TT_DPRINT_INBOX" ] || grep -qs /tt_metal/impl/ ../kernel_includes.hpp; then
        "$compiler" "$@"
        return
    fi
    without_outputs "$@" > dprint-link
    # Older trees have the linker refuse a kernel that is too large.
    if ! messages=$("$compiler" "$@" 2>&1); then
        build_unmarked && mv dprint-unmarked.elf "$output"
        return
    fi
    [ -z "$messages" ] || printf '%s\n' "$messages" >&2
    ln -f "$output" dprint-linked || return
    set -- $("${0%g++}size" "$output" | tail -n 1)
    if exceeds_its_risc "$output" $(($1 + $2)); then
        unmark .
    fi
    note_size $(($1 + $2)) && add_up_program || return
    if [ "$total" -gt $PROGRAM_BYTES ]; then
        printf %s "$folders" | while read -r folder; do
            unmark "$folder"
        done
    fi
    return 0
}
