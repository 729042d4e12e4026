/*
 * How a kernel tells the host where it waits. docs/hangs.md explains the scheme.
 *
 * A wait that has to block puts its own address into its RISC's slot in L1, and takes it out when it ends. All that is
 * known at compile time stays in the ELF file, in one entry for each wait.
 */
#ifndef DPRINT_WIRE_WAITS_H
#define DPRINT_WIRE_WAITS_H

#include <dprint/wire/language.h>

/* The numbers are in ELF files, so a new kind goes at the end of its group. */
enum dprint_wait_kind {
    DPRINT_WAIT_NONE, /* an entry that says nothing */

    /* A RISC blocks at these. */
    DPRINT_WAIT_PAGES,           /* key: the circular buffer. Wanted: filled pages */
    DPRINT_WAIT_ROOM,            /* the same, for free pages */
    DPRINT_WAIT_SEMAPHORE_EQUAL, /* key: its address. Wanted: its value */
    DPRINT_WAIT_SEMAPHORE_LEAST,
    DPRINT_WAIT_NOC_READS, /* key: the NoC. Wanted: its count of responses */
    DPRINT_WAIT_NOC_WRITES,
    DPRINT_WAIT_NOC_ATOMICS,
    DPRINT_WAIT_NOC,          /* key: the NoC. There is no count */
    DPRINT_WAIT_REMOTE_PAGES, /* key: a buffer that another core fills or empties. Wanted: pages */
    DPRINT_WAIT_REMOTE_ROOM,
    DPRINT_WAIT_FABRIC,
    DPRINT_WAIT_COPROCESSOR,
    DPRINT_WAIT_MAILBOX,      /* for a word from another compute RISC */
    DPRINT_WAIT_ASSERT,       /* wanted: the line */
    DPRINT_WAIT_FABRIC_CLOSE, /* for a router or a mux to confirm that a connection is closed */
    DPRINT_WAIT_FABRIC_READY, /* for a router or a mux to say that it is ready */
    DPRINT_WAIT_HEADER_POOL,  /* for good: tt-metal stops a kernel that misuses its pool of packet headers */
    DPRINT_WAIT_SOCKET_PAGES,
    DPRINT_WAIT_SOCKET_ROOM,
    DPRINT_WAIT_PIPE_PAGES, /* of a PrefetcherPipe or a CrossNodeDFB */
    DPRINT_WAIT_PIPE_ROOM,

    /* The RISC queues a wait for the destination registers in the co-processor, and runs on. */
    DPRINT_WAIT_QUEUED = 32,

    /* These have no code. They tell which kernel could end another's wait. */
    DPRINT_USE_PUSH = 64,     /* key: the circular buffer */
    DPRINT_USE_POP,           /* key: the circular buffer */
    DPRINT_USE_SEMAPHORE,     /* key: its id */
    DPRINT_USE_SIGNAL,        /* changes a semaphore, on any core */
    DPRINT_USE_LOCAL_SIGNAL,  /* changes one on its own core */
    DPRINT_USE_LISTED,        /* the file has an entry for every use, so one that it lacks does not happen */
    DPRINT_USE_FABRIC_SIGNAL, /* changes a semaphore on another chip */
    DPRINT_USE_MULTICAST,     /* gives the NoC a count of receivers */
    DPRINT_USE_MUX_END,       /* tells a mux to end */
    DPRINT_USE_END,           /* no kind: the number after the last */
};

/* Under tt-metal, each use is an inlined call of this function, at the entry's address. So DWARF has its line. */
#define DPRINT_USE_FUNCTION "dprint_note_use_"

#define DPRINT_WAITS_SECTION ".dprint_waits" /* an array of struct dprint_wait_site; never loaded */

/* In place of a value that is known only at run time. */
#define DPRINT_WAIT_VARIES 0xFFFFFD59u

struct dprint_wait_site {
    uint32_t address;                      /* of an instruction that has the wait's source line */
    uint8_t kind;                          /* enum dprint_wait_kind */
    uint8_t key_register, wanted_register; /* of a value that varies */
    int8_t distance;                       /* from `address` to the address that the wait stores in the slot */
    uint32_t key, wanted;
};
DPRINT_STATIC_ASSERT(sizeof(struct dprint_wait_site) == 16, "an entry has no padding");

/*
 * Each RISC has a word for each register, and a wait that blocks saves those that hold any wait's key or wanted value.
 * Where there is no room for these words, it stores its own two values in the slot.
 */
#define DPRINT_SAVED_REGISTERS_BYTES 128u

/*
 * A loop's mark is a call of a routine that all of a kernel's loops share, and a store that clears the slot. The
 * compiler gets both inside the loop, where they disturb it least. After the link they are placed behind the loop's
 * branch, so that the call runs only while the wait blocks. It enters the routine at a point that tells the loop's
 * length, and returns to the loop's start. The routine stores an address a little beyond the one that it returns to.
 */
#define DPRINT_WAIT_UNPLACED 127         /* the `distance` until then. Such a mark does not work */
#define DPRINT_LOOP_LEAST_INSTRUCTIONS 2 /* without the mark */
#define DPRINT_LOOP_MOST_INSTRUCTIONS 8
#define DPRINT_LOOP_BEYOND_RETURN 12

/* In place of an address: the kernel has returned, and the RISC waits until the co-processor has caught up. */
#define DPRINT_WAIT_AFTER_RETURN 1u

/* In release 2's images, in place of an address: a kernel that logs no launch. The member `bare` says which. */
#define DPRINT_WAIT_BARE_RUNNING 2u
#define DPRINT_WAIT_BARE_ENDED 3u

struct dprint_wait_slot {
    uint32_t address; /* zero unless the RISC waits */
    /* The low three bytes of the register `ra`. The high byte counts waits, so that a busy kernel never looks still. */
    uint32_t caller;
    union {
        struct {
            uint32_t key, wanted;
        } data_movement;
        struct {
            uint16_t key, wanted;
            uint32_t queued; /* the address of the launch's latest DPRINT_WAIT_QUEUED, or zero */
        } compute;
        struct {
            uint32_t op, kernel;
        } bare;
    };
};
DPRINT_STATIC_ASSERT(sizeof(struct dprint_wait_slot) == 16, "the slot has no padding");

#define DPRINT_WAIT_CALLER_MASK 0xFFFFFFu

/* A struct dprint_metal_map, or only its flags for a kernel that has no wait slot. It is never loaded. */
#define DPRINT_METAL_SECTION ".dprint_metal"

enum dprint_metal_flag {
    DPRINT_METAL_MARKED = 1,         /* its waits are marked */
    DPRINT_METAL_TOO_LARGE = 2,      /* they are not, because the kernel would not have fitted */
    DPRINT_METAL_SERVICE = 4,        /* it is one of tt-metal's own, which run for as long as the device is open */
    DPRINT_METAL_IN_PLACE = 8,       /* it runs at the address that it was linked for */
    DPRINT_METAL_JOINT_COMPUTE = 16, /* the bit of the first compute RISC in `enables` stands for all of them */
    DPRINT_METAL_MUX = 32,           /* it forwards its clients' packets to the fabric, until one tells it to end */
};

/* Where tt-metal keeps what a hang report needs, taken from its own headers when the kernel was compiled. */
struct dprint_metal_map {
    uint32_t flags; /* enum dprint_metal_flag */

    /* The ring of launch messages. */
    uint32_t launch_index_address, launches_address, launch_bytes, launch_count;

    /* Offsets of members in a launch message. The last three members are offsets from `config_base` in turn. */
    uint32_t config_base, enables;
    uint32_t buffer_mask, buffer_mask_bytes; /* with no bytes, it is one byte that counts the buffers from 0 */
    uint32_t text_offset, buffers_offset, semaphores_offset;

    uint32_t buffer_config_bytes, buffer_pages_offset; /* of each buffer's entry there */
    uint32_t semaphore_bytes, semaphore_count;

    /* Registers: those of buffer 0 and NoC 0, and the distance to the next. */
    uint32_t pushed_address, popped_address, buffer_stride;
    uint32_t reads_address, writes_address, atomics_address, noc_stride, noc_count;

    /* The files of release 2 end here. */
    uint32_t saved_registers_address; /* of this RISC, or zero */
    uint32_t unmarked_waits;          /* the hooks that this tt-metal lacks: bit n for kind n */
    uint32_t unlisted_uses;           /* the same, counted from DPRINT_USE_PUSH */

    /* In a launch message: two offsets from `config_base` for each RISC, of its own and of the common arguments. */
    uint32_t arguments_offsets;

    /* Registers of NoC 0 and its first command buffer, which keep the latest command. */
    uint32_t own_place_address, command_stride;
    uint32_t command_kind_address, command_busy_address;
    uint32_t atomic_word_address, atomic_place_address, write_place_address;
    uint32_t place_shift; /* of the coordinates in the last two */

    /* Zero in a tree without the fabric's table. The last two addresses are those of a router's core. */
    uint32_t connections_address, free_slots_address, router_go_address;
};

#endif
