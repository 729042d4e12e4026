#include "decoder/hang/signal_text.h"

#include "decoder/hang/chip_text.h"
#include "decoder/hang/signals.h"
#include "util/error.h"
#include "util/utf8.h"

#define MAX_NAMED_SIGNALLERS 3u

static bool are_alike(const struct hang_risc *a, const struct hang_risc *b) {
    return a->index == b->index && a->state == b->state && riscs_share_kernel(a, b) &&
           places_equal(&a->place, &b->place);
}

/* Moves the RISCs that are like the first one from `riscs` to the cores of `group`, and returns that one. */
static const struct hang_risc *take_alike(const struct snapshot *snapshot, risc_vector *riscs, struct group *group) {
    const struct hang_risc *first = riscs->items[0];
    size_t kept = 0;
    VECTOR_FOR(risc, riscs) {
        if (are_alike(*risc, first)) {
            VECTOR_PUSH(&group->cores, risc_core(snapshot, *risc));
        } else {
            riscs->items[kept++] = *risc;
        }
    }
    riscs->count = kept;
    group_sort(group);
    return first;
}

static void tell_state(const struct telling *telling, const struct hang_risc *risc) {
    if (risc->state != RISC_WAITING || risc->place.line_count == 0) {
        risc_append_brief(telling->out, risc);
    } else if (are_alike(risc, telling->risc)) {
        tell(telling, "waits at the same line");
    } else {
        bytes_printf(telling->out, "waits at line %u for ", risc->place.lines[risc->place.main_line].line);
        risc_append_subject(telling->out, risc);
    }
}

/* As in "NC of core 1,0 (sender.cpp:20), which has finished". It empties `riscs`. */
static void tell_candidates(const struct telling *telling, risc_vector *riscs, enum dprint_wait_kind kind) {
    const struct hang_risc *before = NULL;
    for (uint32_t named = 0; riscs->count != 0; named++) {
        SCOPED(group) group = {0};
        if (named == MAX_NAMED_SIGNALLERS) {
            tell(telling, "; or others");
            return;
        }
        const struct hang_risc *risc = take_alike(telling->snapshot, riscs, &group);
        struct use_choice choice = {kind, DPRINT_WAIT_VARIES, telling->risc->place.subject};
        if (kind == DPRINT_USE_SIGNAL && !risc->kernel->signals) {
            choice.kind = DPRINT_USE_LOCAL_SIGNAL;
        }
        tell(telling, named == 0 ? "" : "; or ");
        if (before != NULL && riscs_share_kernel(before, risc)) {
            tell(telling, "the same");
        } else if (!risc_append_uses(telling->out, risc, choice)) {
            risc_append_kernel(telling->out, risc);
        }
        bytes_printf(telling->out, " on %s of ", risc->name);
        if (group.cores.count != 0) {
            group_append_cores(telling->out, &group, kind == DPRINT_USE_SIGNAL ? NAME_CORE : telling->naming);
        }
        tell(telling, group.cores.count > 1 ? ", where it " : ", which ");
        tell_state(telling, risc);
        before = risc;
    }
}

/* Of many senders, the one that the waiter has itself signalled last is the one to look at. */
static void tell_near(const struct telling *telling, struct signallers *signallers) {
    const struct hang_risc *partner = signallers->have_sent || signallers->near.count < 2
                                          ? NULL
                                          : find_partner(telling->snapshot, telling->risc, &signallers->near);
    if (partner != NULL) {
        signallers->near.items[0] = partner;
        signallers->near.count = 1;
        tell(telling, "Its own latest signal went to a core that can signal back: ");
    } else {
        tell(telling, signallers->have_sent   ? "Its signals come from "
                      : signallers->by_fabric ? "On its own chip, it may also come from "
                                              : "The signal can come from ");
    }
    const size_t senders = signallers->near.count + 1;
    tell_candidates(telling, &signallers->near, DPRINT_USE_SIGNAL);
    tell(telling, ".\n");
    if (signallers->sends_itself && partner == NULL) {
        bytes_printf(telling->out, "The waiting core has signalled it too, which makes %zu senders.\n", senders);
    }
}

/* Whether the op's signals over the fabric are named like the waits for them, so that a name says something. */
static bool names_are_alike(const struct telling *telling) {
    VECTOR_FOR(risc, &telling->snapshot->riscs) {
        if (risc->kernel != NULL && cores_share_op(risc_core(telling->snapshot, risc), telling->core) &&
            kernel_has_named_use(risc->kernel, DPRINT_USE_FABRIC_SIGNAL, telling->risc->place.subject)) {
            return true;
        }
    }
    return false;
}

/* If each of their signals over the fabric has a name, and none has the sought one: one of those names. */
static const char *find_other_name(const risc_vector *riscs, const char *sought) {
    const char *other = NULL;
    VECTOR_FOR(risc, riscs) {
        VECTOR_FOR(use, &(*risc)->kernel->uses) {
            if (use->kind != DPRINT_USE_FABRIC_SIGNAL) {
                continue;
            }
            if (sought == NULL || use->subject == NULL || names_agree(use->subject, sought)) {
                return NULL;
            }
            other = use->subject;
        }
    }
    return other;
}

static void tell_sources(const struct telling *telling, struct signallers *signallers) {
    if (signallers->by_fabric && signallers->far.count == 0) {
        const struct hang_risc *risc = signallers->model;
        tell(telling, "This op signals over the fabric (");
        if (!risc_append_uses(
                telling->out, risc,
                (struct use_choice){DPRINT_USE_FABRIC_SIGNAL, DPRINT_WAIT_VARIES, telling->risc->place.subject})) {
            risc_append_kernel(telling->out, risc);
        }
        tell(telling, "), so the signal can come from another chip.\n");
    } else if (signallers->by_fabric) {
        const char *other_name = find_other_name(&signallers->far, telling->risc->place.subject);
        tell(telling, "Over the fabric, the signal can come from ");
        tell_candidates(telling, &signallers->far, DPRINT_USE_FABRIC_SIGNAL);
        tell(telling, ".\n");
        if (other_name != NULL && names_are_alike(telling)) {
            tell(telling, "As they were compiled, those kernels signal ");
            utf8_append_printable(telling->out, other_name);
            tell(telling, ", and nothing that is called ");
            utf8_append_printable(telling->out, telling->risc->place.subject);
            tell(telling, ".\n");
        }
    }
    if (signallers->near.count != 0) {
        tell_near(telling, signallers);
    } else if (!signallers->by_fabric && !signallers->are_unknown) {
        tell(telling, "No other kernel of this op signals it through tt-metal's calls.\n");
    }
    if (signallers->are_unknown) {
        tell(telling, "Some kernels' signals are not seen, so it is not known who else signals it.\n");
    }
}

static void tell_resets(const struct telling *telling) {
    const struct hang_risc *risc = telling->risc;
    if (risc->kernel != NULL && kernel_may_reset(risc->kernel, risc->place.subject)) {
        bytes_printf(telling->out, "%s itself resets %s at ", risc->name,
                     risc->place.subject != NULL ? "it" : "a semaphore");
        risc_append_uses(telling->out, risc,
                         (struct use_choice){DPRINT_USE_LOCAL_SIGNAL, DPRINT_WAIT_VARIES, risc->place.subject});
        tell(telling, ". A signal that comes before a reset is lost.\n");
    }
}

/* The same address of the same core, on the chips that are not in the group. */
static void tell_peer_values(const struct telling *telling) {
    SCOPED(chip_set) chips = {0};
    struct value_range values = {INT64_MAX, INT64_MIN};
    VECTOR_FOR(word, &telling->snapshot->words) {
        const struct hang_chip *chip = &telling->snapshot->chips.items[word->chip];
        bool is_of_peer = word->address == telling->risc->wait.key && word->x == telling->core->core.x &&
                          word->y == telling->core->core.y && chip_is_peer(telling->snapshot, chip, telling->core);
        for (size_t i = 0; is_of_peer && i < telling->group->cores.count; i++) {
            is_of_peer = !core_is_on(telling->group->cores.items[i], chip);
        }
        if (is_of_peer) {
            chip_set_add(&chips, chip->rank, chip->chip);
            values.least = word->value < values.least ? word->value : values.least;
            values.most = word->value > values.most ? word->value : values.most;
        }
    }
    if (chips.chips.count != 0) {
        bytes_printf(telling->out, "On core %u,%u of ", telling->core->core.x, telling->core->core.y);
        chip_set_append(telling->out, &chips, telling->naming == NAME_RANK ? NAME_RANK : NAME_CHIP);
        tell(telling, ", that semaphore is ");
        value_range_append(telling->out, values);
        tell(telling, ".\n");
    }
}

static void tell_lag(const struct telling *telling) {
    SCOPED(laggards) laggards = {0};
    laggards_find(telling->snapshot, telling->core, &laggards);
    if (laggards.group.cores.count == 0) {
        return;
    }
    const size_t start = telling->out->size;
    const bool is_one = laggards.group.cores.count == 1;
    group_append_cores(telling->out, &laggards.group, telling->naming);
    capitalize(telling->out, start);
    bytes_printf(telling->out, " %s moved at least ", is_one ? "is behind: it has" : "are behind: they have");
    append_count(telling->out, (struct value_range){laggards.lead, laggards.lead}, "page");
    bytes_printf(telling->out, " fewer than the other %zu core%s.\n", laggards.others, plural(laggards.others));
}

static void tell_silent_core(const struct telling *telling, const struct hang_core *silent) {
    const size_t start = telling->out->size;
    core_append_name(telling->out, silent, telling->naming);
    capitalize(telling->out, start);
    tell(telling, " has sent fewer signals than the other cores that run its kernel, and ");
    core_append_name(telling->out, telling->core, telling->naming);
    tell(telling, " lacks ");
    const int64_t shortfall = wait_shortfall(&telling->risc->wait);
    append_count(telling->out, (struct value_range){shortfall, shortfall}, "signal");
    tell(telling, ".\n");
}

static void tell_stray(const struct telling *telling, const struct hang_word *stray) {
    struct hang_core core = {.rank = telling->core->rank,
                             .core = {telling->core->core.chip, DPRINT_TENSIX, stray->x, stray->y}};
    tell(telling, "On ");
    core_append_name(telling->out, &core, telling->naming);
    bytes_printf(telling->out,
                 ", where nobody waits for it, that semaphore holds the %u that %s missing. A signal may "
                 "have gone to the wrong core.\n",
                 stray->value, stray->value == 1 ? "is" : "are");
}

static bool all_wait_alike(const struct telling *telling, const risc_vector *riscs) {
    VECTOR_FOR(risc, riscs) {
        if (!are_alike(*risc, telling->risc)) {
            return false;
        }
    }
    return true;
}

/* What has been read of the signals that a RISC lacks. */
struct evidence {
    struct signallers signallers;
    bool lacks_chips; /* some have not run the op, which explains more than all the rest */
    const struct hang_word *stray;
    const struct hang_core *silent;
};

static void evidence_free(struct evidence *evidence) {
    signallers_free(&evidence->signallers);
}

/* The sentence before the wait's own, which names a culprit elsewhere. */
static void tell_culprit(const struct telling *telling, const struct evidence *evidence) {
    if (evidence->lacks_chips || evidence->stray != NULL) {
        return;
    }
    if (evidence->silent != NULL) {
        tell_silent_core(telling, evidence->silent);
    } else if (telling->cause->is_abandoned && evidence->signallers.by_fabric) {
        chips_append_finished(telling->out, telling->snapshot, telling->core, telling->naming);
    } else if (telling->cause->is_behind) {
        tell_lag(telling);
    }
}

/* Returns whether it has explained the wait. */
static bool tell_evidence(const struct telling *telling, const struct evidence *evidence) {
    const struct signallers *signallers = &evidence->signallers;
    if (evidence->stray != NULL) {
        tell_stray(telling, evidence->stray);
    } else if (evidence->lacks_chips || evidence->silent != NULL) {
        return true;
    } else if (signallers->have_sent && !signallers->sends_itself &&
               telling->risc->wait.present == (int64_t)signallers->near.count) {
        bytes_printf(telling->out, "Only %zu core%s signals there, and it has as many.\n", signallers->near.count,
                     signallers->near.count == 1 ? " sends its" : "s send their");
    } else if (!telling->cause->is_partial && !telling->cause->is_abandoned && signallers_are_seen(signallers) &&
               all_wait_alike(telling, &signallers->near) && all_wait_alike(telling, &signallers->far)) {
        tell(telling, "No signal has come, and all that could send one wait at that same line.\n");
    } else {
        return false;
    }
    return true;
}

void tell_signal(const struct telling *telling) {
    const struct snapshot *snapshot = telling->snapshot;
    SCOPED(evidence) evidence = {0};
    struct signallers *signallers = &evidence.signallers;
    signallers_find(snapshot, telling->risc, signallers);
    evidence.lacks_chips =
        signallers->by_fabric && chips_append_absent(telling->out, snapshot, telling->core, telling->naming);
    evidence.stray = evidence.lacks_chips ? NULL : find_stray_signal(snapshot, telling->risc);
    evidence.silent = find_silent_core(snapshot, telling->risc, signallers);
    tell_culprit(telling, &evidence);
    tell_wait(telling);
    tell(telling, ".\n");
    if (telling->is_brief) {
        return;
    }
    const bool is_explained = tell_evidence(telling, &evidence);
    const bool has_signallers = signallers->near.count != 0 || signallers->by_fabric;
    tell_sources(telling, signallers);
    if (signallers->by_fabric) {
        tell_peer_values(telling);
    }
    /* Nearly every kernel resets its semaphores, so that is worth saying only if the signal should have come. */
    if (!is_explained && has_signallers && (telling->cause->is_abandoned || telling->cause->is_behind)) {
        tell_resets(telling);
    }
}

void tell_overshoot(const struct telling *telling) {
    SCOPED(signallers) signallers = {0};
    tell_wait(telling);
    tell(telling, ". That is past the wanted value, and this wait ends only when they are equal.\n");
    if (telling->is_brief) {
        return;
    }
    if (telling->risc->wait.semaphore == NO_SEMAPHORE_ID) {
        tell(telling, "That semaphore is not the program's own, so it keeps its value from one launch to the next.\n");
    }
    signallers_find(telling->snapshot, telling->risc, &signallers);
    tell_sources(telling, &signallers);
}

void tell_responses(const struct telling *telling) {
    const struct hang_risc *risc = telling->risc;
    const struct hang_multicast *multicast = &risc->multicast;
    SCOPED(bytes) lines = {0};
    tell_wait(telling);
    tell(telling, ".\n");
    if (telling->is_brief || risc->wait.kind == DPRINT_WAIT_NOC_READS || risc->kernel == NULL ||
        !risc->kernel->multicasts) {
        return;
    }
    risc_append_uses(&lines, risc, (struct use_choice){DPRINT_USE_MULTICAST, DPRINT_WAIT_VARIES, NULL});
    bytes_printf(telling->out, "Its kernel multicasts%s%s. A count of receivers that is too %s has this effect.\n",
                 lines.size != 0 ? " at " : "", bytes_string(&lines), risc->wait.wanted > 0 ? "high" : "low");
    if (multicast->receivers != 0) {
        tell(telling, "A recent multicast of ");
        core_append_name(telling->out, telling->core, telling->naming);
        bytes_printf(telling->out, " went to cores %u,%u to %u,%u, for which the right count is %u.\n", multicast->left,
                     multicast->top, multicast->right, multicast->bottom, multicast->receivers);
    }
}
