/* Who should end each wait of a snapshot, and which waits form a cycle. It reads nothing from a chip. */
#pragma once

#include "decoder/hang/snapshot.h"

typedef VECTOR(const struct hang_risc *) risc_vector;

/* From the firmest to the weakest. */
enum certainty {
    CERTAIN,  /* the code of these kernels names the buffer, or no other kernel's can */
    INFERRED, /* the compute RISCs share the co-processor, whose queues cannot be read */
    POSSIBLE, /* it is one of these, or the reason is not one of the snapshot's RISCs */
    UNKNOWN,  /* a hook that would tell is missing, so there are no candidates */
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

/* The RISCs of its core that could let this one go on. For a semaphore, see signals.h. */
void find_suppliers(const struct snapshot *snapshot, const struct hang_risc *risc, struct suppliers *suppliers);

/* The RISCs of this core whose kernels name the buffer in a push, or else in a pop. */
void find_buffer_users(const struct snapshot *snapshot, const struct hang_core *core, uint32_t id, bool by_push,
                       risc_vector *users);

/* Whether a kernel of this core might make one of these uses without its file saying so. */
bool core_misses_uses(const struct snapshot *snapshot, const struct hang_core *core, uint32_t uses);

/* It starts zeroed. */
struct deadlock {
    risc_vector riscs; /* each waits for the next, and the last for the first */
    enum certainty certainty;
};

static inline void deadlock_free(struct deadlock *deadlock) {
    VECTOR_FREE(&deadlock->riscs);
}

/* Finds the firmest, shortest cycle of this core's RISCs in which each step is known or inferred. False if none. */
bool find_deadlock(const struct snapshot *snapshot, const struct hang_core *core, struct deadlock *deadlock);
