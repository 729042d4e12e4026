/*
 * The real driver and the real ttnn on simulated chips, in a guest. A boot and each start of Python there are slow, so
 * one test takes a system through all of its cases. job.py has the steps that they name.
 */
#include <signal.h>
#include <stdlib.h>

#include "tests/hang/unwrapped.h"
#include "tests/ttnn/ttnn.h"

#define JOB "python -m job "
#define ASK "exec $BUILD/tests/guest/relay ask jobs -c \"$COMMAND\""

/* The command writes its server's process id, so that another can find it. */
#define EXEC "tt-dprint exec --hang-after 10 -- sh -c 'echo $TT_DPRINT_SERVER > server; %s' 2>&1"

/* Of 80 cores, with a pause of 100 ms after each sweep. Its rate in the guest would show only the host's load. */
#define STOCK_VISITS_PER_SECOND 800ul

static struct child guest;

static void require_guest(void) {
    if (getenv("GUEST_KERNEL") == NULL || getenv("KMD_MODULE") == NULL) {
        skip_without("GUEST_KERNEL, an unpacked Debian kernel, and KMD_MODULE, tt-kmd built for it");
    }
    require_ttnn();
}

static void stop_guest(void) {
    if (guest.process != 0) {
        kill(guest.process, SIGKILL);
    }
}

TestSuite(guest, .init = require_guest, .fini = stop_guest);

/* `dump` takes the firmware that a cache has last seen, so each system has a cache of its own. */
static void boot(const char *system, const char *library, int cards) {
    guest = child_start(
        text_of("exec $SOURCE/tests/guest/boot $BUILD %s %d \"$TT_METAL_CACHE/guest-%s\"", library, cards, system));
    child_await(&guest, "the guest is ready");
}

static struct child start_in_guest(const char *command) {
    setenv("COMMAND", command, 1);
    return child_start(ASK);
}

static struct result in_guest(const char *command) {
    setenv("COMMAND", command, 1);
    return sh(ASK);
}

static unsigned long number_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    cr_assert_not_null(found, "'%s' is not in:\n%s", label, text);
    return strtoul(found + strlen(label), NULL, 10);
}

/* ---- What the steps must show. ---- */

/* Our numbers of the chip and the core stand before each line, and tt-metal's are in it. */
static void expect_a_line_of_each_core(const char *output) {
    put_file("output", output);
    expect_output(sh("grep -E '^(.*):BR: \\1 is here$' output | sort -u | wc -l"),
                  text_of("%lu\n", number_after(output, "cores ")));
    cr_expect_eq(count_of(output, " is here\n"), number_after(output, "cores "));
}

static void expect_whole_flood(const char *output, int chip) {
    put_file("output", output);
    expect_output(sh("sed -n 's/^%d:0-0:BR: line //p' output", chip), sh_ok("seq 0 299"));
}

/* As plain tt-metal computes them on the same simulator, outside the guest. */
static void expect_plain_bits(const char *output, const char *chip, size_t chips) {
    use_chip(chip);
    const char *bits = sh_ok("\"$TTNN_PYTHON\" $SOURCE/tests/guest/job.py ops | grep ^bits");
    cr_expect_eq(count_of(output, bits), chips, "%s", output);
}

static void expect_hang(const char *report, int chip) {
    expect_has(unwrapped(report), text_of(" on chip %d\n", chip));
    expect_has(report, "waits in noc_semaphore_wait");
    expect_has(unwrapped(report), "On core 1,0");
    expect_has(unwrapped(report), "may have gone to the wrong core");
}

/* ---- The cases. ---- */

/* The job's last step is `hang`. Returns all that it has written. */
static const char *see_hang_and_kill_server(struct child *job, int chip) {
    child_await(job, "tt-dprint: hang: ");
    const struct result dump = in_guest("tt-dprint dump $TT_METAL_CACHE/tt-dprint-cache 2>&1");
    expect_hang(dump.out, chip);
    expect_failure(in_guest("tt-dprint attach $TT_METAL_CACHE/tt-dprint-cache"), 1,
                   text_of("it already has a print server, PID %lu,", number_after(sh_ok("cat server"), "")));
    expect_output(in_guest("kill -9 $(cat server)"), "");
    const char *output = child_finish(job, 0).out;
    expect_hang(output, chip);
    cr_expect_eq(count_of(output, "tt-dprint: error") + count_of(output, "tt-dprint: warning"), 0, "%s", output);
    return output;
}

/* The reset needs the cards to itself, and it gets them beside two servers. Returns the job's output. */
static const char *check_system(const char *chip, int chips) {
    struct child colleague = start_in_guest("tt-dprint exec -- sh -c 'echo $$ > idler; echo idle; exec sleep inf'");
    child_await(&colleague, "idle\n");

    struct child job = start_in_guest(text_of(EXEC, JOB "ops; python -m reset; " JOB "prints flood idle hang"));
    const char *output = see_hang_and_kill_server(&job, chips - 1);
    expect_plain_bits(output, chip, (size_t)chips);
    expect_has(output, "the cards are reset\n");
    expect_a_line_of_each_core(output);
    expect_whole_flood(output, chips - 1);

    const struct result tests = in_guest("python -m pytest -p tt_dprint.plugin -p no:cacheprovider --dprint "
                                         "--pyargs test_chips");
    cr_expect_eq(tests.status, 0, "%s", tests.out);
    expect_has(tests.out, " 1 passed");

    in_guest("kill $(cat idler)");
    expect_result(child_finish(&colleague, 0), 128 + SIGTERM, "idle\n", "");
    return output;
}

Test(guest, a_wormhole_is_served_and_costs_less_than_under_stock_while_idle) {
    boot("n150", "$TTSIM_DIR/libttsim_wh.so", 1);
    const char *ours = check_system("wh", 1);
    const char *stock = in_guest("TT_METAL_DPRINT_CORES=all " JOB "idle").out;
    const unsigned long bytes_per_core = number_after(stock, "idle bytes ") / number_after(stock, "idle aims ");
    cr_expect_lt(number_after(ours, "idle bytes "), STOCK_VISITS_PER_SECOND * bytes_per_core);
    cr_expect_lt(number_after(ours, "idle aims "), STOCK_VISITS_PER_SECOND);
}

Test(guest, two_blackholes_are_served) {
    boot("p300", "$TTSIM_DIR/libttsim_bh_x2.so", 2);
    check_system("bh", 2);
}

/*
 * ttsim 1.10 stops at the first broadcast of its own Ethernet firmware. In fast dispatch a router answers the queue
 * only every 70,000 clocks, and UMD's time-outs expire on a simulator.
 */
Test(guest, the_remote_chip_of_an_n300_is_served_with_little_of_its_queue) {
    if (getenv("TTSIM_N300") == NULL) {
        skip_without("TTSIM_N300, a ttsim of an N300 that lets Ethernet cores multicast at any alignment");
    }
    boot("n300", "$TTSIM_N300", 1);
    struct child job =
        start_in_guest(text_of(EXEC, "TT_METAL_SLOW_DISPATCH_MODE=1 " JOB "idle share prints flood hang"));
    const char *output = see_hang_and_kill_server(&job, 1);
    cr_expect_gt(number_after(output, "our requests "), 0);
    cr_expect_leq(100 * number_after(output, "our requests "), 5 * number_after(output, "all requests "));
    expect_a_line_of_each_core(output);
    expect_whole_flood(output, 1);
}
