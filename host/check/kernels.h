/* The ELF files of the kernels that have findings, and the lines in them. */
#pragma once

#include "decoder/check/finding.h"
#include "decoder/elf/kernel_file.h"
#include "decoder/records/decoder.h"
#include "util/map.h"

/* Opens a launch's ELF file. `file` starts zeroed, and is the caller's to close, also on failure. */
typedef bool kernel_opener(void *context, const struct check_origin *origin, struct kernel_file *file);

/* What a kernel has sent. */
struct sent_finding {
    struct dprint_wire_finding head;
    uint32_t stack[DPRINT_FINDING_STACK_WORDS];
};

/* Set the first two members, and zero the rest. */
struct checked_kernels {
    kernel_opener *open;
    void *context;
    struct map opened; /* by the kernel's id and the RISC */
};

/* Each adds to a finding what the file knows, which may be nothing. The texts live as long as `kernels`. */
void checked_kernels_locate(struct checked_kernels *kernels, const struct check_origin *origin,
                            const struct sent_finding *sent, struct finding *finding);
void checked_kernels_measure_stack(struct checked_kernels *kernels, const struct check_origin *origin, uint32_t ram_end,
                                   uint32_t ram_bytes, struct finding *finding);

/* Whether the transfer that was not waited for sets a semaphore on another core. */
bool checked_kernels_is_flag(struct checked_kernels *kernels, const struct check_origin *origin,
                             const struct dprint_wire_finding *sent);

void checked_kernels_free(struct checked_kernels *kernels);
