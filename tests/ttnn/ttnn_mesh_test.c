/* Hangs and the mesh variables on two and four Blackholes. tests/ttnn/hangs/mesh.py has the cases. */
#include <stdlib.h>

#include "tests/hang/unwrapped.h"
#include "tests/ttnn/ttnn.h"

#define HANGS TTNN_TESTS "/hangs"
#define STOP "--hang-after 0.3 --on-hang stop"

static void use_system(const char *library, const char *descriptor) {
    use_chip("bh");
    sh_ok("ln -sf \"%s\" bh/libttsim.so && cp " TTNN_TESTS "/%s bh/cluster_descriptor.yaml", library, descriptor);
}

/* ttsim 1.10 starts a Blackhole's Ethernet kernels itself, at the addresses of an older firmware. */
static void use_fabric(const char *variable, const char *descriptor) {
    if (getenv(variable) == NULL) {
        skip_without(text_of("%s, a ttsim that leaves the go signal of Ethernet cores to tt-metal", variable));
    }
    setenv("TT_METAL_FABRIC_ROUTER_SYNC_TIMEOUT_MS", "600000", 1); /* it counts the host's time */
    use_system(getenv(variable), descriptor);
}

TestSuite(ttnn_mesh, .init = require_ttnn);

static struct result run_case(const char *variables, const char *options, const char *name) {
    return run_ttnn(variables, options, text_of(HANGS "/mesh.py %s", name));
}

/* The report from its second line on. */
static const char *hang(const char *name) {
    struct result result = run_case("", STOP, name);
    expect_failure(result, 1, "tt-dprint: hang: ");
    expect_lacks(result.err, "deadlock");
    const char *report = strstr(unwrapped(result.err), "tt-dprint: hang: ");
    cr_assert(report != NULL);
    cr_expect_lt(count_of(report, "\n"), 24);
    return strchr(report, '\n') + 1;
}

static void expect_start(const char *report, const char *start) {
    cr_expect(strncmp(report, start, strlen(start)) == 0, "'%s' does not lead:\n%s", start, report);
}

static const char *line_of(const char *comment) {
    return text_of("exchange.cpp:%s",
                   sh_ok("grep -n '// %s$' " HANGS "/exchange.cpp | cut -d: -f1 | tr -d '\\n'", comment));
}

/* The system's mesh is a column here, though the script opens a row. */
Test(ttnn_mesh, the_mesh_variables_count_as_tt_metal_does) {
    use_system("$TTSIM_DIR/libttsim_bh_x2.so", "two_blackholes.yaml");
    expect_output(run_case("'TT_METAL_DPRINT_MESH_COORDS=(1,0)'", "", "prints"), "1:0-0:BR: here\n");
    expect_output(run_case("'TT_METAL_DPRINT_NODES=(M0,D0)'", "", "prints"), "0:0-0:BR: here\n");
    expect_result(run_case("'TT_METAL_DPRINT_MESH_COORDS=(0,1)'", "", "prints"), 0, "",
                  "names (0,1), where this process has no chip. In the whole system's mesh, it has (0,0), (1,0)");
}

Test(ttnn_mesh, each_chip_has_a_line_with_its_place_and_its_op) {
    use_system("$TTSIM_DIR/libttsim_bh_x2.so", "two_blackholes.yaml");
    const char *report = hang("one_chip_stuck");
    expect_start(report, "  On core 0,0 of chip 1, BR waits at ");
    expect_has(report, "\n  Chip 1 (mesh 0,1)  stuck in op 1 (GenericOpDeviceOperation)\n"
                       "  Chip 0 (mesh 0,0)  idle after op 2 (GenericOpDeviceOperation); has finished op 1\n");
}

Test(ttnn_mesh, each_reason_for_a_missing_signal_reads_differently) {
    use_fabric("TTSIM_FABRIC", "two_blackholes.yaml");
    expect_start(hang("absent"), "  Chip 1 (mesh 0,1) has not launched op 1, and runs nothing.\n");
    expect_start(hang("skipped"), "  Chip 1 (mesh 0,1) never launched op 1: it has gone on to op 2 (");
    expect_has(hang("stray"), "\n  On core 2,0 of chip 0, where nobody waits for it, that semaphore holds the 1");

    const char *report = hang("too_few");
    expect_start(report, "  Chip 1 (mesh 0,1) has finished op 1, and a signal over the fabric is still missing.\n");
    expect_has(report, text_of("BR waits at %s for the semaphore at 0x", line_of("wait")));
    expect_has(report, " (arrivals) to be 3; it is 2.\n");
    expect_has(report,
               text_of("can come from %s on BR of core 0,0 of chip 1, which has finished.\n", line_of("signal")));
    expect_has(report, "On core 0,0 of chip 1, that semaphore is 3.\n");
    expect_has(report, "Fabric: all 4 routers run");
}

Test(ttnn_mesh, a_sender_that_has_not_opened_its_connection_is_named) {
    use_fabric("TTSIM_FABRIC", "two_blackholes.yaml");
    expect_start(
        hang("not_opened"),
        text_of("  On core 0,0 of chip 0, BR waits at %s for room in the fabric, but no router of its chip has a "
                "connection open to that core.\n",
                line_of("room")));
}

Test(ttnn_mesh, an_ops_mux_prints_and_hangs_like_its_other_kernels) {
    use_fabric("TTSIM_FABRIC", "two_blackholes.yaml");
    struct result healthy = run_case("", "--prefix none", "mux_prints");
    expect_output(healthy, "mux\nmux\n");
    expect_lacks(healthy.err, "tt-dprint");
    expect_has(hang("mux_not_ended"), "\n  No kernel of the op calls fabric_endpoint_terminate.\n");
    const char *report = hang("mux_not_ready");
    expect_start(report, "  The op's mux, tt_fabric_mux.cpp on core ");
    expect_has(report, "BR waits at minimal_default_writer.cpp:");
}

Test(ttnn_mesh, of_four_chips_the_one_that_is_behind_leads) {
    use_fabric("TTSIM_FABRIC_X4", "four_blackholes.yaml");
    const char *report = hang("last_of_four_behind");
    expect_start(report,
                 "  Chip 3 (mesh 1,1) is behind: it is still in op 3 (GenericOpDeviceOperation), while 3 other");
    expect_has(report, "stuck in op 4 (AllGatherDeviceOperation)");
    expect_has(report, "stuck in op 5 (AllGatherDeviceOperation)");
    expect_has(report, "Fabric: all 16 routers run");
}
