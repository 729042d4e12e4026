#include <dprint/launch.h>
#include <stdio.h>

#include "host/cli/commands.h"
#include "host/cli/info_capture.h"
#include "host/live/service.h"
#include "host/tool/say.h"

static void print_riscs(const struct arch *arch, uint32_t type, uint32_t mask) {
    FOR_EACH_RISC(risc, mask) {
        printf(" %s", arch_risc(arch, type, risc).name);
    }
}

static void print_architecture(const struct arch *arch) {
    printf("Architecture:  %s, %u circular buffers\n", arch->name, arch->circular_buffers);
    for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        if (arch_risc_count(arch, type) == 0) {
            continue;
        }
        char title[32];
        snprintf(title, sizeof title, "%s core:", core_type_get(type)->title);
        printf("%-14s L1 [0x0, 0x%x), %u KiB; RISCs", title, arch_l1_end(arch, type), arch_l1_bytes(arch, type) / 1024);
        print_riscs(arch, type, arch_risc_mask(arch, type));
        putchar('\n');
    }
    printf("Under `run`:   the print block is at 0x%x, and the kernels follow it. Tiles are valid from their end to "
           "0x%x\n",
           DPRINT_LAUNCH_BLOCK_ADDRESS, arch_l1_end(arch, DPRINT_TENSIX));
}

static void print_chip(const struct dprint_chip *chip, uint32_t index) {
    if (!chip_is_usable(chip)) {
        printf("Chip %u: %s; %s\n", index, chip->place, chip->fault);
        return;
    }
    printf("Chip %u: ", index);
    for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        printf("%s, ", chip_grid_name(chip, type).text);
    }
    printf("%u MHz, %s", chip->clock_mhz, chip->place);
    if (chip->in_mesh) {
        printf(", at (%u,%u) in the mesh", chip->mesh_row, chip->mesh_column);
    }
    putchar('\n');
}

/* Returns how many cores are shown. */
static uint32_t draw_cores(const struct service *service, uint32_t index, struct bytes *map,
                           uint32_t riscs[DPRINT_CORE_TYPE_COUNT]) {
    SCOPED_MEMORY core_vector cores = {0};
    uint32_t count = 0;
    for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        device_list_cores(service->device, type, &cores);
    }
    VECTOR_FOR(core, &cores) {
        if (core->chip != index) {
            continue;
        }
        uint32_t shown = selection_riscs(service->selection, service->device, *core);
        const struct core_type *type = core_type_get(core->type);
        if (type->is_grid && core->x == 0) {
            bytes_printf(map, "\n  y=%-2u", core->y);
        } else if (!type->is_grid && core->y == 0) {
            bytes_printf(map, "\n  %s", type->name_prefix);
        }
        bytes_append_string(map, shown != 0 ? " #" : " .");
        riscs[core->type] |= shown;
        if (shown != 0) {
            count++;
        }
    }
    return count;
}

/* Chips that are alike are drawn once. */
static void print_selection(const struct service *service) {
    struct bytes maps[2] = {0};
    for (uint32_t index = 0; index < dprint_device_chip_count(service->device); index++) {
        struct bytes *map = &maps[index % 2];
        uint32_t riscs[DPRINT_CORE_TYPE_COUNT] = {0};
        map->size = 0;
        uint32_t count = draw_cores(service, index, map, riscs);
        printf("Shown on chip %u: %u core%s%s", index, count, plural(count), count == 0 ? "" : "; RISCs");
        for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
            print_riscs(device_arch(service->device, index), type, riscs[type]);
        }
        bool is_new = count != 0 && strcmp(bytes_string(&maps[0]), bytes_string(&maps[1])) != 0;
        puts(is_new ? bytes_string(map) : "");
    }
    bytes_free(&maps[0]);
    bytes_free(&maps[1]);
}

static int describe_device(const struct options *options) {
    struct service service = {0};
    SCOPED(bytes) warnings = {0};
    struct dprint_error error;
    bool ok = service_open(&service, &options->live, SERVICE_OBSERVES, &error) &&
              service_open_device(&service, DEFAULT_EMULATOR, &error) &&
              selection_check(service.selection, service.device, &warnings, &error) && destination_check(&error);
    if (ok) {
        say_warnings(&warnings);
        print_architecture(device_arch(service.device, 0));
        putchar('\n');
        for (uint32_t index = 0; index < dprint_device_chip_count(service.device); index++) {
            print_chip(dprint_device_chip(service.device, index), index);
        }
        putchar('\n');
        print_selection(&service);
    }
    service_close(&service);
    return ok ? STATUS_DONE : say_failure(&error);
}

int command_info(const struct options *options) {
    if (options->operand_count == 0) {
        return describe_device(options);
    }
    if (options->live.device != NULL) {
        say(DPRINT_RUN_FAILED, "`info` describes a device or captures. Give one of them");
        return STATUS_USAGE;
    }
    return info_describe_captures(options->operands);
}
