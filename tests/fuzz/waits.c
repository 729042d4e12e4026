/* An ELF file's sections for hangs, as the compiler wrapper and the reader of a core take them. */
#include <elf.h>

#include "host/exec/wrapper/wait_marks.h"
#include "host/watch/read_metal.h"
#include "tests/fuzz/fuzz.h"

#define NAMES "\0.text\0" DPRINT_WAITS_SECTION "\0" DPRINT_METAL_SECTION "\0.shstrtab"
enum { TEXT = 1, SITES, MAP, STRINGS, SECTION_COUNT };

/* Takes a byte that counts words, and as many of them as there are. */
static struct cursor take_part(struct cursor *input) {
    const uint8_t *words = cursor_take(input, 1);
    const size_t size = words == NULL ? 0 : min_u64(sizeof *words * *words, cursor_left(input) & ~3u);
    return cursor_over(cursor_take(input, size), size);
}

static void make_file(struct cursor *input, struct bytes *file) {
    Elf32_Shdr sections[SECTION_COUNT] = {0};
    Elf32_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                         .e_type = ET_EXEC,
                         .e_machine = EM_RISCV,
                         .e_version = EV_CURRENT,
                         .e_shoff = sizeof header,
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof *sections,
                         .e_shnum = SECTION_COUNT,
                         .e_shstrndx = STRINGS};
    SCOPED(bytes) contents = {0};
    uint32_t name = 1;
    for (uint32_t i = TEXT; i < SECTION_COUNT; i++) {
        const struct cursor part = i == STRINGS ? cursor_over(NAMES, sizeof NAMES) : take_part(input);
        sections[i] = (Elf32_Shdr){.sh_name = name,
                                   .sh_type = i == STRINGS ? SHT_STRTAB : SHT_PROGBITS,
                                   .sh_offset = (uint32_t)(sizeof header + sizeof sections + contents.size),
                                   .sh_size = (uint32_t)cursor_left(&part)};
        name += (uint32_t)strlen(&NAMES[name]) + 1;
        bytes_append(&contents, part.at, cursor_left(&part));
    }
    bytes_append(file, &header, sizeof header);
    bytes_append(file, sections, sizeof sections);
    bytes_append(file, contents.data, contents.size);
}

static bool describe(void *context, uint32_t chip, struct dprint_chip *description) {
    (void)context;
    *description = (struct dprint_chip){.arch = DPRINT_WORMHOLE, .grid_width = 1, .grid_height = 1};
    return chip == 0;
}

/* The chip answers with the rest of the input, and then with zeros. */
static bool read_input(void *input, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                       struct dprint_error *error) {
    (void)core, (void)address, (void)error;
    const uint8_t *answer = cursor_take(input, size);
    memset(bytes, 0, size);
    if (answer != NULL && size != 0) {
        memcpy(bytes, answer, size);
    }
    return true;
}

static bool refuse_write(void *input, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                         struct dprint_error *error) {
    (void)input, (void)core, (void)address, (void)bytes, (void)size, (void)error;
    abort();
}

/* With a clock, the device has registers too. */
static bool read_clock(void *input, struct dprint_core core, uint64_t *cycles, struct dprint_error *error) {
    return read_input(input, core, 0, cycles, sizeof *cycles, error);
}

/* Each RISC is at one of the marks. */
static void read_core(struct cursor *input, struct hang_kernel *kernel) {
    const struct dprint_device_ops ops = {
        .size = sizeof ops, .describe = describe, .read = read_input, .write = refuse_write, .read_clock = read_clock};
    SCOPED(snapshot) snapshot = {0};
    struct core_access access = {.snapshot = &snapshot};
    struct risc_launch launches[DPRINT_MAX_RISCS] = {0};
    for (size_t i = 0; i < DPRINT_MAX_RISCS; i++) {
        launches[i] = (struct risc_launch){.state = LAUNCH_RUNNING, .kernel = kernel};
        if (i < kernel->sites.count) {
            const struct dprint_wait_site *site = &kernel->sites.items[i];
            launches[i].slot.address = (uint32_t)((int64_t)site->address + site->distance);
        }
    }
    access.device = dprint_device_create(&ops, input, &access.error);
    if (access.device == NULL) {
        abort();
    }
    read_metal_core(&access, launches, launches);
    dprint_device_close(access.device);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct cursor input = cursor_over(data, size);
    SCOPED_BY(kernel_file_close) struct kernel_file file = {0};
    SCOPED(hang_kernel) kernel = {0};
    make_file(&input, &file.contents);
    wait_marks_move_in(&file.contents);
    file.elf = elf_memory(file.contents.data, file.contents.size);
    hang_kernel_init(&kernel, &file, "kernel");
    read_core(&input, &kernel);
    return 0;
}
