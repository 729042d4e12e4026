/* The command line: one table of options, from which parsing and help both follow. */
#pragma once

#include <stdio.h>

#include "decoder/arch/lists.h"
#include "util/bytes.h"

enum command_bit {
    RUN = 1,
    EXEC = 2,
    ATTACH = 4,
    DUMP = 8,
    DECODE = 16,
    DIFF = 32,
    INFO = 64,
    CFLAGS = 128,
    LIVE = RUN | EXEC | ATTACH,
    SERVING = LIVE | DUMP,
    SHOWING = SERVING | DECODE,
    FILTERING = SHOWING | DIFF,
};

#define WHEN_FULL_CHOICES "wait|drop|overwrite"
#define FORMAT_CHOICES "text|json|trace"
#define PREFIX_CHOICES "current|legacy|none"
#define TILES_CHOICES "values|heatmap|stats"
#define ON_HANG_CHOICES "report|stop"
#define STATS_BY_CHOICES "site|op|kernel"
#define COLOR_CHOICES "auto|always|never"

/* clang-format off */
/* OPTION(identifier, name, letter or zero, its value or NULL, commands, help) */
#define OPTIONS(OPTION) \
    OPTION(DEVICE,      "device",      0,   "NAME",             SERVING | INFO | CFLAGS, "emu:SYSTEM, ttsim:PATH, pcie or pcie:N") \
    OPTION(REMOTE,      "remote",      0,   NULL,               EXEC | ATTACH | DUMP | INFO, "reach remote Wormhole chips too, under UMD's lock") \
    OPTION(ON,          "on",          0,   "CORES",            RUN, "the Tensix cores to run on, on every chip (0,0)") \
    OPTION(ON_ETH,      "on-eth",      0,   "CORES",            RUN, "the Ethernet cores to run on (0,0)") \
    OPTION(RISCS,       "riscs",       0,   "LIST",             RUN | CFLAGS, "the RISCs of a core that run kernels (BR)") \
    OPTION(CB,          "cb",          0,   "SPEC",             RUN, "a circular buffer: ID:FORMAT:PAGES[:HxW][@ADDRESS][=FILE.npy]") \
    OPTION(ARGS,        "args",        0,   "[RISC=]N,N...",    RUN, "run-time arguments, for get_arg_val()") \
    OPTION(DEFINE,      "define",      'D', "NAME[=VALUE]",     RUN, "a macro for the kernels") \
    OPTION(INCLUDE,     "include",     'I', "FOLDER",           RUN, "a folder of headers for the kernels") \
    OPTION(SEED,        "seed",        0,   "N",                RUN, "of the emulator's scheduler (0)") \
    OPTION(BUFFER_SIZE, "buffer-size", 0,   "BYTES",            RUN | CFLAGS, "of each core's print block (4096)") \
    OPTION(WHEN_FULL,   "when-full",   0,   WHEN_FULL_CHOICES,  RUN | EXEC | CFLAGS, "what a RISC does with a full ring (wait; drop on Ethernet)") \
    OPTION(WAIT_LIMIT,  "wait-limit",  0,   "SECONDS",          RUN | EXEC | CFLAGS, "how long it waits before it drops (5)") \
    OPTION(TIMEOUT,     "timeout",     0,   "SECONDS",          LIVE, "stop after this long") \
    OPTION(HANG_AFTER,  "hang-after",  0,   "SECONDS",          RUN | EXEC, "report a hang when nothing has moved for this long (30); 0 for never") \
    OPTION(ON_HANG,     "on-hang",     0,   ON_HANG_CHOICES,    RUN | EXEC, "after that report, keep serving or end the run (report)") \
    OPTION(ASSERTS,     "asserts",     0,   NULL,               RUN | EXEC, "turn tt-metal's ASSERT on, and report where one fails") \
    OPTION(TAP,         "tap",         0,   "LIST",             EXEC, "show every tile that passes through these circular buffers") \
    OPTION(FIND,        "find",        0,   "nan,inf",          EXEC, "name the first tile of each op that holds such a value") \
    OPTION(CAPTURE,     "capture",     0,   "FILE",             SERVING, "also write a capture; %r is the MPI rank, %h the host") \
    OPTION(SAVE_L1,     "save-l1",     0,   "FILE",             RUN | DUMP, "at the end, save one core's L1 as an image") \
    OPTION(IMAGE,       "image",       0,   "FILE",             DUMP, "read a saved L1 image instead of a device") \
    OPTION(FOLLOW,      "follow",      'f', NULL,               DECODE, "keep reading a capture that is still growing") \
    OPTION(SORT,        "sort",        0,   "time",             DECODE, "merge the RISCs by time") \
    OPTION(STATS,       "stats",       0,   NULL,               SHOWING, "show counts by site and by core instead of text") \
    OPTION(STATS_BY,    "stats-by",    0,   STATS_BY_CHOICES,   SHOWING, "show counts by site and core, by op or by kernel") \
    OPTION(NPY,         "npy",         0,   "FOLDER",           SHOWING, "also write each tile there as a NumPy file") \
    OPTION(FORMAT,      "format",      0,   FORMAT_CHOICES,     SHOWING, "text, JSON Lines, or a trace for Perfetto") \
    OPTION(PREFIX,      "prefix",      0,   PREFIX_CHOICES,     SHOWING, "0:1-2:BR, 0:(x=1,y=2):BR, or nothing before each line") \
    OPTION(TILES,       "tiles",       0,   TILES_CHOICES,      SHOWING, "how to show a whole tile") \
    OPTION(COLOR,       "color",       0,   COLOR_CHOICES,      SHOWING, "by default on a terminal, unless NO_COLOR is set") \
    OPTION(TIME,        "time",        0,   NULL,               SHOWING, "add the core's clock to each line") \
    OPTION(LOCATION,    "location",    0,   NULL,               SHOWING, "add the print's file and line to each line") \
    OPTION(CONTEXT,     "context",     0,   NULL,               SHOWING, "add the op and the kernel to each line") \
    OPTION(RANK,        "rank",        0,   "LIST",             DECODE, "only these MPI ranks") \
    OPTION(CHIP,        "chip",        0,   "LIST",             FILTERING, "only these chips") \
    OPTION(CORE,        "core",        0,   "CORES",            FILTERING, "only these Tensix cores") \
    OPTION(ETH_CORE,    "eth-core",    0,   "CORES",            FILTERING, "only these Ethernet cores") \
    OPTION(RISC,        "risc",        0,   "LIST",             FILTERING, "only these RISCs") \
    OPTION(LAUNCH,      "launch",      0,   "LIST",             FILTERING, "only these launches of each RISC, counted from 1") \
    OPTION(OP,          "op",          0,   "LIST",             FILTERING, "only these ops, by ttnn's id, as in 3,10-12") \
    OPTION(KERNEL,      "kernel",      0,   "NAME",             FILTERING, "only kernels with this name") \
    OPTION(SOURCE,      "source",      0,   "FILE[:LINES]",     FILTERING, "only prints in this file, and in these lines of it") \
    OPTION(BUFFER,      "buffer",      0,   "LIST",             FILTERING, "only tiles and states of these circular buffers") \
    OPTION(GREP,        "grep",        0,   "PATTERN",          SHOWING, "only lines that match this extended regular expression") \
    OPTION(PCC,         "pcc",         0,   "MINIMUM",          DIFF, "tiles pass with this Pearson correlation") \
    OPTION(ATOL,        "atol",        0,   "ERROR",            DIFF, "elements pass within this absolute error (0)") \
    OPTION(RTOL,        "rtol",        0,   "ERROR",            DIFF, "plus this share of the golden value (0)") \
    OPTION(HELP,        "help",        'h', NULL,               ~0, "show this help")
/* clang-format on */

#define OPTION_ENUMERATOR(identifier, name, letter, value, commands, help) OPTION_##identifier,
enum option_id { OPTIONS(OPTION_ENUMERATOR) OPTION_COUNT };

struct arguments {
    enum command_bit command;
    VECTOR(const char *) values[OPTION_COUNT]; /* each time that it was given */
    char **operands;                           /* null-terminated */
    size_t operand_count;
    const char *const *environment;
};

/* `argv` starts with the command's name. `arguments` is the caller's to free, also on failure. */
bool arguments_parse(struct arguments *arguments, enum command_bit command, int argc, char **argv,
                     struct dprint_error *error);
void arguments_free(struct arguments *arguments);
void arguments_print_help(FILE *out, enum command_bit command);

/* As in "--device". */
const char *option_name(enum option_id id);

/* The last value given, or null. A switch has an empty one. */
const char *option_value(const struct arguments *arguments, enum option_id id);

#define FOR_EACH_VALUE(value, arguments, id) VECTOR_FOR(value, &(arguments)->values[id])

/* These leave the result alone if the option was not given. */
bool option_choice(const struct arguments *arguments, enum option_id id, uint32_t *index, struct dprint_error *error);
bool option_number(const struct arguments *arguments, enum option_id id, uint64_t maximum, uint64_t *number,
                   struct dprint_error *error);
bool option_seconds(const struct arguments *arguments, enum option_id id, uint64_t *ns, struct dprint_error *error);

/* These join all that were given. */
bool option_cores(const struct arguments *arguments, enum option_id id, struct core_list *list,
                  struct dprint_error *error);
bool option_numbers(const struct arguments *arguments, enum option_id id, number_list *list,
                    struct dprint_error *error);
bool option_riscs(const struct arguments *arguments, enum option_id id, struct risc_list *list,
                  struct dprint_error *error);
