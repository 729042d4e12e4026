/*
 * One generation of a ring: a RISC as in kernel/print/dprint/kernel, and a host as in host/server. Each access to L1 is
 * one step. check.sh builds it for each MODE, and with each planted BUG, which must be caught.
 *
 * A short print is a head and a word that both hold its number. A long print is three records of one word: a head, a
 * fragment and an end, which are published one by one or together. A mark is one word, with the count of drops. With
 * MUTES, the host mutes the RISC for a while.
 */
#define WAIT 0
#define DROP 1
#define OVERWRITE 2

#define WORDS 5
#define PRINTS 5
#define IS_LONG(number) ((number) % 3 == 1)
#define TERMINATOR 0
#define SHORT 16
#define BODY 32
#define HEAD 48
#define FRAGMENT 64
#define END 80
#define MARK 96
#define KIND(word) ((word) / 16 * 16)
#define NUMBER(word) ((word) % 16)
#define ROOM(from, to) (((from) + WORDS - (to) - 1) % WORDS)
#define NEXT(offset) (((offset) + 1) % WORDS)

byte ring[WORDS];
byte write, read;
byte dropped; /* in OVERWRITE mode it shares the word of `read` */
bool muted;
bool kernel_done;

byte skipped;     /* prints that the RISC did not send, because it was muted */
byte next_number; /* that the host expects */
byte shown, drops_shown;
bool host_died;

inline evict() {
    atomic {
        dropped = dropped + (KIND(ring[read]) == SHORT || KIND(ring[read]) == HEAD);
        read = (KIND(ring[read]) == SHORT -> NEXT(NEXT(read)) : NEXT(read))
    }
}

/* Leaves `room` below `need` if the record is not to be sent. The fast path trusts the room that it last saw. */
inline make_room() {
    do
    :: room >= need -> break
    :: else ->
#if MODE == OVERWRITE
        room = ROOM(read, write);
        if
        :: room < need -> evict()
        :: else
        fi
#else
        seen = read;
        room = ROOM(seen, write);
        if
        :: gave_up && seen == write -> gave_up = false
        :: gave_up && seen != write -> room = 0
        :: else
        fi;
        if
        :: room >= need
        :: room < need && (MODE == DROP || gave_up || muted) -> break
        :: else ->
            /* Time runs out only when the host does nothing more. */
            if
            :: read != seen || muted
#if BUG != 1
            :: timeout -> gave_up = true
#endif
            fi
        fi
#endif
    od
}

/* The first word comes last, after the terminator. */
inline append(first, length) {
    after = (write + length) % WORDS;
    offset = write;
#if BUG == 2
    write = after;
#endif
    if
    :: length == 2 -> ring[NEXT(offset)] = BODY + number
    :: length == 3 -> ring[NEXT(offset)] = FRAGMENT + number; ring[NEXT(NEXT(offset))] = END + number
    :: else
    fi;
    ring[after] = TERMINATOR;
    ring[offset] = first;
    write = after;
    room = room - length
}

inline send(first, length) {
    need = length + mark_due;
    make_room();
    sent = room >= need;
    if
    :: !sent && muted -> skipped++; room = 0
    :: !sent && !muted ->
#if BUG == 6
        mark_due = KIND(first) != END;
#else
        mark_due = true;
#endif
        dropped++;
        room = 0
    :: sent ->
        if
        :: mark_due -> append(MARK + dropped, 1); mark_due = false
        :: else
        fi;
        append(first, length)
    fi
}

active proctype risc() {
    byte number, need, seen, offset, after, part, room;
    bool mark_due, gave_up, sent;
    do
    :: number == PRINTS -> break
    :: number < PRINTS && !IS_LONG(number) -> send(SHORT + number, 2); number++
    :: number < PRINTS && IS_LONG(number) -> send(HEAD + number, 3); number++
    :: number < PRINTS && IS_LONG(number) ->
        part = HEAD;
        do
        :: send(part + number, 1);
            part = part + 16;
            if
            :: !sent || part > END -> break
            :: else
            fi
        od;
        number++
    od;
    kernel_done = true
}

/* A long print that was open is among the drops. */
inline show_gap(total) {
    assert(total >= drops_shown);
    next_number = next_number + total - drops_shown;
    parts = (total == drops_shown -> parts : 0);
    drops_shown = total
}

inline copy_batch(from) {
    count = 0;
    at = from;
    do
    :: at == end -> break
    :: else -> batch[count] = ring[at]; count++; at = NEXT(at)
    od
}

/* Only a mute leaves prints out without a count. */
inline begin_print(word) {
    assert(MUTES && NUMBER(word) >= next_number || NUMBER(word) == next_number && parts == 0);
    next_number = NUMBER(word)
}

inline show_batch() {
    d_step {
        at = 0;
        do
        :: at >= count -> break
        :: else ->
            if
            :: KIND(batch[at]) == MARK -> show_gap(NUMBER(batch[at]))
            :: KIND(batch[at]) == SHORT ->
                begin_print(batch[at]);
                batch[at] = 0;
                at++;
                assert(at < count && batch[at] == BODY + next_number);
                parts = 0;
                next_number++;
                shown++
            :: KIND(batch[at]) == HEAD -> begin_print(batch[at]); parts = 1
            :: KIND(batch[at]) == FRAGMENT || KIND(batch[at]) == END ->
                if
                :: parts == 0 -> assert(MODE == OVERWRITE) /* its head has been overwritten */
                :: parts == 1 -> assert(batch[at] == FRAGMENT + next_number); parts = 2
                :: parts == 2 -> assert(batch[at] == END + next_number); parts = 0; next_number++; shown++
                fi
            :: else -> assert(false)
            fi;
            batch[at] = 0;
            at++
        od;
        count = 0
    }
}

active proctype host() {
    byte batch[WORDS + 1];
    byte consumed, end, at, count, counted, parts;
    bool last_look, has_muted;
#if MODE == OVERWRITE
    /* One look at any time, taken again until the read word has stood still. */
    do
    :: atomic { consumed = read; counted = dropped };
        last_look = kernel_done;
        end = write;
        copy_batch(consumed);
        if
        :: (read == consumed && dropped == counted) || BUG == 3 -> break
        :: else
        fi
    od;
    show_gap(counted);
    show_batch();
    assert(!last_look || next_number == PRINTS)
#else
    do
    :: write != consumed || dropped != drops_shown || kernel_done ->
        last_look = kernel_done;
        end = write;
#if BUG == 4
        read = end;
#endif
        copy_batch(consumed);
        read = end;
        consumed = end;
        show_batch();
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
    :: MUTES && !has_muted ->
        muted = true;
        has_muted = true;
        /* A muted RISC never waits, so it ends although nobody reads. */
        if
        :: kernel_done
        :: skip
        fi;
        muted = false
    :: host_died = true; break
    od;
    assert(host_died || shown + drops_shown + skipped == PRINTS);
    assert(host_died || MODE == DROP || MUTES || dropped == 0);
    assert(host_died || ring[write] == TERMINATOR)
#endif
}
