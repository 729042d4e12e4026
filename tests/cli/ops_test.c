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
    cr_assert(capture_writer_put(writer, &event, &error) && capture_writer_flush(writer, &error), "%s", error.message);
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
    expect_failure(sh("tt-dprint decode --kernel ' ' c.dplog"), 2, "--kernel needs the name of a kernel");
}

Test(ops, statistics_group_by_op_and_by_kernel, .init = write_capture) {
    expect_has(sh_ok("tt-dprint decode --stats-by op c.dplog | tr -s ' '"),
               " 0 2 2000 op 7 (Add): reader_unary, writer_unary\n"
               " 0 1 0 op 9 (ttnn.exp at m.py:4, layer\\x0a3): writer_unary\n 2 (lost before");
    expect_has(sh_ok("tt-dprint decode --stats-by kernel c.dplog | tr -s ' '"),
               " 0 1 500 reader_unary\n 0 2 2000 writer_unary\n");
}

Test(ops, a_trace_has_a_slice_for_each_launch, .init = write_capture) {
    expect_output(sh("tt-dprint decode --format trace c.dplog | " PYTHON " -c \"import json, sys\n"
                     "for e in json.load(sys.stdin)['traceEvents']:\n"
                     "    if 'cat' in e: print(e['cat'], e['ts'], e.get('dur'), e['name'][:24], sep='|')\""),
                  "launch|1.0|0.5|reader_unary, op 7 (Add)\nlaunch|1.0|2.0|writer_unary, op 7 (Add)\n"
                  "launch without an end|5.0|0.0|writer_unary, op 9 (ttnn\nlost|5.0|None|[2 launches lost]\n");
}

Test(ops, info_says_what_a_capture_holds, .init = write_capture) {
    const char *info = sh_ok("tt-dprint info c.dplog | tr -s ' '");
    expect_has(info, "Capture: c.dplog\nCommand: python \\x1bmodel.py\n"
                     "Recorded: 1970-01-02 00:00:00 UTC on box, as rank 0, by tt-dprint 1.1.0\n"
                     "Chip 0: wormhole, 1000 MHz\nFailure: hang: op 9\nEnding: the command exited with status 1\n");
    expect_has(info, " op 7 (Add): reader_unary, writer_unary\n");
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
