/* The calls of Tenstorrent's kernel driver, tt-kmd, that are used here. Every byte not named is zero. */
#pragma once

#include <stdint.h>

enum kmd_request {
    KMD_GET_DEVICE_INFO = 0xFA00,
    KMD_QUERY_MAPPINGS = 0xFA02,
    KMD_GET_DRIVER_INFO = 0xFA05,
    KMD_LOCK_CTL = 0xFA08,
    KMD_ALLOCATE_TLB = 0xFA0B,
    KMD_FREE_TLB = 0xFA0C,
    KMD_CONFIGURE_TLB = 0xFA0D,
    KMD_SET_POWER_STATE = 0xFA0F,
};

#define KMD_API_VERSION 2u /* the first with windows that the driver hands out */

struct kmd_device_info {
    uint32_t room, size;
    uint16_t vendor, device, subsystem_vendor, subsystem, bus_device_function, dma_size_log2, domain, unused;
};

#define KMD_BAR0_UNCACHED 1u
struct kmd_mappings {
    uint32_t count, unused;
    struct kmd_mapping {
        uint32_t id, unused;
        uint64_t offset, size;
    } items[6];
};

struct kmd_driver_info {
    uint32_t room, size, api_version;
    uint8_t major, minor, patch, unused;
};

/* A chip has 64 locks. Each belongs to a descriptor, and ends with it. UMD's are 16 to 21. */
enum { KMD_LOCK_REMOTE_QUEUE = 18, KMD_LOCK_PRINT_SERVER = 63 };
enum { KMD_TRY_LOCK, KMD_UNLOCK };
struct kmd_lock {
    uint32_t room, action;
    uint8_t index, unused[3];
    uint8_t succeeded, also_unused[3];
};

struct kmd_allocation {
    uint64_t size, unused;
    uint32_t id, also_unused;
    uint64_t uncached_offset, combining_offset, last_unused;
};

struct kmd_configuration {
    uint32_t id, unused;
    uint64_t address;
    uint16_t x, y, first_x, first_y; /* the last two for a multicast */
    uint8_t noc, multicast, ordering, linked, static_channel, also_unused[19];
};

#define KMD_RELEASE(major, minor) ((uint32_t)(major) << 8 | (minor))
#define KMD_RELEASE_WITH_POWER KMD_RELEASE(2, 6)

/* The flags are the full clock rate, DRAM, the Tensix clocks and the L2CPU clocks. Any descriptor can keep one on. */
#define KMD_POWER_FLAG_COUNT 4u
#define KMD_POWER_AWAKE 0xEu
#define KMD_POWER_ALL 0xFu
struct kmd_power {
    uint32_t size, unused;
    uint8_t also_unused, flag_count;
    uint16_t flags, settings[14];
};

_Static_assert(sizeof(struct kmd_device_info) == 24 && sizeof(struct kmd_mappings) == 8 + 6 * 24 &&
                   sizeof(struct kmd_driver_info) == 16 && sizeof(struct kmd_lock) == 16 &&
                   sizeof(struct kmd_allocation) == 48 && sizeof(struct kmd_configuration) == 48 &&
                   sizeof(struct kmd_power) == 40,
               "the driver's sizes");
