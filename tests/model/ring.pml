/*
 * One ring: a RISC as in kernel/print/dprint/kernel/ring.h, and a host as in host/server/live.c and recorder.c.
 * Each access to L1 is one step. check.sh builds it for each MODE, and with each planted BUG, which must be caught.
 *
 * A print is a head and a word that both hold its number. A mark is one word, with the count of drops.
 */
#define WAIT 0
#define DROP 1
#define OVERWRITE 2

#define WORDS 6
#define PRINTS 6
#define HEAD 32
#define BODY 64
#define MARK 96
#define KIND(word) ((word) / 32 * 32)
#define NUMBER(word) ((word) % 32)
#define ROOM(from, to) (((from) + WORDS - (to) - 1) % WORDS)
#define NEXT(offset) (((offset) + 1) % WORDS)

byte ring[WORDS];
byte write, read;
byte dropped;
byte evicted; /* shares the word of `read` */
bool kernel_done;

byte next_number; /* that the host expects */
byte drops_shown;
bool host_died;

active proctype risc() {
    byte number, need, seen, offset, stalled_at;
    byte room = WORDS - 1;
    bool mark_due;
    do
    :: number == PRINTS -> break
    :: else ->
        need = 2 + mark_due;
        /* The fast path trusts the room that the slow one last saw. */
        do
        :: room >= need -> break
        :: else ->
#if MODE == OVERWRITE
            atomic { read = NEXT(NEXT(read)); evicted++ };
            room = ROOM(read, write)
#else
            seen = read;
            room = ROOM(seen, write);
            if
            :: room >= need -> stalled_at = 0
            :: room < need && (MODE == DROP || stalled_at == seen + 1) -> break
            :: room < need && MODE == WAIT && stalled_at != seen + 1 ->
                /* Time runs out only when the host does nothing more. */
                if
                :: read != seen
#if BUG != 1
                :: timeout -> stalled_at = seen + 1
#endif
                fi
            fi
#endif
        od;
        if
        :: room < need -> mark_due = true; dropped++
        :: else ->
            offset = write;
            if
            :: mark_due -> ring[offset] = MARK + dropped; offset = NEXT(offset)
            :: else
            fi;
#if BUG == 2
            write = NEXT(NEXT(offset));
#endif
            ring[offset] = HEAD + number;
            ring[NEXT(offset)] = BODY + number;
            mark_due = false;
            write = NEXT(NEXT(offset));
            room = room - need
        fi;
        number++
    od;
    kernel_done = true
}

inline show_gap(total) {
    assert(total >= drops_shown);
    next_number = next_number + total - drops_shown;
    drops_shown = total
}

inline copy_span(from) {
    count = 0;
    at = from;
    do
    :: at == end -> break
    :: else -> span[count] = ring[at]; count++; at = NEXT(at)
    od
}

inline show_span() {
    d_step {
        at = 0;
        do
        :: at >= count -> break
        :: at < count && KIND(span[at]) == MARK -> show_gap(NUMBER(span[at])); span[at] = 0; at++
        :: else ->
            assert(span[at] == HEAD + next_number && span[at + 1] == BODY + next_number);
            span[at] = 0;
            span[at + 1] = 0;
            next_number++;
            at = at + 2
        od;
        count = 0
    }
}

active proctype host() {
    byte span[WORDS + 1];
    byte consumed, end, at, count, counted;
    bool last_look;
#if MODE == OVERWRITE
    /* One look at any time, taken again until the read word has stood still. */
    do
    :: atomic { consumed = read; counted = evicted };
        last_look = kernel_done;
        end = write;
        copy_span(consumed);
        if
        :: (read == consumed && evicted == counted) || BUG == 3 -> break
        :: else
        fi
    od;
    show_gap(counted);
    show_span();
    assert(!last_look || next_number == PRINTS)
#else
    do
    :: write != consumed || dropped != drops_shown || kernel_done ->
        last_look = kernel_done;
        end = write;
#if BUG == 4
        read = end;
#endif
        copy_span(consumed);
        read = end;
        consumed = end;
        show_span();
        /* Drops behind the last record, if no record has come since they were counted. */
        counted = dropped;
        if
        :: write == consumed || BUG == 5 -> show_gap(counted)
        :: else
        fi;
        if
        :: last_look -> break
        :: else
        fi
    :: host_died = true; break
    od;
    assert(host_died || next_number == PRINTS);
    assert(host_died || MODE == DROP || dropped == 0)
#endif
}
