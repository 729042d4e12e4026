#include "host/exec/wrapper/image.h"

#include <dprint/wire/section.h>
#include <fcntl.h>

#include "decoder/elf/kernel_file.h"
#include "decoder/elf/sections.h"
#include "util/hash.h"

#define IMAGE_ALIGNMENT 16u

struct limit {
    uint32_t skipped; /* bytes at the segment's start that are not loaded */
    uint32_t bytes;
};

static struct limit find_limit(Elf *elf, uint32_t index, const GElf_Phdr *segment) {
    /* Three words for each: its address, where its loaded part begins, and its limit. */
    for (struct cursor table = elf_section_data(elf, ".segments"); cursor_left(&table) != 0;) {
        const uint32_t address = cursor_take_u32(&table);
        const uint32_t start = cursor_take_u32(&table);
        const uint32_t bytes = cursor_take_u32(&table);
        if (address == segment->p_vaddr) {
            return (struct limit){start - address, bytes};
        }
    }
    /* tt-metal 0.59 has only the limits, in the order of the loaded segments. */
    struct cursor table = elf_section_data(elf, ".phdrs");
    cursor_take(&table, index * sizeof(uint32_t));
    const uint32_t bytes = cursor_take_u32(&table);
    return (struct limit){0, table.failed ? UINT32_MAX : bytes};
}

static void measure(struct image *image, Elf *elf) {
    GElf_Phdr segment;
    uint32_t loaded = 0;
    for (int i = 0; gelf_getphdr(elf, i, &segment) != NULL; i++) {
        if (segment.p_type != PT_LOAD) {
            continue;
        }
        const Elf_Data *data = elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE);
        image->contents = hash_bytes(image->contents, &segment.p_memsz, sizeof segment.p_memsz);
        if (data != NULL) {
            image->contents = hash_bytes(image->contents, data->d_buf, data->d_size);
        }
        const struct limit limit = find_limit(elf, loaded++, &segment);
        image->fits_risc &= segment.p_memsz <= (uint64_t)limit.skipped + limit.bytes;
        image->bytes += segment.p_filesz > limit.skipped ? (uint32_t)segment.p_filesz - limit.skipped : 0;
    }
    image->bytes += -image->bytes % IMAGE_ALIGNMENT;
}

bool image_read(struct image *image, const char *path) {
    SCOPED_FD int file = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = file < 0 ? NULL : elf_begin(file, ELF_C_READ_MMAP, NULL);
    const bool is_elf = elf_kind(elf) == ELF_K_ELF;
    if (is_elf) {
        *image = (struct image){
            .id = elf_absolute_symbol(elf, DPRINT_KERNEL_ID_SYMBOL),
            .hash = elf_absolute_symbol(elf, IMAGE_HASH_SYMBOL),
            .without = elf_absolute_symbol(elf, KERNEL_WITHOUT_SYMBOL),
            .contents = HASH_START,
            .fits_risc = true,
        };
        measure(image, elf);
    }
    elf_end(elf);
    return is_elf;
}

/* Most linker scripts leave the refusal to the loader, and state the limits for it. */
bool image_is_too_large(int status, const char *messages, const char *path) {
    struct image image;
    if (status != 0) {
        return strstr(messages, "overflow") != NULL || strstr(messages, "will not fit") != NULL;
    }
    return image_read(&image, path) && !image.fits_risc;
}
