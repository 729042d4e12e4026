/* The patches in the wheel's real headers: kernels are compiled and linked, and their ELF files tell what they got. */
#include "decoder/events/site.h"
#include "host/watch/place.h"
#include "tests/metal/wheel.h"

#define HOOKS SOURCE_FOLDER "/tests/metal/hooks"
#define DATAFLOW_API "root/tt_metal/hw/inc/api/dataflow/dataflow_api.h"
#define EXEC "TT_METAL_RUNTIME_ROOT=root tt-dprint exec --device emu:"
#define VARIES DPRINT_WAIT_VARIES

static void prepare(void) {
    prepare_wheel();
    allow_message("--tap saw no page"); /* nothing runs */
}

TestSuite(wheel_hooks, .init = prepare);

/* The command that builds RISC.elf. There is no firmware, so its symbols stay undefined. */
static const char *build_command(const char *chip, const char *risc, const char *flags) {
    put_file("build.sh",
             BUILD_SCRIPT " \"$@\" -c -o $2.o && $TT_METAL_RUNTIME_ROOT/runtime/sfpi/compiler/bin/riscv-tt-elf-g++ "
                          "-nostdlib -Wl,--just-symbols=none.o,--unresolved-symbols=ignore-all,-e0 $2.o -o $2.elf\n");
    sh_ok("riscv64-unknown-elf-as -march=rv32i -o none.o /dev/null");
    return text_of("sh build.sh %s %s KERNEL -O2 -g %s", chip, risc, flags);
}

static void use_source(const char *name) {
    put_file("kernel_includes.hpp", text_of("#include \"" HOOKS "/%s\"\n", name));
}

static struct hang_kernel *open_kernel(const char *risc) {
    static struct kernel_file file;
    static struct hang_kernel kernel;
    struct dprint_error error;
    hang_kernel_free(&kernel);
    kernel_file_close(&file);
    file = (struct kernel_file){0};
    cr_assert(kernel_file_open(&file, text_of("%s.elf", risc), &error), "%s", error.message);
    hang_kernel_init(&kernel, &file, risc);
    return &kernel;
}

static struct hang_kernel *build(const char *chip, const char *options, const char *risc, const char *flags) {
    sh_ok(EXEC "%s %s -- %s", chip, options, build_command(chip, risc, flags));
    return open_kernel(risc);
}

static uint32_t line_of(const char *file, const char *comment) {
    return (uint32_t)strtoul(sh_ok("grep -n '// %s$' %s", comment, file), NULL, 10);
}

static void expect_mark(struct hang_kernel *kernel, const char *comment, uint32_t kind, uint32_t key, uint32_t wanted) {
    const uint32_t line = line_of(kernel->facts.source, comment);
    bool is_found = false;
    VECTOR_FOR(site, &kernel->sites) {
        struct place place;
        place_find(&place, kernel, site->address, 0);
        is_found |= site->kind == kind && site->key == key && site->wanted == wanted && place.line_count != 0 &&
                    place.lines[place.main_line].line == line;
    }
    cr_expect(is_found, "no mark for the line `%s`", comment);
}

static void expect_assertion(struct hang_kernel *kernel) {
    expect_mark(kernel, "assertion", DPRINT_WAIT_ASSERT, 0, line_of(kernel->facts.source, "assertion"));
}

static void check_dataflow(const char *chip, const char *risc) {
    use_source("dataflow.cpp");
    struct hang_kernel *kernel = build(chip, "--asserts", risc, "");
    expect_mark(kernel, "pages", DPRINT_WAIT_PAGES, 1, 2);
    expect_mark(kernel, "room", DPRINT_WAIT_ROOM, 2, VARIES);
    expect_mark(kernel, "equal", DPRINT_WAIT_SEMAPHORE_EQUAL, VARIES, 4);
    expect_mark(kernel, "least", DPRINT_WAIT_SEMAPHORE_LEAST, VARIES, 5);
    expect_mark(kernel, "down", DPRINT_WAIT_SEMAPHORE_LEAST, VARIES, 6);
    expect_mark(kernel, "reads", DPRINT_WAIT_NOC_READS, 0, VARIES);
    expect_mark(kernel, "writes", DPRINT_WAIT_NOC_WRITES, 0, VARIES);
    expect_mark(kernel, "atomics", DPRINT_WAIT_NOC_ATOMICS, 0, VARIES);
    expect_mark(kernel, "flush", DPRINT_WAIT_NOC, 0, 0);
    expect_mark(kernel, "transaction", DPRINT_WAIT_NOC, 0, 0);
    expect_mark(kernel, "remote pages", DPRINT_WAIT_REMOTE_PAGES, 30, 7);
    expect_mark(kernel, "remote room", DPRINT_WAIT_REMOTE_ROOM, 31, 8);
    expect_mark(kernel, "fabric", DPRINT_WAIT_FABRIC, 0, 0);
    expect_assertion(kernel);
    const struct kernel_facts *facts = &kernel->facts;
    cr_expect_eq(facts->pushes.constant, 0x70);
    cr_expect_eq(facts->pops.constant, 0x80);
    cr_expect_eq(facts->semaphores.constant, 0x8);
    cr_expect(facts->signals && facts->signals_locally);
    cr_expect(facts->unmarked_waits == 0 && facts->unlisted_uses == 0);
}

static const struct kernel_use *find_use(const struct hang_kernel *kernel, uint32_t kind, const char *comment) {
    VECTOR_FOR(use, &kernel->facts.uses) {
        if (use->kind == kind && use->line.line == line_of(kernel->facts.source, comment)) {
            return use;
        }
    }
    cr_assert_fail("no use for the line `%s`", comment);
    return NULL;
}

static void check_remote(const char *chip) {
    static const struct {
        const char *comment;
        uint32_t kind;
    } waits[] = {
        {"close", DPRINT_WAIT_FABRIC_CLOSE},      {"ready", DPRINT_WAIT_FABRIC_READY},
        {"pool", DPRINT_WAIT_HEADER_POOL},        {"socket pages", DPRINT_WAIT_SOCKET_PAGES},
        {"socket room", DPRINT_WAIT_SOCKET_ROOM}, {"socket barrier", DPRINT_WAIT_SOCKET_ROOM},
        {"pipe pages", DPRINT_WAIT_PIPE_PAGES},   {"pipe room", DPRINT_WAIT_PIPE_ROOM},
        {"node pages", DPRINT_WAIT_PIPE_PAGES},   {"node room", DPRINT_WAIT_PIPE_ROOM},
        {"node barrier", DPRINT_WAIT_PIPE_ROOM},
    };
    use_source("remote.cpp");
    struct hang_kernel *kernel = build(chip, "", "brisc", "");
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        expect_mark(kernel, waits[i].comment, waits[i].kind, 0, 0);
    }
    expect_mark(kernel, "remote barrier", DPRINT_WAIT_REMOTE_ROOM, 31, 0);
    cr_expect(kernel->facts.unmarked_waits == 0 && kernel->facts.unlisted_uses == 0);
    place_find_uses(kernel);
    find_use(kernel, DPRINT_USE_FABRIC_SIGNAL, "fabric signal");
    find_use(kernel, DPRINT_USE_MULTICAST, "multicast");
    find_use(kernel, DPRINT_USE_MUX_END, "end");
    cr_expect_str_eq(find_use(kernel, DPRINT_USE_LOCAL_SIGNAL, "reset")->subject, "done_sem");
    cr_expect_not(kernel->facts.signals, "neither a subtraction nor a word for a router is a signal");
}

static void check_compute(const char *chip) {
    use_source("compute.cpp");
    struct hang_kernel *kernel = build(chip, "", "trisc0", "-DENABLE_LLK_ASSERT -DENABLE_LLK_ASSERT_ONLY");
    expect_mark(kernel, "pages", DPRINT_WAIT_PAGES, 1, 2);
    expect_mark(kernel, "poll", DPRINT_WAIT_COPROCESSOR, 0, 0);
    expect_mark(kernel, "sync", DPRINT_WAIT_COPROCESSOR, 0, 0);
    expect_mark(kernel, "mailbox", DPRINT_WAIT_MAILBOX, 0, 0);
    expect_assertion(kernel);
    cr_expect_eq(kernel->facts.pops.constant, 0x80);

    expect_mark(build(chip, "", "trisc1", ""), "acquire", DPRINT_WAIT_QUEUED, 0, 0);

    kernel = build(chip, "", "trisc2", "");
    expect_mark(kernel, "room", DPRINT_WAIT_ROOM, 2, 3);
    expect_mark(kernel, "wait", DPRINT_WAIT_QUEUED, 0, 0);
    cr_expect_eq(kernel->facts.pushes.constant, 0x10);
}

/* A patch that does not match gives a warning, on which these tests fail. */
Test(wheel_hooks, every_hook_is_there_on_wormhole) {
    check_dataflow("wormhole", "ncrisc");
    check_remote("wormhole");
    check_compute("wormhole");
}

Test(wheel_hooks, every_hook_is_there_on_blackhole) {
    check_dataflow("blackhole", "brisc");
    check_remote("blackhole");
    check_compute("blackhole");
}

Test(wheel_hooks, every_patch_for_the_old_tree_matches_too) {
    expect_lacks(sh("for chip in wormhole blackhole; do TT_METAL_HOME=" OLD_ROOT
                    " tt-dprint exec --device emu:$chip --asserts --tap all true || echo known form >&2; done")
                     .err,
                 "known form");
}

Test(wheel_hooks, barriers_on_a_shared_noc_keep_their_marks) {
    use_source("dataflow.cpp");
    struct hang_kernel *kernel = build("blackhole", "", "brisc", "-DNOC_MODE=1");
    expect_mark(kernel, "reads", DPRINT_WAIT_NOC, 0, 0);
    cr_expect_eq(kernel->facts.unmarked_waits, 0);
}

static bool list_site(void *list, const struct event *event, struct dprint_error *error) {
    (void)error;
    struct site *site = event->type == EVENT_SITE ? site_create(event->data, event->size) : NULL;
    if (site != NULL) {
        bytes_printf(list, "%s:%u ", site->view.file, site->view.line);
        site_destroy(site);
    }
    return true;
}

static void expect_tap(const char *risc, const char *comment) {
    SCOPED_BY(kernel_file_close) struct kernel_file file = {0};
    SCOPED(bytes) list = {0};
    struct dprint_error error;
    cr_assert(kernel_file_open(&file, text_of("%s.elf", risc), &error) &&
              kernel_file_events(&file, list_site, &list, &error));
    const char *source = open_kernel(risc)->facts.source;
    expect_has(bytes_string(&list), text_of("%s:%u ", basename(source), line_of(source, comment)));
}

Test(wheel_hooks, a_tap_has_the_line_that_pushes_by_any_of_the_ways) {
    use_source("dataflow.cpp");
    build("wormhole", "--tap all", "brisc", "");
    expect_tap("brisc", "function");
    expect_tap("brisc", "circular buffer");
    expect_tap("brisc", "dataflow buffer");

    use_source("compute.cpp");
    build("blackhole", "--tap all", "trisc2", "");
    expect_tap("trisc2", "function");
}

/* Edits a file in a copy of the tree, whose other files are links. */
static void edit(const char *file, const char *sed_script) {
    sh_ok("[ ! -h root/tt_metal ] || { rm root/tt_metal && cp -rs \"$TTNN_WHEEL\"/ttnn/tt_metal root; } && "
          "cp %s before && sed -i -E '%s' %s && ! cmp -s before %s",
          file, sed_script, file, file);
}

Test(wheel_hooks, a_harmless_change_of_a_function_still_matches) {
    edit(DATAFLOW_API,
         "/^void cb_push_back/,/^}/ { s/\\) \\{$/) { /; s/(num_pages\\)) \\{/\\1 noexcept \\/* { *\\/\\n{/; "
         "s/operand/buffer/g }");
    use_source("dataflow.cpp");
    cr_expect_eq(build("wormhole", "--tap all", "brisc", "")->facts.pushes.constant, 0x70);
}

Test(wheel_hooks, a_miss_is_said_once_and_reaches_the_kernels_file) {
    edit(DATAFLOW_API, "s/^void cb_pop_front/void (cb_pop_front)/; s/\\(pages_received < num_pages\\)/(num_pages > "
                       "pages_received)/");
    use_source("dataflow.cpp");
    const char *warning = "lacks the known form of `cb_wait_front`, `cb_pop_front`, so ";
    cr_expect_eq(count_of(sh(EXEC "wormhole -- %s", build_command("wormhole", "brisc", "")).err, warning), 1);
    cr_expect_eq(open_kernel("brisc")->facts.unmarked_waits, 1u << DPRINT_WAIT_PAGES);
    cr_expect_eq(open_kernel("brisc")->facts.unlisted_uses, USE_BIT(DPRINT_USE_POP));
    cr_expect_eq(count_of(sh(EXEC "wormhole true").err, warning), 1, "with a warm cache");
}

Test(wheel_hooks, an_option_is_refused_only_on_a_chip_that_lacks_its_hook) {
    edit("root/tt_metal/hw/ckernels/blackhole/metal/llk_io/llk_io_pack.h", "s/void llk_push_tiles/void push/");
    expect_failure(sh(EXEC "blackhole --tap all true"), 2, "lack the known form of `llk_push_tiles`");
    expect_output(sh(EXEC "wormhole --tap all true"), "");

    edit("root/tt_metal/hw/inc/internal/debug/assert_common.h", "s/lightweight_assert_trap/trap/");
    expect_failure(sh(EXEC "wormhole --asserts true"), 2, "--asserts does not work with the tt-metal in ");
}

struct sizes {
    long code, data, frames;
};

static struct sizes measure(const char *runner, const char *flags, unsigned rounds) {
    put_file("kernel_includes.hpp",
             text_of("template <int n> __attribute__((always_inline)) inline void wait() {\n"
                     "    cb_wait_front(n %% 8, n);\n"
                     "    cb_reserve_back(9, n);\n"
                     "    noc_semaphore_wait(reinterpret_cast<volatile uint32_t *>(0x20000), n);\n"
                     "    noc_async_writes_flushed();\n"
                     "    if constexpr (n > 1) { wait<n - 1>(); }\n"
                     "}\n"
                     "void kernel_main() { wait<%u>(); }\n",
                     rounds));
    sh_ok("%s %s", runner, build_command("wormhole", "ncrisc", flags));
    char *text = (char *)sh_ok("riscv64-unknown-elf-size -A ncrisc.elf | awk '/^\\.text/ { code += $2 } "
                               "/^\\.s?(data|bss|rodata)/ { data += $2 } END { print code, data + 0 }'; "
                               "riscv64-unknown-elf-readelf --debug-dump=frames ncrisc.elf | "
                               "awk '/def_cfa_offset/ { bytes += $2 } END { print bytes + 0 }'");
    struct sizes sizes = {.code = strtol(text, &text, 10)};
    sizes.data = strtol(text, &text, 10);
    sizes.frames = strtol(text, &text, 10);
    return sizes;
}

Test(wheel_hooks, a_wait_adds_8_bytes_and_no_data_or_stack) {
    /* A link without LTO keeps tt-metal's functions that nothing calls. */
    enum { WAITS_IN_A_ROUND = 4, ROUNDS = 16, UNUSED_WAITS = 4, SHARED_BYTES = 96 };
    const struct sizes plain = measure("TT_METAL_RUNTIME_ROOT=root", "", ROUNDS);
    const struct sizes without = measure(EXEC "wormhole --", "-DDPRINT_WITHOUT_=4", ROUNDS);
    cr_expect_eq(open_kernel("ncrisc")->sites.count, 0);
    const struct sizes marked = measure(EXEC "wormhole --", "", ROUNDS);
    const long waits = (long)open_kernel("ncrisc")->sites.count;
    const long least = (long)WAITS_IN_A_ROUND * ROUNDS;
    cr_expect(waits >= least && waits <= least + UNUSED_WAITS);
    cr_expect_leq(marked.code - without.code, 8 * waits + SHARED_BYTES);
    cr_expect_leq(marked.data, plain.data);
    cr_expect_leq(marked.frames, plain.frames);
}
