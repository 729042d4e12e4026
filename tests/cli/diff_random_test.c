/* `diff` of captures whose tensors have random calls, inputs, roles and shapes, as no run would give them. */
#include <dprint/diff.h>
#include <math.h>
#include <stdlib.h>

#include "decoder/capture/writer.h"
#include "decoder/tensor/facts.h"
#include "decoder/tensor/measure.h"
#include "tests/support/shell.h"

#define TENSORS 24u
#define MOST_SIDE 4u

TestSuite(diff_random, .init = enter_test_folder);

/* Two captures of one seed are the same, but where `changes` alters a choice. */
struct dice {
    unsigned seed, changes;
};

static uint32_t roll(struct dice *dice, uint32_t sides) {
    const uint32_t number = (uint32_t)rand_r(&dice->seed);
    return (dice->changes != 0 && rand_r(&dice->changes) % 64 == 0 ? number + 1 : number) % sides;
}

static void put(struct capture_writer *writer, struct event event) {
    struct dprint_error error;
    cr_assert(capture_writer_put(writer, &event, &error), "%s", error.message);
}

static void put_shard(struct capture_writer *writer, struct dice *dice, struct dprint_recorded_tensor tensor) {
    static const uint32_t sides[] = {0, 1, 2, 2, 2, 2, 2, 2, 2, MOST_SIDE};
    struct dprint_error error;
    const struct shape shape = {2, {sides[roll(dice, COUNT_OF(sides))], 2}};
    float values[MOST_SIDE * 2] = {0};
    struct stored_tensor stored = {{.type = tensor_type_named("float32"), .shape = shape, .padded = shape},
                                   (const uint8_t *)values};
    cr_assert(storage_check(&stored.storage, &error), "%s", error.message);
    values[roll(dice, 2)] = (float[]){0, 1, 2, NAN, INFINITY}[roll(dice, 5)];
    tensor.figures = tensor_measure(&stored, (struct interlude){0}).figures;
    tensor.figures.checksum += roll(dice, 16) == 0 ? 1 : 0;
    tensor.has_elements = roll(dice, 8) != 0;
    if (tensor.has_elements) {
        put(writer, (struct event){.type = EVENT_TENSOR_BYTES, .data = values, .size = stored.storage.byte_count});
    }
    SCOPED(bytes) facts = {0};
    tensor_encode(&facts, &tensor, &stored.storage);
    put(writer, (struct event){.type = EVENT_TENSOR, .process = 1, .data = facts.data, .size = facts.size});
}

static void write_capture(const char *path, struct dice dice) {
    struct dprint_error error;
    struct capture_writer *writer = capture_writer_open(path, &error);
    cr_assert_not_null(writer, "%s", error.message);
    for (uint32_t i = 1; i <= TENSORS; i++) {
        struct dprint_recorded_tensor tensor = {.number = i, .call_number = i / 2, .first_op = i, .shard_count = 2};
        tensor.call = roll(&dice, 2) == 0 ? "ttnn.add" : "ttnn.\033neg";
        tensor.role = roll(&dice, 3) == 0 ? roll(&dice, DPRINT_TENSOR_UNINITIALIZED + 1) : DPRINT_TENSOR_RESULT;
        tensor.op_count = roll(&dice, 2);
        tensor.leaves_parts_unwritten = roll(&dice, 8) == 0;
        tensor.previous = roll(&dice, i);
        tensor.input_count = roll(&dice, 3);
        tensor.inputs[0] = roll(&dice, i + 2);
        tensor.inputs[1] = roll(&dice, i + 2);
        for (uint32_t shards = 1 + roll(&dice, 2); tensor.shard < shards; tensor.chip = ++tensor.shard) {
            put_shard(writer, &dice, tensor);
        }
    }
    put(writer, (struct event){.type = EVENT_END});
    cr_assert(capture_writer_flush(writer, &error), "%s", error.message);
    capture_writer_close(writer);
}

static void note_progress(void *reports, double share) {
    cr_assert(share >= 0 && share <= 1, "%g", share);
    ++*(size_t *)reports;
}

/* Returns whether the sides differ. */
static bool check_report(struct dprint_diff *diff) {
    const bool differs = diff != NULL && !dprint_diff_agrees(diff);
    if (diff != NULL) {
        cr_assert_null(strchr(dprint_diff_text(diff), '\033'), "%s", dprint_diff_text(diff));
        cr_assert_neq(dprint_diff_json(diff, NULL, 0), SIZE_MAX);
    }
    dprint_diff_destroy(diff);
    return differs;
}

Test(diff_random, a_capture_agrees_with_itself_and_any_other_gets_a_safe_report) {
    const struct dprint_diff_input a = {.size = sizeof a, .capture_path = "a"};
    const struct dprint_diff_input b = {.size = sizeof b, .capture_path = "b"};
    const struct dprint_tensor golden = {sizeof golden, (float[8]){1, 2}, "<f4", 2, (size_t[]){MOST_SIDE, 2}};
    size_t reports = 0;
    size_t differing = 0;
    struct dprint_error error;
    for (unsigned seed = 1; seed <= 200; seed++) {
        const struct dprint_diff_options options = {
            .size = sizeof options, .atol = seed % 2, .on_progress = note_progress, .context = &reports};
        write_capture("a", (struct dice){seed, 0});
        write_capture("b", (struct dice){seed, seed});
        cr_assert_not(check_report(dprint_diff_runs(&a, &a, &options, &error)), "seed %u", seed);
        differing += check_report(dprint_diff_runs(&a, &b, &options, &error)) ? 1 : 0;
        check_report(dprint_diff_tensor(&b, &golden, &options, &error));
    }
    cr_expect_gt(differing, 100);
    cr_expect_gt(reports, 200);
}
