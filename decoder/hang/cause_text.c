#include "decoder/hang/cause_text.h"

#include "decoder/events/op_key.h"
#include "decoder/hang/buffer_text.h"
#include "decoder/hang/fabric_text.h"
#include "decoder/hang/signal_text.h"

static void tell_overwritten(const struct telling *telling) {
    const struct hang_core *core = telling->core;
    tell(telling, "Something has written over the start of L1 on ");
    group_append_cores(telling->out, telling->group, telling->naming);
    tell(telling, ", where tt-metal's mailboxes and our print block lie.\n");
    if (core->op != 0) {
        tell(telling, "That happened in ");
        op_append(telling->out, core->process, core->op, (struct op_texts){.name = core->op_texts.name});
        tell(telling, core->op_may_be_later ? " or in a later op.\n" : ".\n");
    }
}

static void tell_halt(const struct telling *telling) {
    tell_where(telling);
    bytes_printf(telling->out, "%s ", telling->risc->name);
    risc_append_brief(telling->out, telling->risc);
    risc_append_at(telling->out, telling->risc);
    tell(telling, ".\n");
}

static void tell_running(const struct telling *telling) {
    const struct hang_risc *risc = telling->risc;
    tell_where(telling);
    bytes_printf(telling->out, "%s %s", risc->name, risc_marks_every_wait(risc) ? "is running" : "has not returned");
    risc_append_at(telling->out, risc);
    if (telling->core->is_polling) {
        tell(telling, ". That core keeps reading over the NoC, and does nothing else.\n");
    } else if (risc_marks_every_wait(risc)) {
        tell(telling, ", in no known wait, and moves nothing.\n");
    } else {
        tell(telling, ", and its waits cannot all be seen.\n");
    }
    for (uint32_t noc = 0; noc < MAX_HANG_NOCS; noc++) {
        if (telling->core->nocs[noc].is_busy) {
            bytes_printf(telling->out, "NoC %u has not taken that core's last command, and holds up the next.\n", noc);
        }
    }
}

static void tell_other_wait(const struct telling *telling) {
    if (telling->risc->state == RISC_WAITING) {
        tell_wait(telling);
        tell(telling, ".\n");
    }
}

void cause_append(struct telling telling) {
    static void (*const tellers[CAUSE_NOTHING_HERE + 1])(const struct telling *) = {
        [CAUSE_OVERWRITTEN] = tell_overwritten,
        [CAUSE_HALT] = tell_halt,
        [CAUSE_HEADER_POOL] = tell_header_pool,
        [CAUSE_TOO_LARGE] = tell_too_large,
        [CAUSE_MISCOUNT] = tell_miscount,
        [CAUSE_NO_SUPPLIER] = tell_no_supplier,
        [CAUSE_RESPONSES] = tell_responses,
        [CAUSE_ROUTER_ENDED] = tell_router_ended,
        [CAUSE_NO_CONNECTION] = tell_no_connection,
        [CAUSE_OVERSHOOT] = tell_overshoot,
        [CAUSE_CYCLE] = tell_cycle,
        [CAUSE_COPROCESSOR] = tell_coprocessor,
        [CAUSE_LONE_MUX] = tell_lone_mux,
        [CAUSE_RUNNING] = tell_running,
        [CAUSE_NOT_READY] = tell_not_ready,
        [CAUSE_LINK] = tell_link,
        [CAUSE_SIGNAL] = tell_signal,
        [CAUSE_OPEN_BUFFER] = tell_open_buffer,
        [CAUSE_OTHER_WAIT] = tell_other_wait,
    };
    /* The cause's own first core, since its like may differ in what the cause has not compared. */
    telling.core = telling.cause->group->cores.items[0];
    telling.risc = cause_risc(telling.snapshot, telling.cause);
    if (tellers[telling.cause->kind] != NULL) {
        tellers[telling.cause->kind](&telling);
    }
}
