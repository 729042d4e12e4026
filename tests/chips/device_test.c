/* The architecture table, and a device that is made of an embedder's callbacks. */
#include "decoder/arch/lists.h"
#include "tests/support/rig.h"

static struct dprint_error error;

Test(device, the_kernels_risc_counts_are_those_of_the_core_table) {
    for (uint32_t id = 0; id < DPRINT_ARCH_COUNT; id++) {
        const struct arch *arch = arch_get(id);
        cr_expect_eq(arch_risc_count(arch, DPRINT_TENSIX), arch->tensix_riscs);
        cr_expect_eq(arch_risc_count(arch, DPRINT_ETHERNET), arch->ethernet_riscs);
        cr_expect_eq(arch_risc_count(arch, DPRINT_CORE_TYPE_COUNT), 0);
    }
    cr_expect_str_eq(arch_risc(arch_get(DPRINT_WORMHOLE), DPRINT_ETHERNET, 0).long_name, "ERISC");
    cr_expect_str_eq(arch_risc(arch_get(DPRINT_BLACKHOLE), DPRINT_ETHERNET, 0).long_name, "ERISC0");
}

Test(device, every_name_in_the_table_selects_its_risc_and_no_other_of_that_chip) {
    for (uint32_t id = 0; id < DPRINT_ARCH_COUNT; id++) {
        for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
            uint32_t present = arch_risc_mask(arch_get(id), type);
            FOR_EACH_RISC(risc, present) {
                struct risc_kind kind = arch_risc(arch_get(id), type, risc);
                struct risc_list list;
                cr_assert(risc_list_parse(&list, "list", text_of("%s,%s", kind.name, kind.long_name), &error));
                cr_expect_eq(list.masks[type] & present, 1u << risc, "%s", kind.name);
            }
        }
    }
    struct risc_list list;
    cr_assert(risc_list_parse(&list, "list", "trisc* er", &error));
    cr_expect(list.masks[DPRINT_TENSIX] == 0x1C && list.masks[DPRINT_ETHERNET] == 0x3);
    cr_expect_not(risc_list_parse(&list, "list", "TR3", &error));
}

static bool describe(void *context, uint32_t index, struct dprint_chip *chip) {
    (void)context;
    *chip = (struct dprint_chip){.arch = DPRINT_WORMHOLE, .grid_width = 1, .grid_height = 1};
    return index == 0;
}

static bool describe_nothing(void *context, uint32_t index, struct dprint_chip *chip) {
    return describe(context, index + 1, chip);
}

static bool fail_in_silence(void *context, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                            struct dprint_error *failure) {
    (void)context, (void)core, (void)address, (void)bytes, (void)size, (void)failure;
    return false;
}

static bool fail_with_a_status_only(void *context, struct dprint_core core, uint32_t address, const void *bytes,
                                    uint32_t size, struct dprint_error *failure) {
    (void)context, (void)core, (void)address, (void)bytes, (void)size;
    failure->status = DPRINT_ERROR_TIMEOUT;
    return false;
}

static void count_close(void *context) {
    ++*(int *)context;
}

static const struct dprint_device_ops failing_ops = {.size = sizeof failing_ops,
                                                     .describe = describe,
                                                     .read = fail_in_silence,
                                                     .write = fail_with_a_status_only,
                                                     .close = count_close};

Test(device, the_context_is_closed_once_whatever_is_refused) {
    struct {
        struct dprint_device_ops ops;
        void *newer_member;
    } newer = {failing_ops, &newer};
    newer.ops.size = sizeof newer;
    struct dprint_device_ops without_read = failing_ops;
    without_read.read = NULL;
    struct dprint_device_ops without_chips = failing_ops;
    without_chips.describe = describe_nothing;
    const struct dprint_device_ops *const refused[] = {&newer.ops, &without_read, &without_chips};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        int closes = 0;
        cr_expect_null(dprint_device_create(refused[i], &closes, &error));
        cr_expect_eq(closes, 1, "%s", error.message);
    }
}

Test(device, a_callback_that_fails_without_a_message_gets_one) {
    int closes = 0;
    uint32_t word = 0;
    struct dprint_device *device = dprint_device_create(&failing_ops, &closes, &error);
    memset(&error, 'x', sizeof error);
    cr_expect(!dprint_device_read(device, FIRST_CORE, 0, &word, sizeof word, &error));
    cr_expect(error.status == DPRINT_ERROR_DEVICE && error.system_error == 0);
    cr_expect_str_eq(error.message, "the device's `read` callback failed, and gave no message");
    cr_expect(!dprint_device_write(device, FIRST_CORE, 0, &word, sizeof word, &error));
    cr_expect_eq(error.status, DPRINT_ERROR_TIMEOUT);
    expect_has(error.message, "`write` callback failed");
    dprint_device_close(device);
    cr_expect_eq(closes, 1);
}
