/* Which op and kernel a print is of, and what the host's settings do to a launch. */
#include "host/server/server.h"
#include "tests/support/sequence.h"

/* Runs `body` once for each op from 1 to OPS, as tt-metal's firmware would. The kernel's id is 0x51. */
static const char *build_model(const char *options, unsigned ops, const char *body) {
    return build_kernel(
        "k.cpp",
        text_of("%s -- '-DDPRINT_OP_ID_()=(*(volatile uint32_t *)0x30000)' '-DDPRINT_KERNEL_ID_()=0x51' "
                "'-DDPRINT_KERNEL_NAME_=\"Reader\"' -Wl,--defsym=dprint_kernel_id=0x51",
                options),
        text_of("for (uint32_t op = 1; op <= %u; op++) { dprint_kernel_end(); DPRINT_OP_ID_() = op; "
                "dprint_kernel_begin(); %s }",
                ops, body));
}

static void describe_record(struct rig *rig, const struct dprint_record *record) {
    static const char *const types[] = {
        [DPRINT_RECORD_PRINT] = "print", [DPRINT_RECORD_LAUNCH_BEGIN] = "begin", [DPRINT_RECORD_LAUNCH_END] = "end"};
    if (record->type < COUNT_OF(types) && types[record->type] != NULL && record->op != 0) {
        bytes_printf(&rig->text, "%s %u %s %s", types[record->type], record->op,
                     record->op_name != NULL ? record->op_name : "-", record->kernel);
        bytes_append_string(&rig->text, record->count != 0 ? text_of(" +%u\n", (unsigned)record->count) : "\n");
    }
}

static enum presence reserve_corner(void *context, struct dprint_core core) {
    (void)context;
    return core_equals(core, FIRST_CORE) ? BLOCK_RESERVED : BLOCK_ABSENT;
}

static void name_op(void *context, uint32_t process, uint32_t op) {
    const struct rig *rig = context;
    server_set_op_text(rig->server, process, op, OP_NAME, op == 2 ? "Matmul" : NULL);
}

/* As `exec` does it: the server owns the block, and prepares it before the kernel runs. */
static void prepare(struct rig *rig, const char *elf, const struct launch_filter *filter) {
    struct dprint_error error;
    rig_open(rig, "wormhole");
    rig_launch(rig, FIRST_CORE, elf);
    rig_serve(rig, NULL);
    server_set_hooks(rig->server,
                     &(struct server_hooks){.presence = reserve_corner, .name_op = name_op, .context = rig});
    server_set_filter(rig->server, filter);
    cr_assert(dprint_server_add_elf(rig->server, elf, &error), "%s", error.message);
    server_clear_new_blocks(rig->server);
}

static const char *prints_with(const char *elf, const char *ops, const char *kernel) {
    struct rig rig = {.corner_only = true};
    struct launch_filter filter = {.kernels = (char *[]){(char *)kernel}, .kernel_count = kernel != NULL};
    struct dprint_error error;
    cr_assert(number_list_parse(&filter.ops, "ops", ops, &error));
    prepare(&rig, elf, &filter);
    rig_run(&rig, UNTIL_DONE);
    const char *text = text_of("%s", rig_finish(&rig));
    cr_expect_str_empty(rig_notices(&rig));
    VECTOR_FREE(&filter.ops);
    rig_close(&rig);
    return text;
}

Test(launch, a_print_has_its_op_and_kernel_live_and_in_the_capture) {
    struct rig rig = {.corner_only = true, .on_record = describe_record, .options.capture_path = "c.dplog"};
    prepare(&rig, build_model("", 4, "if (op != 3) { DPRINT(\"a\\n\"); DPRINT(\"b\\n\"); }"),
            &(struct launch_filter){0});
    rig_run(&rig, UNTIL_DONE);
    cr_expect_str_eq(rig_finish(&rig), "print 1 - Reader\nprint 1 - Reader\nprint 2 Matmul Reader\n"
                                       "print 2 Matmul Reader\nprint 4 - Reader\nprint 4 - Reader\n");
    expect_output(sh("tt-dprint decode --op 2 --format json c.dplog | grep -c '\"op\":2,.*Matmul'"), "2\n");
    rig_close(&rig);
}

Test(launch, the_filter_acts_on_the_device) {
    const char *elf = build_model("", 12, "DPRINT(\"{} \", op);");
    cr_expect_str_eq(prints_with(elf, "3,7-8", NULL), "3 7 8 \n");
    cr_expect_str_eq(prints_with(elf, "12", "READER"), "12 \n");
    cr_expect_str_eq(prints_with(elf, "all", "writer"), "");
    /* The settings hold four ranges and no wildcard. The host's filter leaves out the rest. */
    cr_expect_str_eq(prints_with(elf, "12,1,4,6,9", "w*"), "1 4 5 6 9 12 \n");
}

Test(launch, a_launch_without_a_print_is_recorded_and_those_that_the_log_lost_are_counted) {
    struct rig rig = {.corner_only = true, .on_record = describe_record};
    prepare(&rig, build_model("", 20, "if (op == 20) { for (;;) {} }"), &(struct launch_filter){0});
    dprint_server_record_launches(rig.server);
    for (int round = 0; round < 200; round++) {
        dprint_device_advance(rig.emulator);
    }
    const char *text = rig_finish(&rig);
    expect_has(text, "begin 14 - Reader +14\nend 14 - Reader\nbegin 15 - Reader\n");
    cr_expect_str_eq(strstr(text, "end 19"), "end 19 - Reader\nbegin 20 - Reader\n");
    rig_close(&rig);
}

Test(launch, the_last_print_of_a_hung_kernel_is_never_that_of_an_earlier_one) {
    struct rig rig = {.corner_only = true};
    prepare(&rig, build_model("", 2, "if (op == 1) { DPRINT(\"done\\n\"); } else { for (;;) {} }"),
            &(struct launch_filter){0});
    rig_run(&rig, 50);
    cr_expect_str_eq(rig_finish(&rig), "done\n");
    cr_expect_str_eq(rig_notices(&rig), "0:0-0:BR: its kernel has not returned; no print of it has been seen\n");
    rig_close(&rig);
}

static uint64_t prints_kept(const char *elf, const char *variable) {
    struct rig rig = {.corner_only = true, .variable = variable};
    prepare(&rig, elf, &(struct launch_filter){0});
    while (dprint_device_advance(rig.emulator)) {
    }
    uint64_t kept = count_of(rig_finish(&rig), "\n") - 1;
    cr_expect_eq(kept + rig.lost, 1000);
    rig_close(&rig);
    return kept;
}

/* Of 16 bytes each, in rings of 10 KiB. */
#define NEARLY_ALL_PRINTS (10000 / 16)

Test(launch, the_selected_riscs_share_all_the_room) {
    const char *elf = build_model("--riscs all --buffer-size 10400 --when-full drop BR", 1,
                                  "for (uint32_t i = 0; i < 1000; i++) { DPRINT(\"{} {}\\n\", i, op); }");
    cr_expect_geq(prints_kept(elf, NULL), NEARLY_ALL_PRINTS / 5);
    cr_expect_geq(prints_kept(elf, "TT_METAL_DPRINT_RISCVS=BR+TR1"), NEARLY_ALL_PRINTS / 2);
    cr_expect_geq(prints_kept(elf, "TT_METAL_DPRINT_RISCVS=BR"), NEARLY_ALL_PRINTS);
}

Test(launch, with_five_riscs_the_math_risc_makes_room_for_the_tiles_of_the_others) {
    const char *options = "--riscs all --buffer-size 10400 --when-full drop";
    const char *elf = build_model(text_of("%s TR1", options), 1,
                                  "for (uint32_t i = 0; i < 1000; i++) { DPRINT(\"{} {}\\n\", i, op); }");
    cr_expect_geq(prints_kept(elf, NULL), NEARLY_ALL_PRINTS / 10);

    struct rig rig = {.corner_only = true};
    elf = build_model(text_of("%s TR2", options), 1,
                      "DPRINT(\"{} {}\\n\", op, op); DPRINT_TILE_AT(0x20000, DPRINT_Float16_b, 32, 32);");
    prepare(&rig, elf, &(struct launch_filter){0});
    while (dprint_device_advance(rig.emulator)) {
    }
    cr_expect_eq(count_of(rig_finish(&rig), "\n"), 34);
    cr_expect_eq(rig.lost, 0);
    rig_close(&rig);
}

Test(launch, a_runtime_that_has_no_context_prints_the_same) {
    struct sequence sequence = {0};
    struct rig rig = {.corner_only = true, .on_record = sequence_take, .context = &sequence};
    const char *elf =
        build_kernel("k.c", "--buffer-size 96 -- -UDPRINT_OWNS_TP_ -UDPRINT_LOG_DEPTH -DCOUNT=300", COUNTING_KERNEL);
    rig_open(&rig, "wormhole");
    rig_serve(&rig, elf);
    rig_launch(&rig, FIRST_CORE, elf);
    rig_run(&rig, UNTIL_DONE);
    rig_finish(&rig);
    cr_expect(sequence.faults == 0 && sequence.shown == 300);
    cr_expect_str_empty(rig_notices(&rig));
    sequence_clear(&sequence);
    rig_close(&rig);
}
