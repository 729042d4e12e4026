#include "host/exec/wrapper/stack.h"

#include <inttypes.h>

#include "decoder/elf/sections.h"
#include "decoder/elf/stack_depth.h"
#include "host/exec/build/cache_files.h"
#include "util/file.h"

#define MAX_FILE_BYTES (256u << 20)
#define ARGUMENTS_OF_MAIN_BYTES 16u

struct elf_file {
    struct bytes contents;
    Elf *elf;
};

static bool elf_file_open(struct elf_file *file, const char *path) {
    struct dprint_error ignored;
    elf_version(EV_CURRENT);
    return file_load(path, MAX_FILE_BYTES, &file->contents, &ignored) &&
           (file->elf = elf_memory(file->contents.data, file->contents.size)) != NULL;
}

static void elf_file_free(struct elf_file *file) {
    elf_end(file->elf);
    bytes_free(&file->contents);
}

/* A kernel's stack lies between its variables and the frame of the firmware's main(). */
static bool find_room(Elf *kernel, Elf *firmware, uint64_t *room) {
    GElf_Sym base;
    GElf_Sym top;
    GElf_Sym caller;
    if (!elf_find_symbol(kernel, "__stack_base", &base) || !elf_find_symbol(firmware, "__stack_top", &top) ||
        !elf_find_symbol(firmware, "main", &caller)) {
        return false;
    }
    const uint64_t start =
        base.st_value + ARGUMENTS_OF_MAIN_BYTES + stack_use_of(firmware, (uint32_t)caller.st_value).frame;
    *room = top.st_value - start;
    return top.st_value >= start;
}

struct stack_need stack_need_of(const char *kernel_path, const char *firmware_path) {
    SCOPED_BY(elf_file_free) struct elf_file kernel = {0};
    SCOPED_BY(elf_file_free) struct elf_file firmware = {0};
    GElf_Ehdr header;
    uint64_t room = 0;
    if (!elf_file_open(&kernel, kernel_path) || !elf_file_open(&firmware, firmware_path) ||
        gelf_getehdr(kernel.elf, &header) == NULL || !find_room(kernel.elf, firmware.elf, &room)) {
        return (struct stack_need){0};
    }
    return (struct stack_need){stack_use_of(kernel.elf, (uint32_t)header.e_entry).deepest, room};
}

void stack_check(const char *kernel_path, const char *firmware_path) {
    SCOPED(bytes) text = {0};
    struct dprint_error ignored;
    const struct stack_need need = stack_need_of(kernel_path, firmware_path);
    if (need.deepest <= need.room) {
        unlink(DEEP_STACK);
        return;
    }
    bytes_printf(&text, "its deepest calls take %" PRIu64 " bytes, and there is room for %" PRIu64, need.deepest,
                 need.room);
    file_save(DEEP_STACK, &text, &ignored);
}
