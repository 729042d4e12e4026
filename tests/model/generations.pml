/*
 * A ring's header is cleared once, at any moment, and its RISC sets it up again: dprint_open_() in the kernel's
 * cursor.h against host/server/ring.c and visit.c. Each access to L1 is one step.
 *
 * A record is one word that holds its number. The host must never show one twice or out of order. In the end it has
 * shown them all, or it has reported damage.
 */
#define WORDS 3
#define PRINTS 4
#define ROOM(from, to) (((from) + WORDS - (to) - 1) % WORDS)
#define NEXT(offset) (((offset) + 1) % WORDS)

/* L1. A generation and its offset share a word. */
byte ring[WORDS];
byte write_generation, write_offset, read_generation, read_offset;
bool is_signed, was_damaged;

bool kernel_done, damage_reported;
byte last_shown, shown;

inline set_up(was_in_use) {
    is_signed = false;
#if BUG == 3
    generation = 1;
#else
    generation++;
#endif
    atomic { write_generation = generation; write_offset = 0 };
    was_damaged = was_in_use && BUG != 2;
    atomic { read_generation = generation; read_offset = 0 };
    is_signed = true;
    cursor = 0
}

active proctype risc() {
    byte number = 1, generation, cursor, room;
    set_up(false);
    do
    :: number > PRINTS -> break
    :: else ->
        /* A read word of another generation gives no room. The RISC checks its header only while it has none. */
        do
        :: room > 0 -> break
        :: room == 0 && read_generation == generation && ROOM(read_offset, cursor) > 0 ->
            room = (read_generation == generation -> ROOM(read_offset, cursor) : 0)
        :: room == 0 && (!is_signed || write_generation != generation) -> set_up(true)
        od;
        ring[cursor] = number;
        cursor = NEXT(cursor);
        write_offset = cursor;
        room--;
        number++
    od;
    if
    :: !is_signed -> set_up(true)
    :: else
    fi;
    kernel_done = true
}

/* After the kernel has ended, a clear is its runtime's, and the RISC can say nothing of it. */
active proctype clear() {
    if
    :: atomic {
            !kernel_done && risc:number <= PRINTS && is_signed ->
            write_generation = 0; write_offset = 0; read_generation = 0; read_offset = 0;
            is_signed = false; was_damaged = false
        }
    :: skip
    fi
}

inline release() {
    atomic { read_generation = followed; read_offset = consumed }
}

active proctype host() {
    byte batch[WORDS];
    byte followed, consumed, generation, end, at, count;
    bool last_look;
    do
    :: followed == 0 && is_signed ->
        atomic { followed = write_generation };
        atomic { consumed = (read_generation == followed -> read_offset : 0) };
        damage_reported = damage_reported || was_damaged;
        /* The host leaves out a release that, by what it has just read, would change nothing. */
        if
        :: release()
        :: skip
        fi
    :: followed != 0 && (write_generation != followed || write_offset != consumed || read_generation != followed ||
                         kernel_done) ->
        last_look = kernel_done;
        atomic { generation = write_generation; end = write_offset };
        count = 0;
        at = consumed;
        do
        :: generation == followed && at != end -> batch[count] = ring[at]; count++; at = NEXT(at)
        :: else -> break
        od;
        /* The words count only if the generation is still the same after them. */
        if
        :: generation == followed && (write_generation == followed || BUG == 1) ->
            consumed = end;
            release();
            d_step {
                at = 0;
                do
                :: at < count -> assert(batch[at] > last_shown); last_shown = batch[at]; batch[at] = 0; shown++; at++
                :: else -> break
                od
            };
            damage_reported = damage_reported || was_damaged;
            if
            :: last_look -> break
            :: else
            fi
        :: else -> followed = 0
        fi
    od;
    assert(shown == PRINTS || damage_reported)
}
