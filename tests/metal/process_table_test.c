/* Which process has which chip, with kernels on the emulator. Idle children of this test stand for the processes. */
#include <signal.h>
#include <sys/prctl.h>

#include "host/exec/process_table.h"
#include "tests/metal/install.h"
#include "tests/support/rig.h"

static struct show_options show_options;
static struct exec_options exec_options;
static struct live_options live = {.show = &show_options, .operands = (char *[]){"true", NULL}};
static struct service service;
static struct builds builds = {.options = &exec_options, .service = &service};
static struct control control = {.folder.data = "."};
static struct cards cards = {.service = &service};
static struct process_table table = {.service = &service, .cards = &cards, .builds = &builds, .control = &control};
static struct dprint_error error;
static const char *kernel;

static void name_op(void *context, uint32_t process, uint32_t op) {
    process_table_name_op(context, process, op);
}

static void start_serving(void) {
    make_install();
    kernel = build_kernel("k.c", "", "DPRINT(\"hello\\n\");");
    setenv("TT_METAL_RUNTIME_ROOT", "metal", 1);
    setenv("TT_METAL_DPRINT_FILE", "usual.txt", 1);
    cr_assert(service_open(&service, &live, SERVICE_OBSERVES, &error) &&
                  service_open_device(&service, "emu:n300", &error) && builds_open(&builds, live.operands, &error) &&
                  builds_choose(&builds, service.selection, &error) != NULL && service_start(&service, &error) &&
                  dprint_server_add_elf(service.server, kernel, &error),
              "%s", error.message);
    server_set_hooks(service.server, &(struct server_hooks){.name_op = name_op, .context = &table});
}

static void finish_serving(void) {
    service_finish_server(&service);
    process_table_clear(&table);
    cr_expect_eq(service_finish_output(&service), 0);
}

TestSuite(process_table, .init = start_serving);

/* The variables are a null-terminated list. */
static struct metal_process *open_chips(const char *const *variables) {
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(pause());
    }
    struct metal_process *process =
        process_table_find(&table, &(struct process_request){REQUEST_VARIABLES, pid, "+", variables});
    cr_assert(process_table_give_chips(&table, process, true));
    return process;
}

static void print_on(struct dprint_core core) {
    cr_assert(dprint_device_launch(service.device, core, &kernel, 1, &error), "%s", error.message);
    while (dprint_device_advance(service.device)) {
    }
}

static void give_log(struct metal_process *process, const char *text) {
    const char *name = text_of("log-%d", process->pid);
    put_file(name, text);
    op_names_follow(&process->names, name);
}

#define ENTRY(name) "- runtime_entry:\n    runtime_id: 1\n    name: " name "\n"

Test(process_table, two_at_once_have_their_own_chips_cores_files_and_ops) {
    struct metal_process *first = open_chips(
        (const char *[]){"TT_VISIBLE_DEVICES=0", "TT_METAL_DPRINT_CORES=1,0", "TT_METAL_DPRINT_FILE=first.txt", NULL});
    struct metal_process *second = open_chips((const char *[]){"TT_VISIBLE_DEVICES=1", "TT_METAL_DPRINT_CHIPS=0",
                                                               "TT_METAL_DPRINT_FILE=second.txt",
                                                               "TT_METAL_DPRINT_PREPEND_DEVICE_CORE_RISC=0", NULL});
    give_log(first, ENTRY("Add"));
    give_log(second, ENTRY("Sum"));
    cr_expect_str_eq(server_op_texts(service.server, 0, 1).name, "Add");
    cr_expect_str_eq(server_op_texts(service.server, 1, 1).name, "Sum");
    for (uint32_t i = 0; i < 4; i++) {
        print_on(CORE(i / 2, i % 2, 0));
    }
    finish_serving();
    expect_output(sh("cat first.txt; echo and; cat second.txt usual.txt"), "0:1-0:BR: hello\nand\nhello\nhello\n");
}

Test(process_table, a_parent_gets_its_chips_and_its_variables_back_from_a_child) {
    struct metal_process *parent = open_chips((const char *[]){"TT_METAL_DPRINT_FILE=usual.txt", NULL});
    give_log(parent, ENTRY("Add"));
    print_on(CORE(0, 0, 0));
    open_chips((const char *[]){"TT_METAL_DPRINT_CORES=1,0", "TT_METAL_DPRINT_FILE=child.txt", NULL});
    cr_expect_null(server_op_texts(service.server, 0, 1).name);
    print_on(CORE(0, 0, 0));
    print_on(CORE(0, 1, 0));
    cr_assert(process_table_give_chips(&table, parent, true));
    cr_expect_str_eq(server_op_texts(service.server, 0, 1).name, "Add");
    print_on(CORE(0, 0, 0));
    finish_serving();
    expect_output(sh("cat usual.txt; echo and; cat child.txt"),
                  "0:0-0:BR: hello\n0:0-0:BR: hello\nand\n0:1-0:BR: hello\n");
}

Test(process_table, a_log_in_another_form_gets_one_warning) {
    give_log(open_chips((const char *[]){"TT_METAL_DPRINT_FILE=usual.txt", NULL}), "{\"op\": 1}\n{\"op\": 2}\n");
    cr_assert_not_null(freopen("errors", "w", stderr));
    cr_expect_null(server_op_texts(service.server, 0, 1).name);
    cr_expect_null(server_op_texts(service.server, 0, 2).name);
    finish_serving();
    cr_expect_eq(count_of(sh_ok("cat errors"), "warning: ops have no names"), 1);
}
