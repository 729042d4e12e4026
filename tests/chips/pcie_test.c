/* The card back end, against the model of the driver. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/chips/mmio.h"
#include "host/chips/pcie.h"
#include "tests/support/driver_model.h"
#include "tests/support/rig.h"
#include "util/clock.h"
#include "util/process.h"
#include "util/random.h"

TestSuite(pcie, .init = enter_test_folder);

static struct dprint_error error;

static struct dprint_device *open_cards(bool observe, const char *visible) {
    return dprint_device_open("pcie",
                              &(struct dprint_device_options){
                                  .size = sizeof(struct dprint_device_options), .observe = observe, .visible = visible},
                              &error);
}

static bool read_word(struct dprint_device *device, uint32_t chip) {
    uint32_t word = 0;
    return dprint_device_read(device, CORE(chip, 1, 1), 0x20000, &word, sizeof word, &error);
}

Test(pcie, kernels_run_on_every_working_core_and_no_other) {
    static const char *const systems[][2] = {{"n150", "72\n"}, {"n300", "128\n"}, {"p300", "240\n"}};
    put_kernel("k.c", "",
               "DPRINT(\"{}:{}-{}\\n\", get_chip_id(), get_absolute_logical_x(), get_absolute_logical_y());");
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        expect_output(sh("TT_DEVICE_LOCK_PATH=lock TEST_MODEL=%s tt-dprint run --device pcie --on all --riscs TR1 k.c "
                         "| grep -Ec '^(.*):TR1: \\1$'",
                         systems[i][0]),
                      systems[i][1]);
    }
}

Test(pcie, any_run_of_words_reaches_any_core_local_or_remote) {
    uint64_t random = 1;
    model_start("t3000");
    struct dprint_device *device = open_cards(false, NULL);
    cr_assert(device != NULL && dprint_device_chip_count(device) == 8, "%s", error.message);
    for (int round = 0; round < 300; round++) {
        uint32_t out[700];
        uint32_t in[700];
        bool ethernet = round % 5 == 0;
        struct dprint_core core = {random_below(&random, 8), ethernet, ethernet ? 0 : random_below(&random, 8),
                                   random_below(&random, ethernet ? 16 : 8)};
        uint32_t address = (ethernet ? 0x20000 : 0xFF800) + 4 * random_below(&random, 600); /* around a window's end */
        uint32_t size = 4 + 4 * random_below(&random, round % 2 == 0 ? 3 : COUNT_OF(out));
        for (size_t i = 0; i < COUNT_OF(out); i++) {
            out[i] = i % 3 == 0 ? UINT32_MAX : (uint32_t)random_next(&random);
        }
        cr_assert(dprint_device_write(device, core, address, out, size, &error) &&
                      dprint_device_read(device, core, address, in, size, &error),
                  "%s", error.message);
        cr_assert(memcmp(in, out, size) == 0 &&
                  memcmp(emulator_core(model.emulator, core)->l1 + address, out, size) == 0);
    }
    dprint_device_close(device);
}

Test(pcie, an_observer_changes_nothing_by_opening_holds_two_windows_and_reaches_remote_chips) {
    model_start("n300");
    struct dprint_device *device = open_cards(true, NULL);
    cr_expect((model.nodes[0].last_open_flags & O_APPEND) != 0 && model.nodes[0].windows_held == 2);
    cr_expect(dprint_device_chip(device, 1)->is_remote && read_word(device, 1));
    dprint_device_close(device);
    cr_expect_eq(model.nodes[0].windows_held, 0);
}

Test(pcie, nodes_that_cannot_be_opened_do_not_count) {
    static const int refusals[] = {EPERM, EACCES, EAGAIN, ENXIO};
    model_start("t3000");
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        model.nodes[3].open_error = refusals[i];
        struct dprint_device *all = open_cards(true, NULL);
        struct dprint_device *first = open_cards(true, "0");
        cr_assert(all != NULL && first != NULL && dprint_device_chip_count(all) == 6, "%s", error.message);
        cr_expect_str_eq(dprint_device_chip(first, 0)->place, "0000:3e:00.0 (node 2)");
        dprint_device_close(all);
        dprint_device_close(first);
    }
}

Test(pcie, visible_devices_are_read_as_umd_reads_them) {
    static const struct {
        const char *text;
        uint32_t cards;
    } cases[] = {{"3f:00", 1}, {":3", 3}, {"00.0", 4}, {" 1 ,, 0000:40:00.0,", 2}, {"2,2,3f:", 1}};
    model_start("t3000");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct dprint_device *device = open_cards(true, cases[i].text);
        cr_assert_not_null(device, "%s", error.message);
        cr_expect_eq(dprint_device_chip_count(device), 2 * cases[i].cards, "%s", cases[i].text);
        dprint_device_close(device);
    }
    cr_expect_null(open_cards(true, ""));
    expect_has(error.message, "TT_VISIBLE_DEVICES is empty");
    cr_expect_null(open_cards(true, "41:00"));
    expect_has(error.message, "the PCI address of a chip that is there");
}

Test(pcie, beside_a_busy_tt_metal_a_spare_window_is_found_or_missed_aloud) {
    model_start("p150");
    model.nodes[0].windows_of_others = 160;
    struct dprint_device *device = open_cards(true, NULL);
    cr_expect(device != NULL && read_word(device, 0) && model.nodes[0].windows_held == 2);
    dprint_device_close(device);
    model.nodes[0].windows_of_others = 201;
    cr_expect_null(open_cards(true, NULL));
    expect_has(error.message, "has no free window");
}

Test(pcie, chips_count_in_pci_order_after_the_visible_ones_are_chosen) {
    model_start("t3000");
    struct dprint_device *device = open_cards(false, "3, 0000:3e:00.0");
    cr_assert(device != NULL && dprint_device_chip_count(device) == 4, "%s", error.message);
    cr_expect_str_eq(dprint_device_chip(device, 0)->place, "0000:3e:00.0 (node 2)");
    cr_expect_str_eq(dprint_device_chip(device, 2)->place, "remote, behind 0000:3e:00.0 (node 2)");
    dprint_device_close(device);
    expect_failure(sh("TEST_MODEL=t3000 TT_METAL_DPRINT_MESH_COORDS='(0,1)' tt-dprint info --device pcie"), 2,
                   "only tt-metal knows where in its mesh");
}

Test(pcie, each_reason_for_having_no_card_has_its_own_message) {
    cr_expect_null(open_cards(false, NULL));
    expect_has(error.message, "there is no Tenstorrent card");
    model.card_without_driver = true;
    cr_expect_null(open_cards(false, NULL));
    expect_has(error.message, "the driver is not loaded");
    model_start("n150");
    cr_expect_null(dprint_device_open("pcie:3", NULL, &error));
    expect_has(error.message, "there is no /dev/tenstorrent/3");
    model.translation_is_off = true;
    cr_expect_null(open_cards(false, NULL));
    expect_has(error.message, "does not translate NoC coordinates");
    model.api_version = 1;
    cr_expect_null(open_cards(false, NULL));
    expect_has(error.message, "the driver is too old");
    model.nodes[0].open_error = EACCES;
    cr_expect_null(open_cards(false, NULL));
    expect_has(error.message, "no permission to open /dev/tenstorrent/0");
    model.nodes[0].open_error = EAGAIN;
    cr_expect_null(open_cards(false, NULL));
    expect_has(error.message, "another tool has");
}

Test(pcie, a_hung_or_reset_board_is_named_and_left_alone_and_the_others_go_on) {
    static const struct {
        enum model_health health;
        const char *message;
    } cases[] = {{BUS_HUNG, "is hung: its PCIe link"},
                 {NOC_HUNG, "is hung: its NoC answers with all ones. It needs a reset"},
                 {WAS_RESET, "has been reset or removed"}};
    model_start("p300");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model.nodes[1] = (struct model_node){0};
        struct dprint_device *device = open_cards(false, NULL);
        model.nodes[1].health = cases[i].health;
        cr_expect(!read_word(device, 0) && !read_word(device, 0) && error.status == DPRINT_ERROR_DEVICE &&
                  model.nodes[1].hung_accesses <= 3);
        expect_has(error.message, cases[i].message);
        cr_expect(read_word(device, 1));
        dprint_device_close(device);
    }
    struct dprint_device *device = open_cards(false, NULL);
    expect_has(dprint_device_chip(device, 0)->fault, "has been reset");
    cr_expect(read_word(device, 1));
    dprint_device_close(device);
}

static bool read_pages(struct dprint_device *device, uint32_t *words, uint32_t size) {
    return dprint_device_read(device, FIRST_CORE, 0x20000, words, size, &error);
}

Test(pcie, after_the_first_slow_read_come_a_few_single_words_and_then_nothing) {
    static const enum model_health illnesses[] = {NOC_HUNG, NOC_CRAWLS};
    static uint32_t words[4096];
    model_start("p150");
    for (size_t i = 0; i < COUNT_OF(illnesses); i++) {
        model.nodes[0] = (struct model_node){0};
        struct dprint_device *device = open_cards(true, NULL);
        model.nodes[0].health = illnesses[i];
        cr_expect(!read_pages(device, words, sizeof words) && !read_pages(device, words, sizeof words));
        cr_expect(model.nodes[0].hung_accesses <= 5 && model.nodes[0].long_hung_accesses == 1);
        expect_has(error.message, "It needs a reset");
        dprint_device_close(device);
    }
}

Test(pcie, a_pause_of_the_host_or_a_jam_of_noc_0_costs_no_data) {
    static uint32_t written[1024];
    static uint32_t words[COUNT_OF(written)];
    model_start("p150");
    struct dprint_device *device = open_cards(true, NULL);
    for (uint32_t i = 0; i < COUNT_OF(written); i++) {
        written[i] = i < COUNT_OF(written) / 2 ? UINT32_MAX : i;
    }
    cr_assert(dprint_device_write(device, FIRST_CORE, 0x20000, written, sizeof written, &error));
    model.nodes[0].pauses = 3;
    cr_expect(read_pages(device, words, sizeof words) && memcmp(words, written, sizeof words) == 0);
    model.nodes[0].health = NOC_0_HUNG;
    cr_expect(read_pages(device, words, sizeof words) && memcmp(words, written, sizeof words) == 0);
    cr_expect(read_word(device, 0) && model.nodes[0].hung_accesses == 2);
    dprint_device_close(device);
}

static bool keep_text(void *texts, const struct dprint_record *record, struct dprint_error *failure) {
    char text[256];
    (void)failure;
    dprint_record_text(record, text, sizeof text);
    bytes_append_string(texts, text);
    return true;
}

Test(pcie, the_prints_of_a_kernel_that_has_jammed_noc_0_are_shown_and_so_is_the_jam) {
    SCOPED(bytes) texts = {0};
    const char *elf = build_kernel("k.c", "", "DPRINT(\"last words\\n\");");
    model_start("n150");
    struct dprint_device *device = open_cards(false, NULL);
    const struct dprint_server_options options = {.size = sizeof options, .on_record = keep_text, .context = &texts};
    struct dprint_server *server = dprint_server_create(device, &options, &error);
    cr_assert(dprint_server_add_elf(server, elf, &error) && dprint_device_launch(device, FIRST_CORE, &elf, 1, &error));
    dprint_device_advance(model.emulator);
    model.nodes[0].health = NOC_0_HUNG;
    dprint_server_poll(server, &error);
    cr_expect(dprint_server_finish(server, &error));
    expect_has(bytes_string(&texts), "last words");
    expect_has(bytes_string(&texts), "NoC 0 of chip 0 is hung, so the chip is read over NoC 1");
    dprint_server_destroy(server);
    dprint_device_close(device);
}

Test(pcie, remote_chips_count_in_the_order_of_their_gateways_ids) {
    static const uint32_t gateways[] = {1, 0, 3, 2};
    model_start("t3000");
    struct dprint_device *device = open_cards(true, NULL);
    for (uint32_t i = 0; i < COUNT_OF(gateways); i++) {
        cr_expect_str_eq(dprint_device_chip(device, 4 + i)->place,
                         text_of("remote, behind %s", dprint_device_chip(device, gateways[i])->place));
    }
    dprint_device_close(device);
}

Test(pcie, when_tt_metal_dies_l1_stays_readable_and_dram_stays_on_until_the_kernels_are_halted) {
    static const char *const systems[] = {"n150", "p150"};
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        model_start(systems[i]);
        model_set_power_of_others(0, POWER_AWAKE);
        model.nodes[0].power.kernels_run = true;
        struct dprint_device *device = open_cards(true, NULL);
        model_set_power_of_others(0, 0);
        cr_expect(read_word(device, 0) && model_power(0) == POWER_AWAKE, "%s", error.message);
        dprint_device_close(device);
        cr_expect(model_power(0) == 0 && !model.nodes[0].power.kernels_run);
        dprint_device_close(model.emulator);
    }
}

Test(pcie, no_firmware_drops_a_job_to_the_idle_clock_for_us) {
    static const uint32_t releases[] = {0x120B0000, 0x120C0000, 0x13030100, 0x13040000};
    model_start("p150");
    for (size_t i = 0; i < COUNT_OF(releases); i++) {
        model.firmware_release = releases[i];
        model_set_power_of_others(0, POWER_AWAKE);
        model.nodes[0].power.is_busy = true;
        struct dprint_device *observer = open_cards(true, NULL);
        cr_expect(read_word(observer, 0));
        dprint_device_close(observer);
        cr_expect(model.nodes[0].power.is_busy, "%x", releases[i]);

        struct chip_range chips;
        struct dprint_device *follower = pcie_open_empty(ALL_NODES, NULL, &error);
        cr_assert(pcie_add(follower, &(node_vector){.items = (uint32_t[]){0}, .count = 1}, &chips, &error));
        cr_expect(model.nodes[0].power.is_busy, "%x", releases[i]);
        model_set_power_of_others(0, 0);
        cr_expect(read_word(follower, 0));
        dprint_device_close(follower);

        observer = open_cards(true, NULL);
        cr_expect(read_word(observer, 0), "after the job: %s", error.message);
        dprint_device_close(observer);
    }
}

Test(pcie, if_power_is_refused_a_core_without_a_clock_is_left_alone_until_it_has_one) {
    uint32_t word = 0;
    uint64_t cycles = 0;
    model_start("p150");
    model.nodes[0].refuses_power = true;
    struct dprint_device *device = open_cards(true, NULL);
    cr_assert_not_null(device, "%s", error.message);
    cr_expect(!read_word(device, 0) && error.status == DPRINT_ERROR_BUSY);
    expect_has(error.message, "the Tensix clocks at 0000:40:00.0 (node 0) are off");
    cr_expect_not(dprint_device_write(device, FIRST_CORE, 0, &word, sizeof word, &error));
    cr_expect_not(device->ops.read_clock(device->context, FIRST_CORE, &cycles, &error));
    model.nodes[0].power_of_others = POWER_TENSIX;
    cr_expect(read_word(device, 0));
    dprint_device_close(device);
}

Test(pcie, kernels_run_at_the_full_clock_or_else_their_rate_is_measured) {
    model_start("n150");
    struct dprint_device *device = open_cards(false, NULL);
    cr_expect((model_power(0) & POWER_FULL_CLOCK) != 0 && dprint_device_chip(device, 0)->clock_mhz == 1000);
    dprint_device_close(device);
    model.minor_release = 5;
    device = open_cards(false, NULL);
    cr_expect_eq(dprint_device_chip(device, 0)->clock_mhz, 500);
    dprint_device_close(device);
}

Test(pcie, the_wait_for_a_remote_chip_is_as_long_as_umds_and_leaves_no_answer_behind) {
    static const enum link_state troubles[] = {LINK_STALLED, LINK_SLOW};
    model_start("n300");
    for (size_t i = 0; i < COUNT_OF(troubles); i++) {
        model.nodes[0].link = LINK_UP;
        struct dprint_device *device = open_cards(false, NULL);
        model.nodes[0].link = troubles[i];
        uint64_t start_ns = device_now_ns(model.emulator);
        cr_expect(!read_word(device, 1) && !read_word(device, 1));
        cr_expect_eq((device_now_ns(model.emulator) - start_ns) / NS_PER_SECOND, 10, "in the model's time");
        expect_has(error.message, "does not answer through the Ethernet queue");
        cr_expect(read_word(device, 0));
        cr_expect_eq(firmware_settle(0), 0);
        dprint_device_close(device);
    }
}

Test(pcie, a_gateway_that_a_kernel_has_taken_over_is_given_up_for_the_other) {
    model_start("n300");
    struct dprint_device *device = open_cards(true, NULL);
    model.nodes[0].link = LINK_HALF_UP;
    cr_expect(read_word(device, 1), "%s", error.message);
    const uint64_t start_ns = device_now_ns(model.emulator);
    cr_expect(read_word(device, 1) && device_now_ns(model.emulator) - start_ns < NS_PER_SECOND, "in the model's time");
    dprint_device_close(device);
}

Test(pcie, the_queue_is_left_to_whoever_has_the_drivers_lock_on_it) {
    model_start("n300");
    struct dprint_device *device = open_cards(true, NULL);
    int holder = open("lock-0-18", O_RDWR);
    cr_assert_eq(flock(holder, LOCK_EX | LOCK_NB), 0);
    const uint32_t requests = firmware_request_count();
    cr_expect(!read_word(device, 1) && error.status == DPRINT_ERROR_BUSY && firmware_request_count() == requests);
    close(holder);
    cr_expect(read_word(device, 1));
    dprint_device_close(device);
}

Test(pcie, an_answer_that_another_process_left_is_not_taken_for_ours) {
    const struct dprint_core gateway = {.type = DPRINT_ETHERNET, .y = 8};
    const uint32_t ours = 0x600D;
    uint32_t word = 0;
    model_start("n300");
    struct dprint_device *device = open_cards(false, NULL);
    cr_assert(dprint_device_write(device, CORE(1, 0, 0), 0x20000, &ours, sizeof ours, &error) && read_word(device, 1));
    uint32_t *taken = (uint32_t *)(void *)(emulator_core(model.emulator, gateway)->l1 + 0x11230);
    *taken = (*taken - 1) & 7; /* as if that read's process had been killed */
    cr_assert(dprint_device_read(device, CORE(1, 0, 0), 0x20000, &word, sizeof word, &error));
    cr_expect(word == ours && firmware_settle(0) == 0);
    dprint_device_close(device);
}

Test(pcie, the_wait_for_a_process_that_sets_up_umds_lock_ends) {
    model_start("n300");
    int holder = open("TT_UMD_LOCK.NON_MMIO_0_PCIe", O_RDWR | O_CREAT, 0600);
    cr_assert_eq(flock(holder, LOCK_EX), 0);
    struct dprint_device *device = open_cards(true, NULL);
    expect_has(dprint_device_chip(device, 1)->fault, "another process holds UMD's lock");
    cr_expect(read_word(device, 0));
    dprint_device_close(device);
}

Test(pcie, a_claim_outlives_other_descriptors_of_the_node) {
    model_start("n150");
    struct dprint_device *first = open_cards(true, NULL);
    cr_assert(first->ops.claim(first->context, 0, &error));
    struct dprint_device *second = open_cards(true, NULL); /* which opens and closes the node on its way */
    cr_expect_not(second->ops.claim(second->context, 0, &error));
    expect_has(error.message, text_of("already has a print server, PID %d,", getpid()));
    dprint_device_close(second);
    cr_assert_eq(unlink("node-0"), 0); /* a container has a file of its own for the node */
    second = open_cards(true, NULL);
    cr_expect_not(second->ops.claim(second->context, 0, &error));
    expect_has(error.message, "already has a print server, perhaps in another container");
    dprint_device_close(first);
    cr_expect(second->ops.claim(second->context, 0, &error));
    dprint_device_close(second);
}

Test(pcie, remote_access_takes_umds_lock_and_outlives_a_dead_holder) {
    int ready[2];
    model_start("n300");
    struct dprint_device *device = open_cards(true, NULL);
    expect_output(sh("stat -c %%s TT_UMD_LOCK.NON_MMIO_0_PCIe TT_UMD_LOCK.TT_NON_MMIO_0"), "56\n48\n");
    cr_assert_eq(pipe(ready), 0);
    pid_t holder = fork();
    if (holder == 0) {
        pthread_mutex_lock(
            mmap(NULL, 48, PROT_READ | PROT_WRITE, MAP_SHARED, open("TT_UMD_LOCK.TT_NON_MMIO_0", O_RDWR), 0));
        close(ready[1]);
        pause();
    }
    close(ready[1]);
    cr_assert_eq(read(ready[0], ready, 1), 0);
    cr_expect(!read_word(device, 1) && error.status == DPRINT_ERROR_BUSY);
    kill(holder, SIGKILL);
    process_wait(holder);
    cr_expect(read_word(device, 1) && read_word(device, 1));
    dprint_device_close(device);
}

Test(pcie, attach_serves_a_folder_of_kernels_and_a_second_server_is_refused) {
    allow_message("the print block already holds prints");
    allow_message("k.c  is running, in no known wait");
    const char *elf = build_kernel("k.c", "", "DPRINT(\"up\\n\"); for (;;) {}");
    sh_ok("mkdir -p cache/a && cp %s cache/a/brisc.elf && echo junk > cache/broken.elf", elf);
    struct child first = child_start(text_of("TEST_MODEL='n300 %s' exec tt-dprint attach --remote cache", elf));
    child_await(&first, "1:0-0:BR: up\n");
    expect_failure(sh("TEST_MODEL=n300 tt-dprint attach %s", elf), 1,
                   text_of("it already has a print server, PID %d", first.process));
    expect_result(sh("TEST_MODEL='n300 %s' tt-dprint dump %s", elf, elf), 0, "0:0-0:BR: up\n1:0-0:BR: up\n", "");
    struct result result = child_finish(&first, SIGINT);
    expect_result(result, 0, "0:0-0:BR: up\n1:0-0:BR: up\n",
                  "its kernel has not returned; its last print was at k.c:10: up");
    expect_has(result.err, "a file is skipped: cache/broken.elf");
}

Test(pcie, real_loads_and_stores_copy_every_alignment_and_survive_sigbus) {
    uint32_t words[64];
    uint32_t back[64];
    int fd = memfd_create("window", 0);
    cr_assert_eq(ftruncate(fd, 4096), 0);
    char *window = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    mmio_catch_faults();
    for (uint32_t i = 0; i < 64; i++) {
        words[i] = 0x01010101 * (i + 1);
        char *at = window + 4ul * (i % 5);
        cr_assert(mmio_store(at, words, 4 * i + 4) && mmio_load(at, i % 2 == 0, back, 4 * i + 4, 0) &&
                  memcmp(words, back, 4 * i + 4) == 0);
    }
    cr_assert_eq(ftruncate(fd, 0), 0);
    cr_expect(!mmio_load(window, true, back, sizeof back, 0) && !mmio_load(window, false, back, 4, 0) &&
              !mmio_store(window, words, 4));
}

Test(pcie, late_all_ones_end_a_real_load) {
    _Alignas(16) uint32_t window[16] = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    uint32_t back[COUNT_OF(window)];
    for (int combining = 0; combining < 2; combining++) {
        cr_expect(mmio_load(window, combining, back, sizeof back, UINT64_MAX) && back[4] == 0);
        cr_expect(mmio_load(window, combining, back, sizeof back, 0) && back[4] == UINT32_MAX);
    }
}

static volatile sig_atomic_t foreign_signals;

static void count_signal(int number) {
    (void)number;
    foreign_signals++;
}

Test(pcie, a_foreign_sigbus_reaches_its_own_handler_and_ours_stays) {
    uint32_t word = 0;
    char *window = mmap(NULL, 4096, PROT_READ, MAP_SHARED, memfd_create("gone", 0), 0);
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = count_signal}, NULL);
    mmio_catch_faults();
    raise(SIGBUS);
    cr_expect_not(mmio_load(window, false, &word, sizeof word, 0));
    raise(SIGBUS);
    cr_expect_eq(foreign_signals, 2);
}

Test(pcie, a_foreign_sigbus_without_a_handler_still_ends_the_process, .signal = SIGBUS) {
    signal(SIGBUS, SIG_DFL);
    mmio_catch_faults();
    raise(SIGBUS);
}
