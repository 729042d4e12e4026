/* Which writes are stray, given what a process has told of its tensors. */
#include "host/check/tensor_map.h"
#include "tests/support/shell.h"

static struct tensor_map map;
static struct finding finding;

/* Tensors 0 to 2 lie end to end in DRAM on chip 0, and tensor 3 in L1 on chips 0 and 1. Op 1 has made tensor 2. */
static void upload(void) {
    tensor_map_take(
        &map, "[1,1,false,false,[[true,4096,2048,1,0,\"a\",\"put\"],[true,6144,2048,1,0,\"b\",\"put\"]],[],[],[]]");
    tensor_map_take(&map, "[1,2,false,false,[[true,8192,2048,1,1,\"c\",\"neg\"]],[],[0,2],[]]");
    tensor_map_take(&map, "[2,2,false,false,[[false,900000,64,3,0,\"d\",\"put\"]],[],[3],[]]");
}

static void free_map(void) {
    tensor_map_free(&map);
}

TestSuite(tensor_map, .init = upload, .fini = free_map);

static bool is_stray(uint32_t op, uint32_t chip, bool is_dram, uint32_t address) {
    finding = EMPTY_FINDING;
    return tensor_map_judge(&map, op, chip, is_dram, address, &finding);
}

Test(tensor_map, the_first_byte_past_a_tensor_hits_the_next_and_names_its_maker) {
    tensor_map_take(&map, "[2,4,false,false,[],[],[0,1],[]]");
    cr_expect_not(is_stray(3, 0, true, 8191));
    cr_assert(is_stray(3, 0, true, 8192));
    cr_expect_str_eq(finding.subject, "c");
    cr_expect_eq(finding.subject_op, 1);
    cr_expect_str_eq(finding.origin, "b");
    cr_expect_eq(finding.numbers[2], 1);
}

Test(tensor_map, a_tensor_is_hit_only_in_its_memory_and_on_its_chips) {
    tensor_map_take(&map, "[2,3,false,false,[],[],[0],[]]");
    cr_expect(is_stray(2, 1, false, 900063));
    cr_expect_not(is_stray(2, 2, false, 900063));
    cr_expect_not(is_stray(2, 0, true, 900063));
    cr_expect_not(is_stray(2, 1, true, 8192));
}

Test(tensor_map, memory_that_was_free_for_part_of_a_call_may_hold_its_inner_results) {
    tensor_map_take(&map, "[2,4,false,false,[[true,20000,64,1,3,\"e\",\"x\"]],[2],[0],[]]");
    cr_expect_not(is_stray(2, 0, true, 8192));
    cr_expect_not(is_stray(2, 0, true, 20000));
    cr_expect_not(is_stray(1, 0, false, 900000), "it came after op 1");
}

Test(tensor_map, a_call_without_inner_results_may_write_no_other_dram) {
    tensor_map_take(&map, "[2,3,true,false,[],[],[2],[]]");
    cr_assert(is_stray(2, 0, true, 10240));
    cr_expect_str_eq(finding.subject, "");
    cr_expect_not(is_stray(2, 0, false, 910000), "its buffers and semaphores are in L1");
}

Test(tensor_map, an_op_whose_tensors_are_not_known_is_not_judged) {
    tensor_map_take(&map, "[2,3,true,false,[],[],null,[]]");
    tensor_map_take(&map, "[4,5,true,false,[],[],[7]");
    for (uint32_t op = 2; op <= 4; op++) {
        cr_expect_not(is_stray(op, 0, true, 8192));
    }
}

Test(tensor_map, a_replay_overwrites_a_later_tensor_only_with_its_own_ops) {
    tensor_map_take(&map, "[2,4,false,true,[],[],[0],[]]");
    tensor_map_take(&map, "[4,4,false,false,[[true,20000,64,1,0,\"e\",\"put\"]],[],[4],[]]");
    tensor_map_take(&map, "[4,5,false,false,[],[],[4],[[4,2,4]]]");
    cr_expect(tensor_map_is_traced(&map, 3) && !tensor_map_is_traced(&map, 4));
    cr_assert_eq(map.late_reads.count, 1);
    finding = EMPTY_FINDING;
    cr_expect_not(late_read_judge(map.late_reads.items, 4, 0, true, 20000, &finding));
    cr_expect_not(late_read_judge(map.late_reads.items, 3, 0, true, 20064, &finding));
    cr_assert(late_read_judge(map.late_reads.items, 3, 0, true, 20063, &finding));
    cr_expect_str_eq(finding.subject, "e");
    cr_expect_eq(finding.numbers[2], 4);
}

Test(tensor_map, a_tensor_that_has_gone_since_is_still_hit_and_a_call_may_free_its_own) {
    tensor_map_take(&map, "[2,3,true,false,[],[0],[0],[]]");
    tensor_map_take(&map, "[3,4,false,false,[],[2],[1],[]]");
    cr_expect_not(is_stray(2, 0, true, 4096));
    cr_assert(is_stray(2, 0, true, 8192));
    cr_expect_str_eq(finding.subject, "c");
}

Test(tensor_map, a_long_run_keeps_only_its_traces_its_live_tensors_and_its_latest_calls) {
    tensor_map_take(&map, "[2,3,false,true,[],[],[0],[]]");
    const uint32_t end = 3 * TENSOR_MAP_KEPT_LINES;
    for (uint32_t op = 4; op < end; op++) {
        char line[128];
        snprintf(line, sizeof line, "[%u,%u,false,false,[[true,20000,64,1,0,\"e\",\"x\"]],[%u],[%u],[[1,2,3]]]", op,
                 op + 1, op - 1, op);
        tensor_map_take(&map, line);
    }
    tensor_map_keep_reads(&map, 5);
    cr_expect_eq(map.live.count, 4);
    cr_expect_leq(map.gone.count, (size_t)2 * TENSOR_MAP_KEPT_LINES);
    cr_expect_leq(map.calls.count, 2 * TENSOR_MAP_KEPT_LINES + 1);
    cr_expect_eq(map.late_reads.items[4].reader, end - 1);
    cr_expect(is_stray(2, 0, true, 8192));
    cr_expect_not(is_stray(4, 0, true, 8192));
    cr_expect(is_stray(end - TENSOR_MAP_KEPT_LINES, 0, true, 8192));
}
