/* The card back end, against the model of the driver. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/chips/mmio.h"
#include "tests/support/driver_model.h"
#include "tests/support/rig.h"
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

Test(pcie, an_observer_asks_for_nothing_holds_one_window_and_leaves_remote_chips_alone) {
    model_start("n300");
    struct dprint_device *device = open_cards(true, NULL);
    cr_expect((model.nodes[0].last_open_flags & O_APPEND) != 0 && model.nodes[0].power_requests == 0 &&
              model.nodes[0].windows_held == 1);
    cr_expect(dprint_device_chip(device, 1)->left_out);
    cr_expect_neq(access("TT_UMD_LOCK.NON_MMIO_0_PCIe", F_OK), 0);
    dprint_device_close(device);
    cr_expect_eq(model.nodes[0].windows_held, 0);
}

Test(pcie, beside_a_busy_tt_metal_a_spare_window_is_found_or_missed_aloud) {
    model_start("p150");
    model.nodes[0].windows_of_others = 160;
    struct dprint_device *device = open_cards(true, NULL);
    cr_expect(device != NULL && read_word(device, 0) && model.nodes[0].windows_held == 1);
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
    cr_expect_str_eq(dprint_device_chip(device, 3)->place, "remote, behind 0000:40:00.0 (node 0)");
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
                  model.nodes[1].hung_accesses <= 2);
        expect_has(error.message, cases[i].message);
        cr_expect(read_word(device, 1));
        dprint_device_close(device);
    }
    struct dprint_device *device = open_cards(false, NULL);
    expect_has(dprint_device_chip(device, 0)->fault, "has been reset");
    cr_expect(read_word(device, 1));
    dprint_device_close(device);
}

Test(pcie, the_wait_for_a_remote_chip_ends) {
    model_start("n300");
    struct dprint_device *device = open_cards(false, NULL);
    model.nodes[0].link_is_down = true;
    cr_expect_not(read_word(device, 1));
    expect_has(error.message, "does not answer through the Ethernet queue");
    cr_expect(read_word(device, 0));
    dprint_device_close(device);
}

Test(pcie, remote_access_takes_umds_lock_and_outlives_a_dead_holder) {
    int ready[2];
    model_start("n300");
    struct dprint_device *device = open_cards(false, NULL);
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
    cr_expect(!read_word(device, 1) && error.status == DPRINT_ERROR_TIMEOUT);
    kill(holder, SIGKILL);
    process_wait(holder);
    cr_expect(read_word(device, 1) && read_word(device, 1));
    dprint_device_close(device);
}

Test(pcie, attach_serves_a_folder_of_kernels_and_a_second_server_is_refused) {
    const char *elf = build_kernel("k.c", "", "DPRINT(\"up\\n\"); for (;;) {}");
    sh_ok("mkdir -p cache/a && cp %s cache/a/brisc.elf && echo junk > cache/broken.elf", elf);
    struct child first = child_start(text_of("TEST_MODEL='n300 %s' exec tt-dprint attach --remote cache", elf));
    child_await(&first, "1:0-0:BR: up\n");
    expect_failure(sh("TEST_MODEL=n300 tt-dprint attach %s", elf), 1,
                   text_of("it already has a print server, PID %d", first.process));
    expect_result(sh("TEST_MODEL='n300 %s' tt-dprint dump %s", elf, elf), 0, "0:0-0:BR: up\n",
                  "chip 1 is remote and is not served");
    struct result result = child_finish(&first, SIGINT);
    expect_result(result, 0, "0:0-0:BR: up\n1:0-0:BR: up\n",
                  "1:0-0:BR: its kernel has not returned; its last print was at k.c:10: up");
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
        cr_assert(mmio_store(at, words, 4 * i + 4) && mmio_load(at, at, back, 4 * i + 4) &&
                  memcmp(words, back, 4 * i + 4) == 0);
    }
    cr_assert_eq(ftruncate(fd, 0), 0);
    cr_expect(!mmio_load(window, window, back, sizeof back) && !mmio_load(window, NULL, back, 4) &&
              !mmio_store(window, words, 4));
}
