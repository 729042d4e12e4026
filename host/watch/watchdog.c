#include "host/watch/watchdog.h"

#include "host/device/device.h"
#include "util/clock.h"

#define SAMPLES_PER_LIMIT 16u
#define SHORTEST_PERIOD_NS (5 * NS_PER_MS)
#define LONGEST_PERIOD_NS NS_PER_SECOND
#define PERIOD_PER_SAMPLE 50u /* so that sampling takes 2% of the time, unless that would delay a report */

/* While glances show motion, they stand in for samples. Dispatch kernels move in a hang too, so only for a while. */
#define GLANCES_PER_LIMIT 256u
#define FEWEST_SAMPLES_PER_LIMIT 8u
#define LONGEST_GLANCING_NS (4 * NS_PER_SECOND)

/* A simulator runs only while the command drives it. A few clocks, given in passing, are no chance to move. */
#define FEWEST_STILL_CYCLES 8192u

/* A device that has no clock is taken to run. */
static uint64_t read_cycle(const struct watchdog *watchdog, struct dprint_core core) {
    const struct dprint_device *device = watchdog->reader.device;
    struct dprint_error ignored;
    uint64_t cycle = watchdog->cycle;
    if (device->ops.read_clock == NULL) {
        return cycle + FEWEST_STILL_CYCLES;
    }
    return device->ops.read_clock(device->context, core, &cycle, &ignored) ? cycle : watchdog->cycle;
}

static void note_motion(struct watchdog *watchdog) {
    if (watchdog->is_hang) {
        server_report_motion(watchdog->reader.server);
    }
    watchdog->still_ns = watchdog->still_cycles = 0;
    watchdog->is_reported = watchdog->is_hang = false;
}

/* Time counts only while the chip's clock runs, and time in which we were stopped ourselves counts little. */
static void account(struct watchdog *watchdog, const struct snapshot *snapshot, uint64_t now_ns) {
    const struct hang_core *core = snapshot_first_unfinished(snapshot);
    uint64_t cycle = core != NULL ? read_cycle(watchdog, core->core) : 0;
    if (core == NULL || snapshot->motion != watchdog->motion) {
        note_motion(watchdog);
    } else if (cycle > watchdog->cycle) {
        uint64_t planned_ns = watchdog->due_ns - watchdog->sampled_ns;
        watchdog->still_ns += min_u64(now_ns - watchdog->sampled_ns, planned_ns + LONGEST_PERIOD_NS);
        watchdog->still_cycles += cycle - watchdog->cycle;
    }
    watchdog->motion = snapshot->motion;
    watchdog->cycle = cycle;
}

/* Samples are closer at first, so that the report of a short run can say for how long it has stood still. */
static void plan_next_sample(struct watchdog *watchdog, uint64_t start_ns) {
    uint64_t cost_ns = monotonic_ns() - start_ns;
    uint64_t horizon_ns = min_u64(watchdog->after_ns, start_ns - watchdog->started_ns);
    uint64_t period_ns = min_u64(SHORTEST_PERIOD_NS + horizon_ns / SAMPLES_PER_LIMIT, LONGEST_PERIOD_NS);
    period_ns = max_u64(period_ns, cost_ns * PERIOD_PER_SAMPLE);
    if (watchdog->still_ns < watchdog->after_ns) {
        period_ns = min_u64(period_ns, max_u64(watchdog->after_ns - watchdog->still_ns, 2 * cost_ns));
    }
    watchdog->sampled_ns = start_ns;
    watchdog->due_ns = start_ns + period_ns;
}

static bool take_sample(struct watchdog *watchdog, struct snapshot *snapshot) {
    uint64_t start_ns = monotonic_ns();
    bool is_whole = hang_reader_take(&watchdog->reader, snapshot);
    if (watchdog->started_ns == 0) {
        watchdog->started_ns = start_ns;
    }
    if (is_whole) {
        account(watchdog, snapshot, start_ns);
    }
    plan_next_sample(watchdog, start_ns);
    return is_whole;
}

static bool glance_shows_motion(struct watchdog *watchdog) {
    const uint64_t start_ns = monotonic_ns();
    const uint64_t next_sample_ns =
        watchdog->sampled_ns + min_u64(watchdog->after_ns / FEWEST_SAMPLES_PER_LIMIT, LONGEST_GLANCING_NS);
    if (start_ns >= next_sample_ns || watchdog->still_ns != 0 || watchdog->is_reported) {
        return false;
    }
    const uint64_t before = watchdog->glance;
    watchdog->glance = hang_reader_glance(&watchdog->reader);
    if (watchdog->glance == before) {
        return false;
    }
    const uint64_t cost_ns = monotonic_ns() - start_ns;
    const uint64_t period_ns = max_u64(watchdog->after_ns / GLANCES_PER_LIMIT, cost_ns * PERIOD_PER_SAMPLE);
    watchdog->due_ns = min_u64(start_ns + period_ns, next_sample_ns);
    return true;
}

static uint64_t proven_still_ns(const struct watchdog *watchdog) {
    return watchdog->still_cycles >= FEWEST_STILL_CYCLES ? watchdog->still_ns : 0;
}

static void give_report(struct watchdog *watchdog, struct snapshot *snapshot, enum hang_reason reason) {
    /* After these two the run may yet go on and succeed. */
    const bool is_warning = reason == HANG_NO_PROGRESS || reason == HANG_DUMP;
    server_flush(watchdog->reader.server); /* what the kernels have printed comes before the report */
    hang_reader_complete(&watchdog->reader, snapshot);
    VECTOR_PUSH(&snapshot->ranks, (struct hang_rank){.reason = reason, .still_ns = proven_still_ns(watchdog)});
    server_report_hang(watchdog->reader.server, snapshot, is_warning ? DPRINT_WARNING : DPRINT_RUN_FAILED);
    watchdog->is_reported = true;
}

static bool report_failure(struct watchdog *watchdog, struct snapshot *snapshot) {
    if (watchdog->has_reported_failure || snapshot_first_failure(snapshot) == NULL) {
        return false;
    }
    give_report(watchdog, snapshot, HANG_ASSERTION);
    watchdog->has_reported_failure = true;
    return true;
}

enum watchdog_finding watchdog_step(struct watchdog *watchdog) {
    bool is_due = monotonic_ns() >= watchdog->due_ns;
    bool has_halt = server_has_halt(watchdog->reader.server);
    bool halt_is_new = has_halt && !watchdog->has_seen_halt;
    watchdog->has_seen_halt = has_halt;
    if (watchdog->has_reported_failure || !(halt_is_new || (is_due && (watchdog->after_ns != 0 || has_halt)))) {
        return FOUND_NOTHING;
    }
    if (!has_halt && glance_shows_motion(watchdog)) {
        return FOUND_NOTHING;
    }
    SCOPED(snapshot) snapshot = {0};
    enum watchdog_finding finding = FOUND_NOTHING;
    bool is_whole = take_sample(watchdog, &snapshot);
    if (report_failure(watchdog, &snapshot)) {
        finding = FOUND_ASSERTION;
    } else if (is_whole && !watchdog->is_hang && watchdog->after_ns != 0 &&
               proven_still_ns(watchdog) >= watchdog->after_ns) {
        if (!watchdog->is_reported) {
            give_report(watchdog, &snapshot, HANG_NO_PROGRESS);
        }
        watchdog->is_hang = true;
        finding = FOUND_HANG;
    }
    return finding;
}

bool watchdog_report(struct watchdog *watchdog, enum hang_reason reason) {
    SCOPED(snapshot) snapshot = {0};
    take_sample(watchdog, &snapshot);
    bool is_outstanding = snapshot_first_unfinished(&snapshot) != NULL;
    report_failure(watchdog, &snapshot);
    bool is_explained = watchdog->is_reported || watchdog->has_reported_failure;
    if (is_outstanding && !is_explained) {
        give_report(watchdog, &snapshot, reason);
    }
    return is_outstanding;
}

bool watchdog_finds_known_kernel(struct watchdog *watchdog) {
    SCOPED(snapshot) snapshot = {0};
    bool is_found = false;
    take_sample(watchdog, &snapshot);
    VECTOR_FOR(risc, &snapshot.riscs) {
        is_found |= risc->kernel != NULL && (risc->kernel->lists_uses || risc->kernel->under_metal);
    }
    return is_found;
}

void watchdog_forget(struct watchdog *watchdog) {
    watchdog->is_hang = false;
}

void watchdog_free(struct watchdog *watchdog) {
    hang_reader_free(&watchdog->reader);
}
