/* How the outputs show ops, kernels, launches and hangs, and what `info` says of a capture. */
#include <dprint/reader.h>

#include "decoder/capture/writer.h"
#include "decoder/records/decoder.h"
#include "tests/support/shell.h"

enum { READER = 0xA1, WRITER = 0xB2 };
enum { BR, NC };

static struct capture_writer *writer;

static void put(struct event event) {
    struct dprint_error error;
    cr_assert(capture_writer_put(writer, &event, &error) &&
                  (event.type == EVENT_LAUNCH || capture_writer_flush(writer, &error)),
              "%s", error.message);
}

/* The data is the fields, each with its NUL. The second may be null. */
static void put_fields(struct event event, const char *first, const char *second) {
    struct bytes data = {0};
    bytes_append_field(&data, first);
    if (second != NULL) {
        bytes_append_field(&data, second);
    }
    event.data = data.data;
    event.size = data.size;
    put(event);
    bytes_free(&data);
}

static void put_text(struct event event, const char *text) {
    event.data = text;
    event.size = strlen(text);
    put(event);
}

static void put_source(uint32_t risc, const char *name) {
    struct bytes data = {0};
    source_encode(&data, &(struct dprint_source){.risc = risc, .risc_name = name, .risc_long_name = name});
    put((struct event){.type = EVENT_SOURCE, .source = risc, .data = data.data, .size = data.size});
    bytes_free(&data);
}

struct launch {
    uint32_t source, number, lost_before, op, kernel, begin, end; /* an end of zero is none */
};

static void put_launch(struct launch launch) {
    struct bytes data = {0};
    bytes_append_varint(&data, launch.op);
    bytes_append_varint(&data, launch.kernel);
    bytes_append_varint(&data, launch.begin);
    if (launch.end != 0) {
        bytes_append_varint(&data, launch.end);
    }
    put((struct event){.type = EVENT_LAUNCH,
                       .source = launch.source,
                       .count = launch.lost_before,
                       .launch = launch.number,
                       .data = data.data,
                       .size = data.size});
    bytes_free(&data);
}

/* Op 7 runs on both RISCs, and op 9 hangs on BR. The capture stays open. */
static void start_capture(void) {
    struct dprint_error error;
    enter_test_folder();
    allow_message("hang: op 9\n"); /* every output shows the report */
    writer = capture_writer_open("c.dplog", &error);
    cr_assert(writer != NULL, "%s", error.message);
    put_fields((struct event){.type = EVENT_ORIGIN, .start_ns = 86400000000000}, "box", "1.1.0");
    put_fields((struct event){.type = EVENT_FACT}, "command", "python \033model.py");
    put_fields((struct event){.type = EVENT_CHIP, .hz = 1000000000}, "wormhole", NULL);
    put_source(BR, "BR");
    put_source(NC, "NC");
    put_text((struct event){.type = EVENT_KERNEL, .kernel = READER}, "reader_unary");
    put_text((struct event){.type = EVENT_KERNEL, .kernel = WRITER}, "writer_unary");
    put_text((struct event){.type = EVENT_OP, .op = 7, .part = OP_NAME}, "Add");
    put_text((struct event){.type = EVENT_OP, .op = 9, .part = OP_CALL}, "ttnn.exp at m.py:4");
    put_text((struct event){.type = EVENT_OP, .op = 9, .part = OP_LABEL}, "layer\n3");
    put_launch((struct launch){.source = NC, .number = 1, .op = 7, .kernel = READER, .begin = 1000, .end = 1500});
    put_launch((struct launch){.source = BR, .number = 1, .op = 7, .kernel = WRITER, .begin = 1000, .end = 3000});
    put_launch((struct launch){.source = BR, .number = 4, .lost_before = 2, .op = 9, .kernel = WRITER, .begin = 5000});
    put_fields((struct event){.type = EVENT_HANG, .op = 9, .severity = DPRINT_RUN_FAILED},
               "hang: op 9\n  BR \033waits\n", "{\"reason\":\"deadlock\",\"type\":\"other\"}");
}

static void end_capture(void) {
    put_fields((struct event){.type = EVENT_FACT}, "ending", "the command exited with status 1");
    put((struct event){.type = EVENT_END});
    capture_writer_close(writer);
}

static void write_capture(void) {
    start_capture();
    end_capture();
}

/* Evaluates a Python expression over the JSON objects `r` that `decode` gives. */
static const char *query(const char *options, const char *expression) {
    return sh_ok("tt-dprint decode --format json %s c.dplog | " PYTHON
                 " -c \"import json, sys; r = list(map(json.loads, sys.stdin)); print(%s)\"",
                 options, expression);
}

Test(ops, json_has_launches_only_with_the_context, .init = write_capture) {
    cr_expect_str_eq(query("", "[x['type'] for x in r]"), "['hang']\n");
    cr_expect_str_eq(query("--context", "*[[x.get(k) for k in 'op op_name op_call kernel cycles ended "
                                        "launches_lost'.split()] for x in r if x['type'] == 'launch']"),
                     "[7, 'Add', None, 'reader_unary', 500, True, None] [7, 'Add', None, 'writer_unary', 2000, True, "
                     "None] [9, None, 'ttnn.exp at m.py:4', 'writer_unary', 0, False, 2]\n");
}

Test(ops, a_hang_goes_to_standard_error_in_lines_and_into_json_with_its_details, .init = write_capture) {
    expect_result(sh("tt-dprint decode c.dplog"), 0, "", "tt-dprint: hang: op 9\n  BR \\x1bwaits\n");
    cr_expect_str_eq(query("--op 7", "[r[0][k] for k in ('type', 'op', 'op_label', 'reason', 'text')]"),
                     "['hang', 9, 'layer\\n3', 'deadlock', 'hang: op 9\\n  BR \\x1bwaits\\n']\n");
}

Test(ops, filters_take_ids_and_names_as_people_type_them, .init = write_capture) {
    static const struct {
        const char *options, *launches;
    } cases[] = {
        {"--op 7", "7NC 7BR\n"},
        {"--op ' 8 - 12' --op 1", "9BR\n"},
        {"--kernel reader_unary", "7NC\n"},
        {"--kernel ' kernels/Writer_Unary.cpp '", "7BR 9BR\n"},
        {"--kernel 'none, read*'", "7NC\n"},
        {"--kernel 'read*' --kernel 'writ*'", "7NC 7BR 9BR\n"},
        {"--kernel writer_unary --op 9", "9BR\n"},
        {"--kernel reader", "\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_str_eq(query(text_of("--context %s", cases[i].options),
                               "*[str(x['op']) + x['risc'] for x in r if x['type'] == 'launch']"),
                         cases[i].launches);
    }
    expect_lacks(sh("tt-dprint decode --op add --core 5,5 c.dplog").err, "no op that matches");
    expect_failure(sh("tt-dprint decode --kernel ' ' c.dplog"), 2, "--kernel needs the name of a kernel");
}

Test(ops, statistics_group_by_op_and_by_kernel, .init = write_capture) {
    const char *table = sh_ok("tt-dprint decode --stats-by op c.dplog | tr -s ' '");
    expect_has(table, " 0.0% 0.000! - 1 op 9 ttnn.exp at m.py:4, layer\\x0a3\n"
                      "100.0% 2.000 - 1 op 7 Add reader_unary, writer_unary\n! The op has not ended on some core.\n"
                      "2 launches were lost before");
    expect_output(sh("tt-dprint decode --stats c.dplog | tr -s ' '"), table);
    expect_has(sh_ok("tt-dprint decode --stats-by kernel c.dplog | tr -s ' '"),
               " 0 1 500 reader_unary\n 0 2 2000 writer_unary\n");
}

Test(ops, a_trace_has_a_slice_for_each_launch_op_and_mark_and_shows_the_hang, .init = write_capture) {
    expect_output(
        sh("tt-dprint decode --format trace c.dplog | " PYTHON " -c \"import json, sys\n"
           "for e in json.load(sys.stdin)['traceEvents']:\n"
           "    if 'cat' in e: print(e['cat'], e['ts'], e.get('dur'), e['name'][:24], sep='|')\""),
        "launch|1.0|0.5|reader_unary, op 7 (Add)\nlaunch|1.0|2.0|writer_unary, op 7 (Add)\n"
        "launch without an end|5.0|0.0|writer_unary, op 9 (ttnn\nlost|5.0|None|[2 launches lost]\n"
        "mark|5.0|0.0|layer\nop|1.0|2.0|Add, op 7\nop without an end|5.0|0.0|op 9\nhang|5.0|None|hang: op 9\n");
}

/* Two cores, each with one RISC, on a clock of 1 GHz. */
static void start_two_cores(void) {
    struct dprint_error error;
    enter_test_folder();
    writer = capture_writer_open("c.dplog", &error);
    cr_assert(writer != NULL, "%s", error.message);
    put_fields((struct event){.type = EVENT_ORIGIN}, "box", "1.1.0");
    put_fields((struct event){.type = EVENT_CHIP, .hz = 1000000000}, "wormhole", NULL);
    for (uint32_t x = 0; x < 2; x++) {
        SCOPED(bytes) data = {0};
        source_encode(&data, &(struct dprint_source){.core.x = x, .risc_name = "BR", .risc_long_name = "BRISC"});
        put((struct event){.type = EVENT_SOURCE, .source = x, .data = data.data, .size = data.size});
    }
}

static void put_op(uint32_t source, uint32_t op, uint32_t begin, uint32_t end, uint32_t lost_before) {
    put_launch((struct launch){source, 1, lost_before, op, 0, begin, end});
}

static const char *table_of(const char *options) {
    return sh_ok("tt-dprint decode --stats-by op %s c.dplog | tr -s ' '", options);
}

Test(ops, an_op_lasts_from_its_first_core_to_its_last_in_each_replay, .init = start_two_cores) {
    for (uint32_t core = 0; core < 2; core++) {
        for (uint32_t start = 1000; start < 30000; start += 10000) {
            put_op(core, 1, start + 500 * core, start + 100 + 900 * core, 0);
            put_op(core, 2, start + 1500, start + 4500, 0);
        }
    }
    put_op(1, 3, 30000, 31000, 0);
    end_capture();
    expect_has(table_of(""), "share time, us gap, us cores runs op\n 69.2% 9.000 1.500 2 3 op 2\n"
                             " 23.1% 3.000 11.000 2 3 op 1\n 7.7% 1.000 4.500 1 1 op 3\n\n"
                             "Chip 0: 13.000 us in 7 runs of ops, and 17.000 us in gaps, at 1000 MHz\n");
    expect_has(table_of("--op 1,3"), " 75.0% 3.000 - 2 3 op 1\n 25.0% 1.000 - 1 1 op 3\n");
}

Test(ops, lost_launches_join_no_two_replays_and_leave_no_op_out, .init = start_two_cores) {
    put_op(0, 1, 1000, 2000, 0);
    put_op(0, 3, 90000, 91000, 3);
    put_op(0, 4, 92000, 92500, 0);
    put_op(1, 1, 50000, 53000, 2);
    put_op(1, 3, 90000, 91000, 1);
    put_text((struct event){.type = EVENT_OP, .op = 2, .part = OP_NAME}, "MatmulDeviceOperation");
    put((struct event){.type = EVENT_OP_UNSEEN, .op = 2});
    put((struct event){.type = EVENT_OP_UNSEEN, .op = 4});
    end_capture();
    expect_has(table_of(""), " 72.7% 4.000+ - 2 2 op 1\n 18.2% 1.000 - 2 1 op 3\n 9.1% 0.500 1.000 1 1 op 4\n"
                             " - ? - - 0 op 2 Matmul\n? No launch of the op was seen");
    expect_has(table_of("--op matmul"), "op\n - ? - - op 2 Matmul\n?");
    expect_has(sh_ok("tt-dprint decode --format trace c.dplog"), "\"op without a launch\",\"name\":\"Matmul, op 2\"");
}

Test(ops, no_row_is_wider_than_120_columns, .init = start_two_cores) {
    put_text((struct event){.type = EVENT_OP, .op = 1, .part = OP_NAME},
             "AVeryLongNameOfAFusedAttentionDeviceOperation");
    put_text((struct event){.type = EVENT_OP, .op = 1, .part = OP_CALL},
             "ttnn.experimental.a_long_name_of_a_call at models/demos/some_model/with/many/folders/attention.py:412");
    put_text((struct event){.type = EVENT_OP, .op = 1, .part = OP_LABEL}, "the thirteenth layer of the second decoder");
    put_op(0, 1, 1000, 2000, 0);
    end_capture();
    expect_has(table_of(""), "AVeryLongNameOfAFusedAtte* many/folders/attention.py:412, the thirteenth");
    expect_output(sh("tt-dprint decode --stats c.dplog | wc -L"), "120\n");
}

Test(ops, a_long_trace_keeps_every_op_and_the_launches_of_the_first, .init = start_two_cores) {
    for (uint32_t op = 1; op <= 26000; op++) {
        put_op(0, op, 1000 * op, 1000 * op + 500, 0);
        put_op(1, op, 1000 * op, 1000 * op + 600, 0);
    }
    end_capture();
    expect_result(
        sh("tt-dprint decode --format trace c.dplog > t; grep -c '\"cat\":\"op\"' t; grep -c ':\"launch\"' t"), 0,
        "26000\n50000\n", "but not the last 2000 launches");
}

Test(ops, info_says_what_a_capture_holds, .init = write_capture) {
    const char *info = sh_ok("tt-dprint info c.dplog | tr -s ' '");
    expect_has(info, "Capture: c.dplog\nCommand: python \\x1bmodel.py\n"
                     "Recorded: 1970-01-02 00:00:00 UTC on box, as rank 0, by tt-dprint 1.1.0\n"
                     "Chip 0: wormhole, 1000 MHz\nFailure: hang: op 9\nEnding: the command exited with status 1\n");
    expect_has(info, " op 7 Add reader_unary, writer_unary\n");
    expect_has(info, " 0 2 2000 writer_unary\n");
    struct result cut = sh("head -c -40 c.dplog > cut && tt-dprint info cut");
    expect_failure(cut, 1, "cut is damaged");
    expect_has(cut.out, "not known: the capture is cut short");
}

static void write_hang(const char *path, const char *report, const char *reason) {
    struct dprint_error error;
    enter_test_folder();
    writer = capture_writer_open(path, &error);
    cr_assert(writer != NULL, "%s", error.message);
    put_fields((struct event){.type = EVENT_ORIGIN}, "box", "1.1.0");
    put_fields((struct event){.type = EVENT_HANG, .severity = DPRINT_RUN_FAILED}, report,
               text_of("{\"reason\":\"%s\"}", reason));
    end_capture();
}

Test(ops, diff_compares_hangs_by_their_reason_and_not_by_their_words) {
    write_hang("deadlock", "hang: after 3 s\n", "deadlock");
    write_hang("reworded", "stuck for good: after 4 s\n", "deadlock");
    write_hang("assertion", "hang: after 3 s\n", "assertion");
    expect_has(sh_ok("tt-dprint diff deadlock reworded"), "Both runs hung or failed:\n");
    expect_result(sh("tt-dprint diff deadlock assertion"), 1,
                  "Both runs hung or failed:\n  A: hang: after 3 s\n  B: hang: after 3 s\n"
                  "They did not do so in the same way.\n",
                  "");
}

Test(ops, info_and_diff_name_the_chips_that_were_not_seen, .init = start_capture) {
    put_fields((struct event){.type = EVENT_FACT}, "unseen", "4, 5");
    end_capture();
    expect_has(sh_ok("tt-dprint info c.dplog"), "Not seen:  chips 4, 5\n");
    expect_has(sh_ok("tt-dprint diff c.dplog c.dplog"), "c.dplog has no prints, taps or hangs of chips 4, 5, ");
}

Test(ops, a_capture_that_is_being_written_is_not_called_damaged, .init = start_capture) {
    expect_result(sh("tt-dprint decode c.dplog"), 0, "", "c.dplog is still being written");
    expect_has(sh_ok("tt-dprint info c.dplog"), "none yet: the capture is still being written\n");
    expect_failure(sh("tt-dprint diff c.dplog c.dplog"), 1, "c.dplog is still being written");
    expect_failure(sh("cp c.dplog copy && tt-dprint decode c.dplog copy"), 1, "copy is damaged");
    end_capture();
    expect_lacks(sh("tt-dprint decode c.dplog").err, "still being written");
}

Test(ops, the_context_names_the_op_on_each_line_and_the_default_text_does_not) {
    put_kernel("k.c", "", "DPRINT(\"one\\ntwo\\n\");");
    expect_output(sh("tt-dprint run --on 1,0 --capture c.dplog -D 'DPRINT_OP_ID_()=12' -D 'DPRINT_KERNEL_ID_()=0' k.c"),
                  "0:1-0:BR: one\n0:1-0:BR: two\n");
    expect_output(sh("tt-dprint decode --context --location --op 12 c.dplog"),
                  "0:1-0:BR: [op 12 k] k.c:10: one\n0:1-0:BR: [op 12 k] k.c:10: two\n");
    expect_result(sh("tt-dprint decode --op 11 c.dplog"), 0, "", "none passes the filters");
}

Test(ops, a_copy_of_a_record_outlives_its_reader, .init = write_capture) {
    struct dprint_error error;
    const struct dprint_record *record = NULL;
    struct dprint_reader *reader = dprint_reader_open(&(const char *){"c.dplog"}, 1, NULL, &error);
    cr_assert_eq(dprint_reader_next(reader, &record, &error), DPRINT_NEXT_RECORD);
    struct dprint_record *copy = dprint_record_copy(record);
    dprint_reader_close(reader);
    char text[8];
    cr_expect_eq(dprint_record_op_text(copy, text, sizeof text), strlen("op 7 (Add)"));
    cr_expect_str_eq(text, "op 7 (A");
    cr_expect_str_eq(copy->kernel, "reader_unary");
    cr_expect_str_eq(copy->source->host, "box");
    dprint_record_free(copy);
}
