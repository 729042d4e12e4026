#include "host/launch/program.h"

#include <gelf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "decoder/arch/lists.h"

static const char *name_of(const struct program *program, uint32_t risc) {
    return arch_risc(arch_get(program->arch), program->core_type, risc).name;
}

static bool choose_risc(const struct program *program, const struct site_section *section, uint32_t *risc,
                        struct dprint_error *error) {
    const struct dprint_layout *layout = &section->layout;
    if (!section->has_layout) {
        return *risc != ANY_RISC || dprint_fail(error, DPRINT_ERROR_USAGE,
                                                "it was built with printing off, or without `tt-dprint cflags`, so it "
                                                "does not say which RISC it is for. Name one, as in BR=FILE");
    }
    if (layout->arch != program->arch) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "it was built for %s, and the device is a %s",
                           arch_get(layout->arch)->name, arch_get(program->arch)->name);
    }
    if (layout->core_type != program->core_type || (*risc != ANY_RISC && *risc != layout->risc)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "it was built for %s, and cannot run on another RISC",
                           arch_risc(arch_get(layout->arch), layout->core_type, layout->risc).name);
    }
    if (program->layout.bytes != 0 && !layouts_agree(layout, &program->layout)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "its print block is not that of the core's other kernels. Give `tt-dprint cflags` the same "
                           "--riscs, --buffer-size and --when-full for each");
    }
    *risc = layout->risc;
    return layout->address >= DPRINT_LAUNCH_BLOCK_ADDRESS ||
           dprint_fail(error, DPRINT_ERROR_USAGE, "its print block lies below 0x%x, where the boot code is",
                       DPRINT_LAUNCH_BLOCK_ADDRESS);
}

static bool append_zeros(struct bytes *bytes, size_t size) {
    char *zeros = bytes_reserve(bytes, size);
    if (zeros == NULL) {
        return false;
    }
    memset(zeros, 0, size);
    bytes->size += size;
    return true;
}

static bool make_image(const struct program *program, struct kernel *kernel, const segment_vector *segments,
                       struct dprint_error *error) {
    uint32_t l1_end = arch_l1_end(arch_get(program->arch), program->core_type);
    uint32_t end = 0;
    kernel->address = l1_end;
    VECTOR_FOR(segment, segments) {
        if (segment->address < DPRINT_LAUNCH_BLOCK_ADDRESS || segment->address > l1_end ||
            segment->memory_size > l1_end - segment->address) {
            return dprint_fail(error, DPRINT_ERROR_USAGE,
                               "it does not fit: it has %" PRIu64 " bytes at 0x%" PRIx64
                               ", and a kernel must lie in [0x%x, 0x%x)",
                               segment->memory_size, segment->address, DPRINT_LAUNCH_BLOCK_ADDRESS, l1_end);
        }
        kernel->address = min_u32(kernel->address, (uint32_t)segment->address & ~3u);
        if (segment->address + segment->memory_size > end) {
            end = (uint32_t)(segment->address + segment->memory_size);
        }
    }
    if (kernel->file.entry < kernel->address || kernel->file.entry >= end ||
        gelf_getclass(kernel->file.elf) != ELFCLASS32) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "it is no linked RV32 program. Build it with `tt-dprint cflags`");
    }
    if (!append_zeros(&kernel->image, (end - kernel->address + 3) & ~3u)) {
        return fail_memory(error);
    }
    VECTOR_FOR(segment, segments) {
        memcpy(kernel->image.data + (segment->address - kernel->address), segment->data, segment->size);
    }
    return true;
}

static bool overlaps(const struct kernel *kernel, uint32_t address, size_t size) {
    return kernel->address < address + size && address < kernel->address + kernel->image.size;
}

static bool check_overlap(const struct program *program, uint32_t risc, struct dprint_error *error) {
    const struct kernel *kernel = &program->kernels[risc];
    FOR_EACH_RISC(other, program->riscs) {
        if (other != risc && overlaps(&program->kernels[other], kernel->address, kernel->image.size)) {
            return dprint_fail(
                error, DPRINT_ERROR_USAGE,
                "at 0x%x it overlaps the kernel of %s. Move one with -Wl,--defsym=dprint_load_address=ADDRESS",
                kernel->address, name_of(program, other));
        }
        if (overlaps(&program->kernels[other], program->layout.address, program->layout.bytes)) {
            return dprint_fail(error, DPRINT_ERROR_USAGE, "the kernel of %s overlaps the print block",
                               name_of(program, other));
        }
    }
    return true;
}

static void extend(struct program *program, size_t end) {
    if (end > program->end) {
        program->end = program_align((uint32_t)end);
    }
}

/* Takes the file over. */
static bool place_kernel(struct program *program, struct kernel_file *file, const char *source, uint32_t risc,
                         struct dprint_error *error) {
    if (!choose_risc(program, &file->section, &risc, error)) {
        return false;
    }
    /* NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): it cannot see that dprint_fail() is false */
    if ((program->riscs >> risc & 1) != 0) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "%s already has a kernel", name_of(program, risc));
    }
    struct kernel *kernel = &program->kernels[risc];
    SCOPED_MEMORY segment_vector segments = {0};
    program->riscs |= 1u << risc;
    /* NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult) */
    if (file->section.has_layout) {
        program->layout = file->section.layout;
    }
    const char *suffix = strrchr(basename(source), '.');
    snprintf(kernel->name, sizeof kernel->name, "%.*s", suffix == NULL ? INT_MAX : (int)(suffix - basename(source)),
             basename(source));
    kernel->file = *file;
    *file = (struct kernel_file){0};
    bool ok = kernel_file_segments(&kernel->file, &segments, error) && make_image(program, kernel, &segments, error) &&
              check_overlap(program, risc, error);
    extend(program, program->layout.address + program->layout.bytes);
    extend(program, kernel->address + kernel->image.size);
    return ok;
}

bool program_add_built_kernel(struct program *program, const char *path, const char *source, uint32_t risc,
                              struct dprint_error *error) {
    struct kernel_file file = {0};
    bool ok = kernel_file_open(&file, path, error) &&
              (place_kernel(program, &file, source, risc, error) || fail_within(error, "%s", source));
    kernel_file_close(&file);
    return ok;
}

bool program_add_kernel(struct program *program, const char *path, uint32_t risc, struct dprint_error *error) {
    return program_add_built_kernel(program, path, path, risc, error);
}

bool program_complete(struct program *program, struct dprint_error *error) {
    const struct arch *arch = arch_get(program->arch);
    struct bytes *tables = &program->tables;
    append_zeros(tables, arch->circular_buffers * sizeof(struct dprint_launch_buffer));
    FOR_EACH_RISC(risc, program->riscs) {
        const struct bytes *arguments = &program->kernels[risc].arguments;
        uint32_t count = (uint32_t)(arguments->size / sizeof count);
        program->record.riscs[risc] =
            (struct dprint_launch_risc){.activity = DPRINT_WORKING, .arguments = program->end + (uint32_t)tables->size};
        bytes_append(tables, &count, sizeof count);
        bytes_append(tables, arguments->data, arguments->size);
    }
    program->record.buffers = program->end;
    program->record.valid_start = program_align(program->end + (uint32_t)tables->size);
    struct dprint_address_range valid = {program->record.valid_start, arch_l1_end(arch, program->core_type)};
    if (tables->failed) {
        return fail_memory(error);
    }
    if (valid.start > valid.end) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "the kernels leave no room in L1 for their arguments");
    }
    if (!buffers_place(&program->buffers, valid, error)) {
        return false;
    }
    VECTOR_FOR(buffer, &program->buffers.list) {
        memcpy(tables->data + buffer->id * sizeof buffer->shared, &buffer->shared, sizeof buffer->shared);
    }
    return true;
}

static bool write_bytes(struct dprint_device *device, struct dprint_core core, uint32_t address,
                        const struct bytes *bytes, struct dprint_error *error) {
    return dprint_device_write(device, core, address, bytes->data, (uint32_t)bytes->size, error);
}

bool program_load(const struct program *program, struct dprint_device *device, struct dprint_core core,
                  struct dprint_error *error) {
    static const uint8_t zeros[MAX_FRONT_BYTES];
    struct dprint_launch record = program->record;
    record.chip = core.chip;
    record.x = core.x;
    record.y = core.y;
    bool ok = device_start(device, core, 0, NULL, error) &&
              dprint_device_write(device, core, DPRINT_LAUNCH_ADDRESS, &record, sizeof record, error) &&
              dprint_device_write(device, core, program->layout.address, zeros, layout_front_bytes(&program->layout),
                                  error) &&
              write_bytes(device, core, record.buffers, &program->tables, error);
    FOR_EACH_RISC(risc, program->riscs) {
        ok = ok && write_bytes(device, core, program->kernels[risc].address, &program->kernels[risc].image, error);
    }
    VECTOR_FOR(buffer, &program->buffers.list) {
        ok = ok && write_bytes(device, core, buffer->shared.address, &buffer->contents, error);
    }
    return ok;
}

bool program_start(const struct program *program, struct dprint_device *device, struct dprint_core core,
                   struct dprint_error *error) {
    uint32_t entries[DPRINT_MAX_RISCS] = {0};
    FOR_EACH_RISC(risc, program->riscs) {
        entries[risc] = (uint32_t)program->kernels[risc].file.entry;
    }
    return device_start(device, core, program->riscs, entries, error);
}

void program_free(struct program *program) {
    for (struct kernel *kernel = program->kernels; kernel < program->kernels + DPRINT_MAX_RISCS; kernel++) {
        kernel_file_close(&kernel->file);
        bytes_free(&kernel->image);
        bytes_free(&kernel->arguments);
    }
    buffers_free(&program->buffers);
    bytes_free(&program->tables);
}

bool dprint_device_launch(struct dprint_device *device, struct dprint_core core, const char *const *elf_paths,
                          size_t count, struct dprint_error *error) {
    if (!device_has_core(device, core) || count == 0) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           count == 0 ? "no kernel is named for core %s" : "the device has no core %s",
                           core_name(core).text);
    }
    struct program program = {.arch = dprint_device_chip(device, core.chip)->arch, .core_type = core.type};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = program_add_kernel(&program, elf_paths[i], ANY_RISC, error);
    }
    ok = ok && program_complete(&program, error) && program_load(&program, device, core, error) &&
         program_start(&program, device, core, error);
    program_free(&program);
    return ok;
}
