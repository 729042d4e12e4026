# Part of compiler.sh: builds a kernel again with less of ours, if it would not fit. DPRINT_TOO_LARGE_ is the level:
#
#   1  No wait marks.
#   2  No log of its launches either. It only tells a hang report that it is running.
#   3  Nothing of ours.
#
# Only a kernel that has no print and no assertion can go beyond level 1.
#
# A kernel has two limits. Its RISC has one, which the linker script states. And all kernels of a program share one
# buffer, with their arguments. tt-metal builds them side by side and never tells the compiler which belong together,
# so the latest kernel that was linked for each other RISC stands in for the program's.
PROGRAM_BYTES=70656 # tt-metal's default on Wormhole and Blackhole
ARGUMENT_BYTES=4096
UNSEEN_KERNEL_BYTES=4096 # of a data-movement kernel, which may have come from the cache
CLOSE_BYTES=1024         # level 3 is for a kernel that alone comes this close to the program's limit

# Prints the arguments without the files that the compiler would write, each with a NUL.
without_outputs() {
    while [ $# != 0 ]; do
        case $1 in
        -o | -MF) shift ;;
        -MD | -MMD) ;;
        */kernels/*.o) printf '%s\0' dprint-smaller.o ;;
        *) printf '%s\0' "$1" ;;
        esac
        shift
    done
}

# Only for a Tensix kernel of the user's program.
fit_remember_compile() {
    case " $* $(kind_flags "$@") " in
    *" -DDPRINT_TOO_LARGE_="* | *" -DDPRINT_SERVICE_KERNEL_ "* | *" -DCOMPILE_FOR_"*ERISC*) ;;
    *" -DKERNEL_BUILD "*) without_outputs "$@" > dprint-compile ;;
    esac
}

# Builds dprint-smaller.elf at a level, in the folder of one RISC's build.
build_smaller() {
    xargs -0 "$0" "-DDPRINT_TOO_LARGE_=$1" -o dprint-smaller.o < dprint-compile &&
        xargs -0 "$compiler" -o dprint-smaller.elf < dprint-link &&
        { [ "$1" = 1 ] || ! "${0%g++}nm" dprint-smaller.elf | grep -q ' [tT] .*dprint_'; }
}

# Takes a folder and a level. tt-metal reads a compute kernel's three files when the last is linked, so until then
# each can be changed through a link. The lock is for two wrappers that come to the same conclusion.
shrink() (
    cd "$1" && exec 9>> dprint-level && flock 9 && read -r level < dprint-level || exit
    if [ "$level" -lt "$2" ] && build_smaller "$2" > /dev/null 2>&1; then
        cat dprint-smaller.elf > dprint-linked
        note_size
    fi
    [ "$level" -ge "$2" ] || echo "$2" > dprint-level
    rm -f dprint-smaller.o dprint-smaller.elf
)

# Sets `own_bytes`, and leaves it for the other wrappers of this run.
note_size() {
    set -- $("${0%g++}size" dprint-linked | tail -n 1)
    own_bytes=$(($1 + $2))
    mkdir -p "$sizes" && echo "$own_bytes $PWD" > "$sizes/$$" && mv -f "$sizes/$$" "$sizes/${PWD##*/}"
}

# The third word of that section is the most that the RISC can take.
exceeds_its_risc() {
    "${0%g++}objdump" -s -j .segments dprint-linked 2> /dev/null | awk -v size="$own_bytes" '
        function byte(text, at) {
            return 16 * index("123456789abcdef", substr(text, at, 1)) + index("123456789abcdef", substr(text, at + 1, 1))
        }
        $1 == "0000" { limit = byte($4, 1) + 256 * byte($4, 3) + 65536 * byte($4, 5) }
        END { exit !(limit > 0 && size > limit) }'
}

# Sets `kernel_bytes` and `folders`, a line for each, for this kernel's RISCs; and the estimate `program_bytes`.
add_up_program() {
    kernel_bytes=0
    program_bytes=$ARGUMENT_BYTES
    folders=
    for risc in brisc ncrisc trisc0 trisc1 trisc2; do
        bytes=0
        folder=
        [ -f "$sizes/$risc" ] && read -r bytes folder < "$sizes/$risc"
        if [ "${folder%/*}" = "${PWD%/*}" ]; then
            kernel_bytes=$((kernel_bytes + bytes))
            folders="$folders$folder
"
        elif [ "${risc#trisc}" = "$risc" ]; then
            [ "$bytes" -gt $UNSEEN_KERNEL_BYTES ] || bytes=$UNSEEN_KERNEL_BYTES
        elif [ "${PWD##*/trisc}" != "$PWD" ]; then
            bytes=0 # of an earlier compute kernel; the last of this one's links sees all three
        fi
        program_bytes=$((program_bytes + bytes))
    done
}

exceeds_its_program() {
    add_up_program
    if [ "$1" = 3 ]; then
        [ $kernel_bytes -gt $((PROGRAM_BYTES - CLOSE_BYTES)) ]
    else
        [ $program_bytes -gt $PROGRAM_BYTES ]
    fi
}

# Older trees have the linker refuse a kernel that is too large. If no level helps, its first messages are the news.
link_or_shrink() {
    echo 0 > dprint-level
    messages=$("$compiler" "$@" 2>&1)
    status=$?
    case $status,$messages in
    [1-9]*,*overflow* | [1-9]*,*"will not fit"*)
        for level in 1 2 3; do
            build_smaller $level > /dev/null 2>&1 && echo $level > dprint-level && mv dprint-smaller.elf "$output" && return
        done
        ;;
    esac
    [ -z "$messages" ] || printf '%s\n' "$messages" >&2
    return $status
}

# Takes the arguments of a kernel's link, whose result is $output.
fit_link() {
    if [ ! -f dprint-compile ] || [ ! -d "$TT_DPRINT_INBOX" ]; then
        "$compiler" "$@"
        return
    fi
    sizes=$TT_DPRINT_INBOX/.sizes
    without_outputs "$@" > dprint-link
    link_or_shrink "$@" && ln -f "$output" dprint-linked && note_size || return
    for level in 1 2 3; do
        if exceeds_its_program $level; then
            printf %s "$folders" | while read -r folder; do
                shrink "$folder" $level
            done
        elif exceeds_its_risc; then
            shrink "$PWD" $level
        else
            break
        fi
        note_size
    done
}
