/* Who should end each wait of a snapshot, and which waits form a cycle. It reads nothing from a chip. */
#pragma once

#include "decoder/hang/snapshot.h"

typedef VECTOR(const struct hang_risc *) risc_vector;

/* From the firmest to the weakest. */
enum certainty {
    CERTAIN,  /* the code of these kernels names the buffer, or no other kernel's can */
    INFERRED, /* the compute RISCs share the co-processor, whose queues cannot be read */
    GUESSED,
    UNKNOWN, /* a hook that would tell is missing, so there are no candidates */
};

/* It starts zeroed. */
struct suppliers {
    risc_vector riscs; /* if there is none and that is CERTAIN, no kernel can end the wait */
    enum certainty certainty;
};

static inline void suppliers_free(struct suppliers *suppliers) {
    VECTOR_FREE(&suppliers->riscs);
}

/* Whether this compute RISC waits for the co-processor, or may do so without a mark. */
bool risc_may_await_coprocessor(const struct hang_risc *risc);

/* Whether the two, on whatever cores, run the same kernel and wait for the same thing. */
bool riscs_are_alike(const struct hang_risc *a, const struct hang_risc *b);

/* The RISCs that could let this one go on. */
void find_suppliers(const struct snapshot *snapshot, const struct hang_risc *risc, struct suppliers *suppliers);

/* It starts zeroed. */
struct deadlock {
    risc_vector riscs; /* each waits for the next, and the last for the first */
    enum certainty certainty;
};

static inline void deadlock_free(struct deadlock *deadlock) {
    VECTOR_FREE(&deadlock->riscs);
}

/* Finds the firmest, shortest cycle through a RISC of this core that no running RISC can break. False if none. */
bool find_deadlock(const struct snapshot *snapshot, const struct hang_core *core, struct deadlock *deadlock);

/* The first of the ranks whose reason says most, as a standstill says more than a signal. Null if there is none. */
const struct hang_rank *find_leading_rank(const struct snapshot *snapshot, bool with_assertions);
