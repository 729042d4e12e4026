#include "host/cli/table.h"

#include "host/emulator/emulator.h"

/* clang-format off */
const struct command_row command_rows[COMMAND_COUNT] = {
    [COMMAND_EXEC] = {"exec", "-- COMMAND...", 1, SIZE_MAX, "run a tt-metal program, show its prints and report its hangs",
        "It finds the tt-metal that the command would use, such as its Python's ttnn. The exit status is the command's.\n"
        "The default device is pcie, or the libttsim.so that TT_METAL_SIMULATOR names."},
    [COMMAND_RUN] = {"run", "[RISC=]KERNEL...", 1, SIZE_MAX, "build kernels, run them and show their prints",
        "A KERNEL is a .c, .cpp or ELF file with `void kernel_main(void)`. NC=reader.cpp places it on one RISC.\n"
        "The default device is " DEFAULT_EMULATOR "."},
    [COMMAND_ATTACH] = {"attach", "ELF...", 1, SIZE_MAX, "serve kernels that something else started",
        "An ELF may be a folder of them. It ends at Ctrl-C or --timeout. The default device is pcie."},
    [COMMAND_DUMP] = {"dump", "ELF...", 1, SIZE_MAX, "show what is still in the rings; writes nothing to the chip",
        "An ELF may be a folder of them. The default device is pcie."},
    [COMMAND_DECODE] = {"decode", "CAPTURE...", 1, SIZE_MAX, "show captures",
        "`-` is standard input. Several captures are merged."},
    [COMMAND_DIFF] = {"diff", "A B", 2, 2, "compare two captures, or an op's result or tiles with a .npy file",
        "The exit status is 1 if they differ."},
    [COMMAND_INFO] = {"info", "[CAPTURE...]", 0, SIZE_MAX, "show the grid, address ranges and selection; or what a capture holds",
        "The default device is " DEFAULT_EMULATOR "."},
    [COMMAND_CFLAGS] = {"cflags", "[RISC]", 0, 1, "print the compiler flags for a kernel in your own build",
        "RISC is the one to build for, by default the first of --riscs. The default device is " DEFAULT_EMULATOR "."},
};

enum {
    EXEC = 1 << COMMAND_EXEC,
    RUN = 1 << COMMAND_RUN,
    ATTACH = 1 << COMMAND_ATTACH,
    DUMP = 1 << COMMAND_DUMP,
    DECODE = 1 << COMMAND_DECODE,
    DIFF = 1 << COMMAND_DIFF,
    INFO = 1 << COMMAND_INFO,
    CFLAGS = 1 << COMMAND_CFLAGS,
    SERVING = EXEC | RUN | ATTACH | DUMP,
    SHOWING = SERVING | DECODE,
    FILTERING = SHOWING | DIFF,
    EVERY = (1 << COMMAND_COUNT) - 1,
};

/* A member of another type does not compile. */
#define INTO(kind_, type, member_) \
    .kind = (kind_), .member = _Generic(((struct options *)NULL)->member_, type: offsetof(struct options, member_))

#define SWITCH(member)           INTO(OPTION_SWITCH, bool, member)
#define TEXT(member)             INTO(OPTION_TEXT, const char *, member)
#define TEXTS(member)            INTO(OPTION_TEXTS, text_vector, member)
#define CHOICE(member)           INTO(OPTION_CHOICE, struct chosen, member)
#define NUMBER(member)           INTO(OPTION_NUMBER, struct given_number, member)
#define REAL(member, maximum_)   INTO(OPTION_REAL, struct given_real, member), .maximum = (maximum_)
#define SECONDS(member)          INTO(OPTION_SECONDS, uint64_t, member)
#define WAIT_LIMIT(member)       INTO(OPTION_WAIT_LIMIT, uint32_t, member)
#define CORES(member)            INTO(OPTION_CORES, struct given_cores, member)
#define NUMBERS(member)          INTO(OPTION_NUMBERS, struct given_numbers, member)
#define RISCS(member)            INTO(OPTION_RISCS, struct given_riscs, member)
#define FINDS(member)            INTO(OPTION_FINDS, uint32_t, member)
#define KERNEL_ARGUMENTS(member) INTO(OPTION_KERNEL_ARGUMENTS, kernel_arguments_vector, member)
#define PATTERN(member)          INTO(OPTION_PATTERN, struct bytes, member)
/* dprint_filter_add() knows each filter by the option's own name. */
#define FILTER                   INTO(OPTION_FILTER, filter_terms, show.filters)

#define EMULATED_DEVICE(name) "|emu:" name

const struct option_row option_rows[] = {
    {"--device", "NAME", SERVING | INFO | CFLAGS, TEXT(live.device), .heading = "The device",
     .help = "emu:SYSTEM, ttsim:PATH, pcie or pcie:N",
     .details = "A SYSTEM is one of " EMULATED_SYSTEMS ".",
     .suggestions = "pcie|ttsim:" EMULATED_SYSTEM_NAMES(EMULATED_DEVICE, EMULATED_DEVICE)},
    {"--remote", NULL, EXEC | ATTACH | DUMP | INFO, SWITCH(live.remote),
     .help = "does nothing: remote chips are always served"},
    {"--timeout", "SECONDS", EXEC | RUN | ATTACH, SECONDS(live.timeout_ns),
     .help = "stop after this long",
     .details = "It reports each unfinished RISC. For exec, it ends all of the command's processes."},
    {"--save-l1", "FILE", RUN | DUMP, TEXT(live.saved_l1),
     .help = "at the end, save one core's L1 as an image"},
    {"--image", "FILE", DUMP, TEXT(image),
     .help = "read a saved L1 image instead of a device"},

    {"--hang-after", "SECONDS", EXEC | RUN, SECONDS(live.hang_after_ns), .heading = "Hangs and faults",
     .help = "report a hang when nothing has moved for this long (30); 0 for never",
     .details = "A signal, --timeout, the end of the command and dump give the same report if work is outstanding."},
    {"--on-hang", ON_HANG_CHOICES, EXEC | RUN, CHOICE(live.on_hang),
     .help = "after that report, keep serving or end the run (report)"},
    {"--asserts", NULL, EXEC | RUN, SWITCH(live.asserts),
     .help = "turn tt-metal's ASSERT on, and report where one fails",
     .details = "That ends the run with status 1. It has no effect on an ELF file that is given to run."},
    {"--check", NULL, EXEC | RUN, SWITCH(live.checks.is_on),
     .help = "name the line that misuses a buffer, the NoC, a tensor or the stack",
     .details = "A finding makes the status 1, and the kernel goes on. run checks only buffers and stacks."},
    {"--check-ignore", "CHECK[:FILE[:LINE]]", EXEC | RUN, TEXTS(live.checks.ignored),
     .help = "silence a known finding, as in early-push:reader.cpp:22",
     .details = "It takes a list, and may be given again."},

    {"--tensors", TENSORS_CHOICES, EXEC, CHOICE(exec.tensors), .heading = "Values, with no print placed",
     .help = "record each result of each ttnn call",
     .details = "stats keeps figures and a checksum. values also keeps the elements, of the calls that the filters choose."},
    {"--find", "nan,inf", EXEC, FINDS(exec.finds), .suggestions = "nan|inf|nan,inf",
     .help = "name the ttnn call that makes such a value",
     .details = "The status is 1 on a find, and under pytest the test fails."},
    {"--tap", "LIST", EXEC, NUMBERS(exec.tapped_buffers),
     .help = "show every tile that passes through these circular buffers",
     .details = "A LIST is as 0,2,16-19 or all."},

    {"--on", "CORES", RUN, CORES(run.on[DPRINT_TENSIX]), .heading = "Running kernels",
     .help = "the Tensix cores to run on, on every chip (0,0)"},
    {"--on-eth", "CORES", RUN, CORES(run.on[DPRINT_ETHERNET]),
     .help = "the Ethernet cores to run on (0,0)"},
    {"--riscs", "LIST", RUN | CFLAGS, RISCS(run.riscs),
     .help = "the RISCs of a core that run kernels (BR)"},
    {"--cb", "SPEC", RUN, TEXTS(run.buffers),
     .help = "a circular buffer: ID:FORMAT:PAGES[:HxW][@ADDRESS][=FILE.npy]",
     .details = "It is empty unless the NumPy file fills it."},
    {"--args", "[RISC=]N,N...", RUN, KERNEL_ARGUMENTS(run.arguments),
     .help = "run-time arguments, for get_arg_val()"},
    {"--define", "NAME[=VALUE]", RUN, TEXTS(run.macros), .letter = 'D',
     .help = "a macro for the kernels"},
    {"--include", "FOLDER", RUN, TEXTS(run.include_folders), .letter = 'I',
     .help = "a folder of headers for the kernels"},
    {"--seed", "N", RUN, NUMBER(live.seed),
     .help = "the seed of the emulator's scheduler (0)"},

    {"--buffer-size", "BYTES", RUN | CFLAGS, NUMBER(live.buffer_size), .heading = "Full rings",
     .help = "the size of each core's print block, which its RISCs share (4096)"},
    {"--when-full", WHEN_FULL_CHOICES, EXEC | RUN | CFLAGS, CHOICE(live.when_full),
     .help = "what a RISC does with a full ring (wait; drop on Ethernet)"},
    {"--wait-limit", "SECONDS", EXEC | RUN | CFLAGS, WAIT_LIMIT(live.wait_limit_ms),
     .help = "how long it waits before it drops (5)",
     .details = "The most is 20."},

    {"--capture", "FILE", SERVING, TEXT(live.capture), .heading = "Output",
     .help = "also write a capture; %r is the MPI rank, %h the host"},
    {"--format", FORMAT_CHOICES, SHOWING | DIFF, CHOICE(show.format),
     .help = "text, JSON Lines, or a trace for Perfetto",
     .details = "For diff, it is text or one JSON object."},
    {"--prefix", PREFIX_CHOICES, SHOWING, CHOICE(show.prefix),
     .help = "0:1-2:BR, 0:(x=1,y=2):BR, or nothing before each line"},
    {"--context", NULL, SHOWING, SWITCH(show.context),
     .help = "add the op and the kernel to each line",
     .details = "In JSON, it adds a launch record for each kernel on each RISC."},
    {"--location", NULL, SHOWING, SWITCH(show.location),
     .help = "add the print's file and line to each line"},
    {"--time", NULL, SHOWING, SWITCH(show.time),
     .help = "add the core's clock to each line"},
    {"--tiles", TILES_CHOICES, SHOWING, CHOICE(show.tiles),
     .help = "how to show a whole tile"},
    {"--quiet", NULL, SHOWING, SWITCH(show.quiet),
     .help = "write no records to standard output",
     .details = "The capture, files, reports, statistics and the status are as without it."},
    {"--color", COLOR_CHOICES, SHOWING, CHOICE(show.color),
     .help = "by default on a terminal, unless NO_COLOR is set"},
    {"--stats", NULL, SHOWING, SWITCH(show.stats),
     .help = "show counts by site and by core instead of text",
     .details = "For a run with no print, it shows the time of each op."},
    {"--stats-by", STATS_BY_CHOICES, SHOWING, CHOICE(show.stats_by),
     .help = "show counts by site and core, the time of each op, or counts by kernel"},
    {"--npy", "FOLDER", SHOWING, TEXT(show.npy_folder),
     .help = "also write each tile there as a NumPy file",
     .details = "It first removes the files that an earlier run wrote there."},
    {"--sort", "time", DECODE, CHOICE(decode.sort),
     .help = "merge the RISCs by time"},
    {"--follow", NULL, DECODE, SWITCH(decode.follow), .letter = 'f',
     .help = "keep reading a capture that is still growing"},

    {"--op", "LIST", FILTERING, FILTER, .heading = "Filters",
     .help = "only these ops, as in 10-12,SDPA*,ttnn.matmul,model.py:41"},
    {"--kernel", "NAME", FILTERING, FILTER,
     .help = "only kernels with one of these names",
     .details = "Folder, suffix and letter case do not count; * and ? are wildcards."},
    {"--rank", "LIST", DECODE, FILTER,
     .help = "only these MPI ranks"},
    {"--process", "LIST", FILTERING, FILTER,
     .help = "only these of the command's processes, counted from 1 as they open chips"},
    {"--chip", "LIST", FILTERING, FILTER,
     .help = "only these chips"},
    {"--core", "CORES", FILTERING, FILTER,
     .help = "only these Tensix cores"},
    {"--eth-core", "CORES", FILTERING, FILTER,
     .help = "only these Ethernet cores"},
    {"--risc", "LIST", FILTERING, FILTER,
     .help = "only these RISCs"},
    {"--launch", "LIST", FILTERING, FILTER,
     .help = "only these launches of each RISC, counted from 1"},
    {"--source", "FILE[:LINES]", FILTERING, FILTER,
     .help = "only prints in this file, and in these lines of it"},
    {"--buffer", "LIST", FILTERING, FILTER,
     .help = "only tiles and states of these circular buffers"},
    {"--grep", "PATTERN", SHOWING, PATTERN(show.pattern),
     .help = "only lines that match this extended regular expression"},

    {"--pcc", "MINIMUM", DIFF, REAL(diff.pcc, 1), .heading = "Comparing values",
     .help = "a tensor or a tile passes with this Pearson correlation",
     .details = "Tiles count together against a .npy file, and one by one between captures."},
    {"--atol", "ERROR", DIFF, REAL(diff.atol, 1e300),
     .help = "elements pass within this absolute error (0)"},
    {"--rtol", "ERROR", DIFF, REAL(diff.rtol, 1e300),
     .help = "add this share of the expected value to that error (0)"},

    {"--help", NULL, EVERY, SWITCH(help), .letter = 'h', .heading = "Help",
     .help = "show this help"},
};
/* clang-format on */

const size_t option_count = COUNT_OF(option_rows);
