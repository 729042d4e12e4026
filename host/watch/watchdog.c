#include "host/watch/watchdog.h"

#include "host/watch/assertion.h"
#include "host/watch/overwritten.h"
#include "host/watch/program_counter.h"
#include "util/clock.h"

#define SAMPLES_PER_LIMIT 16u
#define SHORTEST_PERIOD_NS (5 * NS_PER_MS)
#define LONGEST_PERIOD_NS NS_PER_SECOND
#define PERIOD_PER_SAMPLE 50u /* so that sampling takes 2% of the time, unless that would delay a report by much */
#define FEWEST_SAMPLES_PER_LIMIT 4u

/* ---- Samples. ---- */

/* They are closer at first, so that the report of a short run can say for how long it has stood still. */
static void plan_next_sample(struct watchdog *watchdog, uint64_t start_ns) {
    const uint64_t cost_ns = monotonic_ns() - start_ns;
    const uint64_t horizon_ns = min_u64(watchdog->after_ns, start_ns - watchdog->started_ns);
    const uint64_t usual_ns = min_u64(SHORTEST_PERIOD_NS + horizon_ns / SAMPLES_PER_LIMIT, LONGEST_PERIOD_NS);
    const uint64_t frugal_ns = min_u64(cost_ns * PERIOD_PER_SAMPLE, watchdog->after_ns / FEWEST_SAMPLES_PER_LIMIT);
    watchdog->sampled_ns = start_ns;
    watchdog->due_ns = start_ns + max_u64(max_u64(usual_ns, frugal_ns), 2 * cost_ns);
}

/* Time in which we were stopped ourselves counts little. */
static void account(struct watchdog *watchdog, uint64_t now_ns) {
    const uint64_t planned_ns = watchdog->due_ns - watchdog->sampled_ns;
    const uint64_t elapsed_ns = min_u64(now_ns - watchdog->sampled_ns, planned_ns + LONGEST_PERIOD_NS);
    for (uint32_t index = 0; index < watchdog->motion.chips.count; index++) {
        struct chip_sample *sample = &watchdog->motion.chips.items[index];
        struct standstill *chip = VECTOR_SLOT(&watchdog->chips, index);
        if (sample->is_readable && watchdog->command.state != NULL) {
            sample->command = watchdog->command.state(watchdog->command.context, index);
        }
        if (chip != NULL && !sample->is_passed_over) {
            standstill_add(chip, sample, now_ns, elapsed_ns);
        }
    }
}

/* `snapshot` stays empty if the print blocks show that it is not needed, unless it `is_wanted`. */
static void take_sample(struct watchdog *watchdog, struct snapshot *snapshot, bool is_wanted) {
    const uint64_t start_ns = monotonic_ns();
    if (watchdog->started_ns == 0) {
        watchdog->started_ns = start_ns;
    }
    /* tt-metal may poll a remote chip all through a hang, so every other look waits for its turn. */
    server_set_patient(watchdog->reader.server, is_wanted || motion_has_passed_over(&watchdog->motion));
    is_wanted |= motion_glance(&watchdog->motion, &watchdog->reader);
    server_set_patient(watchdog->reader.server, is_wanted);
    if (!is_wanted || hang_reader_take(&watchdog->reader, snapshot)) {
        overwritten_add_cores(snapshot, &watchdog->motion, &watchdog->reader, &watchdog->command);
        motion_add_snapshot(&watchdog->motion, &watchdog->reader, snapshot);
        account(watchdog, start_ns);
    }
    server_set_patient(watchdog->reader.server, false);
    if (watchdog->motion.leaving.count == 0) { /* or the other chips' turn would be put off each time */
        plan_next_sample(watchdog, start_ns);
    }
}

/* ---- Reports. ---- */

static void give_report(struct watchdog *watchdog, struct snapshot *snapshot, enum hang_reason reason, uint64_t ns) {
    if (reason != HANG_ASSERTION && server_device_has_stopped(watchdog->reader.server)) {
        reason = HANG_SIMULATOR_STOPPED;
    }
    /* After these the run may yet go on and succeed. */
    const bool is_warning = reason == HANG_NO_PROGRESS || reason == HANG_POLLING || reason == HANG_OVERDUE ||
                            reason == HANG_LONG_OP || reason == HANG_DUMP;
    server_set_patient(watchdog->reader.server, true);
    server_flush(watchdog->reader.server); /* what the kernels have printed comes before the report */
    program_counters_add(snapshot, watchdog->reader.device, reason != HANG_DUMP);
    hang_reader_complete(&watchdog->reader, snapshot);
    assertion_add_conditions(snapshot);
    VECTOR_PUSH(&snapshot->ranks, (struct hang_rank){.reason = reason, .still_ns = ns});
    server_report_hang(watchdog->reader.server, snapshot, is_warning ? DPRINT_WARNING : DPRINT_RUN_FAILED);
    server_set_patient(watchdog->reader.server, false);
}

static bool report_failure(struct watchdog *watchdog, struct snapshot *snapshot) {
    if (watchdog->has_reported_failure || snapshot_first_failure(snapshot) == NULL) {
        return false;
    }
    give_report(watchdog, snapshot, HANG_ASSERTION, 0);
    watchdog->has_reported_failure = true;
    return true;
}

/* The waits of a chip that is at work are passing ones, and so are those of a core that polls. */
static void mark_what_moves(struct watchdog *watchdog, struct snapshot *snapshot, uint32_t suspect) {
    for (uint32_t index = 0; index < watchdog->chips.count; index++) {
        const struct standstill *chip = &watchdog->chips.items[index];
        if (index != suspect && standstill_is_at_work(chip, watchdog->after_ns, watchdog->sampled_ns)) {
            VECTOR_FOR(core, &snapshot->cores) {
                core->is_moving |= core->core.chip == index;
            }
        } else if (chip->no_progress.ns != 0) {
            motion_mark_polling(&watchdog->motion, snapshot, index);
        }
    }
}

/* An op that is overdue may have been moving all along, so only its end counts. */
static bool has_moved_since(const struct standstill *chip, enum suspicion suspicion, uint64_t since_ns) {
    return (suspicion == SUSPECT_OVERDUE ? chip->launched_ns : chip->progressed_ns) > since_ns;
}

static void forget_report_if_moved(struct watchdog *watchdog) {
    const struct reported *reported = &watchdog->reported;
    if (reported->suspicion == SUSPECT_NOTHING) {
        return;
    }
    const struct standstill *chip = &watchdog->chips.items[reported->chip];
    const bool is_released = !chip->latest.has_work && chip->awaited.ns == 0;
    if (is_released || has_moved_since(chip, reported->suspicion, reported->at_ns)) {
        if (!reported->was_asked_for) {
            server_report_motion(watchdog->reader.server);
        }
        watchdog->reported = (struct reported){0};
    }
}

static enum hang_reason reason_of(struct judgement judgement) {
    if (judgement.suspicion == SUSPECT_OVERDUE) {
        return judgement.sign == SIGN_MOVES_DATA ? HANG_LONG_OP : HANG_OVERDUE;
    }
    return judgement.sign == SIGN_POLLS ? HANG_POLLING : HANG_NO_PROGRESS;
}

static void report_suspect(struct watchdog *watchdog, struct snapshot *snapshot, uint32_t suspect,
                           struct judgement judgement) {
    server_set_patient(watchdog->reader.server, true);
    if (snapshot->cores.count == 0 || motion_has_passed_over(&watchdog->motion)) {
        snapshot_free(snapshot);
        hang_reader_take(&watchdog->reader, snapshot);
    }
    mark_what_moves(watchdog, snapshot, suspect);
    give_report(watchdog, snapshot, reason_of(judgement), judgement.ns);
}

/* A report covers all chips that stood still at its time. A suspicion that only grows stronger gets no second one. */
static enum watchdog_result act_on_suspicion(struct watchdog *watchdog, struct snapshot *snapshot) {
    const struct reported earlier = watchdog->reported;
    struct judgement worst = {0};
    uint32_t suspect = 0;
    bool is_covered = false;
    for (uint32_t index = 0; watchdog->after_ns != 0 && index < watchdog->chips.count; index++) {
        const struct judgement judgement = standstill_judge(watchdog->chips.items, watchdog->chips.count, index,
                                                            watchdog->after_ns, watchdog->sampled_ns);
        const bool is_old = earlier.suspicion != SUSPECT_NOTHING &&
                            !has_moved_since(&watchdog->chips.items[index], judgement.suspicion, earlier.at_ns);
        if (judgement.suspicion > worst.suspicion && (!is_old || judgement.suspicion > earlier.suspicion)) {
            worst = judgement;
            suspect = index;
            is_covered = is_old && earlier.suspicion >= SUSPECT_LIKELY;
        }
    }
    if (worst.suspicion == SUSPECT_NOTHING) {
        return WATCHDOG_NOTHING;
    }
    if (!is_covered) {
        report_suspect(watchdog, snapshot, suspect, worst);
    }
    watchdog->reported = (struct reported){worst.suspicion, suspect, watchdog->sampled_ns, false};
    return worst.suspicion == SUSPECT_HANG ? WATCHDOG_HANG : is_covered ? WATCHDOG_NOTHING : WATCHDOG_SUSPECT;
}

enum watchdog_result watchdog_step(struct watchdog *watchdog) {
    const bool is_due = monotonic_ns() >= watchdog->due_ns;
    const bool has_halt = server_has_halt(watchdog->reader.server);
    const bool halt_is_new = has_halt && !watchdog->has_seen_halt;
    watchdog->has_seen_halt = has_halt;
    if (watchdog->has_reported_failure || !(halt_is_new || (is_due && (watchdog->after_ns != 0 || has_halt)))) {
        return WATCHDOG_NOTHING;
    }
    SCOPED(snapshot) snapshot = {0};
    take_sample(watchdog, &snapshot, has_halt);
    forget_report_if_moved(watchdog);
    return report_failure(watchdog, &snapshot) ? WATCHDOG_ASSERTION : act_on_suspicion(watchdog, &snapshot);
}

/* The chip that has stood still for longest, of those with work. */
static bool find_stillest(const struct watchdog *watchdog, uint32_t *stillest) {
    const struct standstill *best = NULL;
    VECTOR_FOR(chip, &watchdog->chips) {
        const uint32_t index = (uint32_t)(chip - watchdog->chips.items);
        if (chip->latest.has_work && !watchdog->motion.chips.items[index].is_passed_over &&
            (best == NULL || standstill_proven_ns(chip) > standstill_proven_ns(best))) {
            best = chip;
            *stillest = index;
        }
    }
    return best != NULL;
}

bool watchdog_report(struct watchdog *watchdog, enum hang_reason reason) {
    SCOPED(snapshot) snapshot = {0};
    uint32_t suspect = 0;
    server_flush(watchdog->reader.server); /* a core that rested may have woken since the last sweep */
    take_sample(watchdog, &snapshot, true);
    forget_report_if_moved(watchdog);
    report_failure(watchdog, &snapshot);
    const bool is_outstanding = snapshot_first_unfinished(&snapshot) != NULL;
    const bool is_reported = watchdog->reported.suspicion >= SUSPECT_LIKELY &&
                             !watchdog->motion.chips.items[watchdog->reported.chip].is_passed_over;
    if (!is_outstanding || is_reported || watchdog->has_reported_failure) {
        return is_outstanding;
    }
    const bool is_sampled = find_stillest(watchdog, &suspect);
    const uint64_t still_ns = is_sampled ? standstill_proven_ns(&watchdog->chips.items[suspect]) : 0;
    if (still_ns != 0) {
        mark_what_moves(watchdog, &snapshot, suspect);
    }
    give_report(watchdog, &snapshot, reason, still_ns);
    if (is_sampled) {
        watchdog->reported = (struct reported){SUSPECT_LIKELY, suspect, watchdog->sampled_ns, true};
    }
    return true;
}

bool watchdog_finds_known_kernel(struct watchdog *watchdog) {
    SCOPED(snapshot) snapshot = {0};
    bool is_found = false;
    take_sample(watchdog, &snapshot, true);
    VECTOR_FOR(risc, &snapshot.riscs) {
        is_found |= risc->kernel != NULL && (risc->kernel->lists_uses || risc->kernel->under_metal);
    }
    return is_found;
}

bool watchdog_sees_fault(const struct watchdog *watchdog) {
    return watchdog->has_reported_failure || watchdog->reported.suspicion == SUSPECT_HANG;
}

void watchdog_begin_leaving(struct watchdog *watchdog, struct chip_range chips) {
    watchdog->motion.leaving = chips;
}

void watchdog_end_leaving(struct watchdog *watchdog) {
    const struct chip_range chips = watchdog->motion.leaving;
    if (chip_range_has(chips, watchdog->reported.chip)) {
        watchdog->reported = (struct reported){0};
    }
    for (uint32_t index = chips.first; index < watchdog->chips.count && chip_range_has(chips, index); index++) {
        watchdog->chips.items[index] = (struct standstill){0};
    }
    motion_forget_leaving(&watchdog->motion);
}

void watchdog_free(struct watchdog *watchdog) {
    hang_reader_free(&watchdog->reader);
    motion_free(&watchdog->motion);
    VECTOR_FREE(&watchdog->chips);
}
