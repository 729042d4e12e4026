/* What one type of core is to run: a kernel for each of some RISCs, their arguments, and circular buffers. */
#pragma once

#include "decoder/elf/kernel_file.h"
#include "host/device/device.h"
#include "host/launch/buffers.h"

#define ANY_RISC UINT32_MAX
#define PROGRAM_ALIGNMENT 64u

struct kernel {
    struct kernel_file file;
    char name[64]; /* its source's or its ELF file's, without folder and suffix */
    uint32_t address;
    struct bytes image;     /* as it lies in L1 */
    struct bytes arguments; /* its words, as they lie in L1 */
};

/* Set `arch` and `core_type`, and zero the rest. */
struct program {
    uint32_t arch, core_type;
    uint32_t riscs; /* that have a kernel */
    struct kernel kernels[DPRINT_MAX_RISCS];
    struct dprint_layout layout; /* of no bytes until a kernel has one */
    uint32_t end;                /* of the kernels and the print block so far */
    struct buffers buffers;
    struct dprint_launch record;
    struct bytes tables; /* what the record points to */
};

/* With ANY_RISC it goes to the one that it was built for. */
bool program_add_kernel(struct program *program, const char *path, uint32_t risc, struct dprint_error *error);

/* The same for a temporary file, which messages call by its source's name. */
bool program_add_built_kernel(struct program *program, const char *path, const char *source, uint32_t risc,
                              struct dprint_error *error);

/* After the last kernel, argument and buffer. */
bool program_complete(struct program *program, struct dprint_error *error);

/* Stops the core and fills its L1. */
bool program_load(const struct program *program, struct dprint_device *device, struct dprint_core core,
                  struct dprint_error *error);
bool program_start(const struct program *program, struct dprint_device *device, struct dprint_core core,
                   struct dprint_error *error);

void program_free(struct program *program);

static inline uint32_t program_align(uint32_t address) {
    return (address + PROGRAM_ALIGNMENT - 1) & ~(PROGRAM_ALIGNMENT - 1);
}
