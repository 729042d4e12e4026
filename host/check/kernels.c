#include "host/check/kernels.h"

#include "decoder/elf/sections.h"
#include "decoder/elf/stack_depth.h"
#include "decoder/elf/stack_frames.h"
#include "host/watch/place.h"

#define MAX_FRAMES 8u
#define JUMP_BYTES 4u

struct checked_kernel {
    struct kernel_file file;
    struct hang_kernel kernel;
    bool is_open;
};

static struct checked_kernel *open_kernel(struct checked_kernels *kernels, const struct check_origin *origin) {
    const uint32_t key[] = {origin->kernel, origin->launch.source->risc};
    const bool is_new = MAP_FIND(&kernels->opened, &key) == NULL;
    struct checked_kernel *own = MAP_SLOT(&kernels->opened, &key, struct checked_kernel);
    if (own != NULL && is_new && kernels->open(kernels->context, origin, &own->file)) {
        hang_kernel_init(&own->kernel, &own->file, origin->launch.kernel != NULL ? origin->launch.kernel : "");
        own->is_open = true;
    }
    return own != NULL && own->is_open ? own : NULL;
}

static struct place find_call(struct hang_kernel *kernel, struct dprint_wire_call call, uint32_t code_shift) {
    struct place place;
    place_find(&place, kernel, call.address - code_shift - JUMP_BYTES, call.return_address - code_shift);
    return place;
}

/* Leaves the functions of tt-metal and of ours, until one has a line of the kernel. */
static struct place unwind(struct hang_kernel *kernel, const struct sent_finding *sent) {
    struct stack_walk walk = {.ra = sent->head.call.return_address,
                              .words = sent->stack,
                              .word_count = min_u32(sent->head.stack_words, DPRINT_FINDING_STACK_WORDS)};
    struct dprint_wire_call call = {.return_address = sent->head.call.address};
    struct place place = {0};
    for (uint32_t i = 0; i < MAX_FRAMES && place.line_count == 0 && call.return_address != 0; i++) {
        call.address = call.return_address;
        walk.address = call.address - sent->head.code_shift - JUMP_BYTES;
        if (!stack_walk_leave(&walk, &kernel->debug, &call.return_address)) {
            call.return_address = 0;
        }
        place = find_call(kernel, call, sent->head.code_shift);
    }
    return place;
}

void checked_kernels_locate(struct checked_kernels *kernels, const struct check_origin *origin,
                            const struct sent_finding *sent, struct finding *finding) {
    struct checked_kernel *own = open_kernel(kernels, origin);
    if (own == NULL) {
        return;
    }
    struct place earlier = {0};
    if (sent->head.earlier.address != 0) {
        earlier = find_call(&own->kernel, sent->head.earlier, sent->head.code_shift);
    }
    /* These are found after the fact, so the transfer is their place. */
    const bool is_late = sent->head.check == DPRINT_CHECK_EARLY_RETURN || sent->head.call.address == 0;
    const struct place place = is_late ? earlier : unwind(&own->kernel, sent);
    for (uint32_t i = 0; i < place.line_count && i < MAX_FINDING_LINES; i++) {
        finding->lines[i] = (struct finding_line){place.lines[i].file, place.lines[i].line};
    }
    if (!is_late && earlier.line_count != 0) {
        finding->earlier = (struct finding_line){earlier.lines[0].file, earlier.lines[0].line};
    }
}

bool checked_kernels_is_flag(struct checked_kernels *kernels, const struct check_origin *origin,
                             const struct dprint_wire_finding *sent) {
    struct checked_kernel *own = open_kernel(kernels, origin);
    struct frames frames = {0};
    if (own != NULL) {
        debug_info_frames(&own->kernel.debug, sent->earlier.address - sent->code_shift - JUMP_BYTES, &frames);
    }
    for (size_t i = 0; i < frames.count; i++) {
        if (frames.items[i].function != NULL && strstr(frames.items[i].function, "noc_semaphore_set") != NULL) {
            return true;
        }
    }
    return false;
}

void checked_kernels_measure_stack(struct checked_kernels *kernels, const struct check_origin *origin, uint32_t ram_end,
                                   uint32_t ram_bytes, struct finding *finding) {
    struct checked_kernel *own = open_kernel(kernels, origin);
    GElf_Sym base;
    finding->numbers[0] = ram_bytes;
    if (own == NULL) {
        return;
    }
    /* Under tt-metal, the RISC's variables come first. */
    if (elf_find_symbol(own->file.elf, "__stack_base", &base)) {
        finding->numbers[0] = min_u32(ram_end - (uint32_t)base.st_value, ram_bytes);
    }
    struct debug_info *debug = &own->kernel.debug;
    const struct stack_use use = stack_use_of(own->file.elf, (uint32_t)own->file.entry);
    const struct stack_variable variable = stack_largest_variable(debug, use.largest_at);
    struct frames frames;
    debug_info_frames(debug, use.largest_at, &frames);
    finding->numbers[1] = (uint32_t)min_u64(use.largest_frame, UINT32_MAX);
    if (variable.bytes != 0) {
        finding->subject = variable.name;
        finding->numbers[2] = variable.bytes;
        finding->lines[0] = (struct finding_line){variable.file, variable.line};
    } else if (frames.count != 0) {
        finding->origin = frames.items[frames.count - 1].function;
    }
}

void checked_kernels_free(struct checked_kernels *kernels) {
    MAP_FOR(struct checked_kernel, own, &kernels->opened) {
        if (own->is_open) {
            hang_kernel_free(&own->kernel);
        }
        kernel_file_close(&own->file);
    }
    map_free(&kernels->opened);
}
