#include "host/watch/standstill.h"

#include "util/clock.h"
#include "util/error.h"

/* A simulator runs only while the command drives it. A few clocks, given in passing, are no chance to move. */
#define FEWEST_STILL_CYCLES 8192u

/*
 * A RISC in no known wait may be in a long loop, and a simulator takes a minute for what a card does in 10 ms. So each
 * second also needs 250,000 clocks before a report, and 4 million before the report may end the command.
 */
#define NS_PER_CYCLE_TO_REPORT 4000u
#define NS_PER_CYCLE_TO_END 250u

#define PATIENCE 10u    /* times --hang-after, for what may well be healthy */
#define RECENT_SHARE 4u /* of --hang-after: a chip that made progress within it is at work */

#define LEAST_OVERDUE_NS (20 * NS_PER_SECOND) /* for an op that moves data, however short --hang-after is */

static void extend(struct duration *duration, bool is_unchanged, struct duration step) {
    *duration =
        is_unchanged ? (struct duration){duration->ns + step.ns, duration->cycles + step.cycles} : (struct duration){0};
}

void standstill_add(struct standstill *chip, const struct chip_sample *sample, uint64_t now_ns, uint64_t elapsed_ns) {
    const struct chip_sample *before = &chip->latest;
    const bool follows = before->is_readable && sample->is_readable;
    const bool has_run = follows && sample->cycle > before->cycle;
    const struct duration step = {has_run ? elapsed_ns : 0, has_run ? sample->cycle - before->cycle : 0};
    if (follows && sample->launches != before->launches) {
        chip->launched_ns = now_ns;
    }
    if (follows && sample->progress != before->progress) {
        chip->progressed_ns = now_ns;
    }
    extend(&chip->same_launches, follows && sample->launches == before->launches, step);
    extend(&chip->no_progress, follows && sample->progress == before->progress, step);
    extend(&chip->no_motion, follows && sample->motion == before->motion, step);
    extend(&chip->awaited,
           follows && sample->command.activity != COMMAND_WORKS && sample->command.answered == before->command.answered,
           step);
    chip->latest = *sample;
}

static struct duration shorter(struct duration a, struct duration b) {
    return (struct duration){min_u64(a.ns, b.ns), min_u64(a.cycles, b.cycles)};
}

static bool has_lasted(struct duration duration, uint64_t ns, uint64_t cycles) {
    return duration.ns >= ns && duration.cycles >= max_u64(cycles, FEWEST_STILL_CYCLES);
}

static bool outlasts_a_loop(struct duration duration, uint64_t ns) {
    return has_lasted(duration, ns, ns / NS_PER_CYCLE_TO_REPORT);
}

static bool is_within(uint64_t then_ns, uint64_t now_ns, uint64_t span_ns) {
    return then_ns != 0 && now_ns - then_ns < span_ns;
}

bool standstill_is_at_work(const struct standstill *chip, uint64_t after_ns, uint64_t now_ns) {
    return is_within(chip->progressed_ns, now_ns, after_ns / RECENT_SHARE);
}

uint64_t standstill_proven_ns(const struct standstill *chip) {
    return has_lasted(chip->no_motion, 0, 0) ? chip->no_motion.ns : 0;
}

/* What the other chips do. */
struct neighbours {
    bool have_work, are_at_work, may_signal;
};

static struct neighbours survey(const struct standstill *chips, size_t count, size_t index, uint64_t after_ns,
                                uint64_t now_ns) {
    struct neighbours neighbours = {0};
    for (const struct standstill *other = chips; other < chips + count; other++) {
        if (other == &chips[index]) {
            continue;
        }
        /* One that only goes on in the same op, with kernels that signal nobody, will end no wait. */
        const bool may_get_there = other->latest.signals || other->latest.op != chips[index].latest.op;
        neighbours.have_work |= other->latest.has_work || is_within(other->launched_ns, now_ns, after_ns);
        neighbours.are_at_work |= standstill_is_at_work(other, after_ns, now_ns);
        neighbours.may_signal |= is_within(other->launched_ns, now_ns, after_ns) ||
                                 (may_get_there && is_within(other->progressed_ns, now_ns, after_ns));
    }
    return neighbours;
}

static struct judgement judge_unknown_code(struct duration duration, uint64_t after_ns, enum sign sign) {
    const enum suspicion suspicion = has_lasted(duration, after_ns, after_ns / NS_PER_CYCLE_TO_END) ? SUSPECT_HANG
                                     : outlasts_a_loop(duration, after_ns)                          ? SUSPECT_LIKELY
                                                                                                    : SUSPECT_NOTHING;
    return (struct judgement){suspicion, sign, duration.ns};
}

/* For a wait that something out of our sight may yet end. */
static struct judgement with_patience(struct judgement judgement, uint64_t after_ns) {
    if (judgement.suspicion == SUSPECT_HANG && judgement.ns < PATIENCE * after_ns) {
        judgement.suspicion = SUSPECT_LIKELY;
    }
    return judgement;
}

static struct judgement overdue_if(bool is_overdue, enum sign sign, struct duration duration) {
    return (struct judgement){is_overdue ? SUSPECT_OVERDUE : SUSPECT_NOTHING, sign, duration.ns};
}

/* Of kernels for which the command has waited for long enough. */
static struct judgement judge_awaited(const struct standstill *chip, uint64_t after_ns) {
    const struct duration still = shorter(chip->no_motion, chip->awaited);
    const struct duration stalled = shorter(chip->no_progress, chip->awaited);
    const struct duration unfinished = shorter(chip->same_launches, chip->awaited);
    if (still.ns >= after_ns && !chip->latest.may_compute) {
        return (struct judgement){has_lasted(still, after_ns, 0) ? SUSPECT_HANG : SUSPECT_NOTHING, SIGN_STILL,
                                  still.ns};
    }
    if (still.ns >= after_ns) {
        return judge_unknown_code(still, after_ns, SIGN_STILL);
    }
    if (stalled.ns >= after_ns && chip->latest.polls) {
        return judge_unknown_code(stalled, after_ns, SIGN_POLLS);
    }
    const bool is_overdue = outlasts_a_loop(unfinished, max_u64(PATIENCE * after_ns, LEAST_OVERDUE_NS));
    return overdue_if(is_overdue, SIGN_MOVES_DATA, unfinished);
}

struct judgement standstill_judge(const struct standstill *chips, size_t count, size_t index, uint64_t after_ns,
                                  uint64_t now_ns) {
    const struct standstill *chip = &chips[index];
    const struct chip_sample *latest = &chip->latest;
    const struct neighbours neighbours = survey(chips, count, index, after_ns, now_ns);
    if (!latest->has_work) {
        /* The command may wait for dispatch or the fabric, but also for a healthy kernel that logs no launch. */
        const struct duration still = shorter(chip->no_motion, chip->awaited);
        return latest->command.activity == COMMAND_WAITS && !neighbours.have_work
                   ? with_patience(judge_unknown_code(still, after_ns, SIGN_STILL), after_ns)
                   : (struct judgement){0};
    }
    if (chip->awaited.ns < after_ns || (latest->awaits_signal && neighbours.may_signal)) {
        /* It may wait for the command or for another chip. Alone, it is then taken for a resident kernel. */
        return overdue_if(neighbours.are_at_work && outlasts_a_loop(chip->no_progress, after_ns), SIGN_STILL,
                          chip->no_progress);
    }
    const struct judgement judgement = judge_awaited(chip, after_ns);
    if (latest->command.activity == COMMAND_LISTENS && judgement.suspicion > SUSPECT_OVERDUE) {
        return (struct judgement){SUSPECT_OVERDUE, judgement.sign, judgement.ns};
    }
    /* Another host may still compile, or load its weights. */
    const bool may_await_rank = latest->command.has_other_ranks && latest->awaits_signal && latest->signals;
    return may_await_rank ? with_patience(judgement, after_ns) : judgement;
}
