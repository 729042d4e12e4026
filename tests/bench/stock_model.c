#include "tests/bench/stock_model.h"

#include <stdlib.h>

#include "tests/bench/measure.h"
#include "util/clock.h"

/* The first three were measured with ttnn 0.81.1 on ttsim. */
#define RING_PRINTS 83u
#define RECORD_BYTES 12u
#define PRINT_CYCLES 97u
#define LOOP_CYCLES 16u /* of kernels/paced.c, around the print and the work */
#define IDLE_SLEEP_NS NS_PER_MS

struct stock_core {
    uint32_t written, consumed; /* prints */
    uint64_t next_print_ns;     /* when the next is complete, if there is room */
};

struct stock {
    const struct load *load;
    uint64_t period_ns;
    struct outcome outcome;
};

/* Returns whether the RISC is left waiting. */
static bool catch_up(const struct stock *stock, struct stock_core *core) {
    const uint64_t now = stock->outcome.elapsed_ns;
    const uint32_t left = stock->load->pace.lines - core->written;
    const uint32_t room = RING_PRINTS - (core->written - core->consumed);
    if (now < core->next_print_ns) {
        return false;
    }
    const uint32_t due = (uint32_t)min_u64(left, 1 + (now - core->next_print_ns) / stock->period_ns);
    core->written += min_u32(due, room);
    core->next_print_ns += min_u32(due, room) * stock->period_ns;
    return due > room;
}

static void charge_read(struct stock *stock, uint32_t bytes) {
    stock->outcome.reads++;
    stock->outcome.elapsed_ns += PCIE_READ_NS + (bytes > 64 ? (bytes - 64) * 1000 / MEMCPY_BYTES_PER_US : 0);
}

/*
 * One read for the two positions, one for the data and a write. In its favour, a window is never aimed, a ring never
 * wraps, and the room is given back before the text is made. Returns how many prints it took.
 */
static uint32_t visit(struct stock *stock, struct stock_core *core) {
    charge_read(stock, 2 * sizeof(uint32_t));
    if (core == NULL) {
        return 0;
    }
    catch_up(stock, core);
    const uint32_t found = core->written - core->consumed;
    if (found == 0) {
        return 0;
    }
    charge_read(stock, found * RECORD_BYTES);
    stock->outcome.writes++;
    stock->outcome.elapsed_ns += PCIE_WRITE_NS;
    if (catch_up(stock, core)) {
        stock->outcome.stall_ns += stock->outcome.elapsed_ns - core->next_print_ns;
        core->next_print_ns = stock->outcome.elapsed_ns;
    }
    core->consumed += found;
    stock->outcome.elapsed_ns += (uint64_t)found * HOST_NS_PER_PRINT;
    return found;
}

struct outcome stock_serve(const struct load *load) {
    struct stock stock = {.load = load, .period_ns = PRINT_CYCLES + LOOP_CYCLES + 2ull * load->pace.work};
    struct stock_core *cores = calloc(load->busy_cores, sizeof *cores);
    require_memory(cores);
    for (uint64_t left = load_prints(load); left != 0;) {
        const uint64_t before = left;
        for (uint32_t index = 0; left != 0 && index < load->selected_cores; index++) {
            left -= visit(&stock, index < load->busy_cores ? &cores[index] : NULL);
        }
        if (left == before) {
            stock.outcome.elapsed_ns += IDLE_SLEEP_NS;
        }
    }
    free(cores);
    return stock.outcome;
}
