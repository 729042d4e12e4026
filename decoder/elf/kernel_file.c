#include "decoder/elf/kernel_file.h"

#include <stdlib.h>

#include "decoder/elf/debug_info.h"
#include "decoder/elf/sections.h"
#include "util/file.h"

static bool unreadable(struct dprint_error *error) {
    return dprint_fail(error, DPRINT_ERROR_USAGE, "it is a damaged or incomplete ELF file");
}

static bool read_sites(struct kernel_file *file, struct dprint_error *error) {
    size_t names = 0;
    if (elf_getshdrstrndx(file->elf, &names) != 0 || !elf_next_section(file->elf, &(struct elf_section){0})) {
        return unreadable(error);
    }
    for (struct elf_section section = {0}; elf_next_section(file->elf, &section);) {
        if (strcmp(section.name, DPRINT_SECTION) != 0) {
            continue;
        }
        struct cursor data = elf_section_bytes(&section);
        if (data.failed) {
            return unreadable(error);
        }
        if (!site_section_parse(&file->section, data.at, cursor_left(&data), error)) {
            return false;
        }
    }
    return true;
}

static bool read_header(struct kernel_file *file, struct dprint_error *error) {
    GElf_Ehdr header;
    if (file->contents.size < SELFMAG || memcmp(file->contents.data, ELFMAG, SELFMAG) != 0) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "it is not an ELF file");
    }
    elf_version(EV_CURRENT);
    file->elf = elf_memory(file->contents.data, file->contents.size);
    if (file->elf == NULL || gelf_getehdr(file->elf, &header) == NULL) {
        return unreadable(error);
    }
    file->entry = header.e_entry;
    file->id = elf_absolute_symbol(file->elf, DPRINT_KERNEL_ID_SYMBOL);
    file->without = elf_absolute_symbol(file->elf, KERNEL_WITHOUT_SYMBOL);
    return header.e_machine == EM_RISCV || dprint_fail(error, DPRINT_ERROR_USAGE, "it is not built for RISC-V");
}

bool kernel_file_parse(struct kernel_file *file, struct dprint_error *error) {
    return read_header(file, error) && read_sites(file, error);
}

bool kernel_file_open(struct kernel_file *file, const char *path, struct dprint_error *error) {
    file->path = strdup(path);
    if (file->path == NULL) {
        return fail_memory(error);
    }
    return file_load(path, MAX_ELF_BYTES, &file->contents, error) &&
           (kernel_file_parse(file, error) || fail_within(error, "%s", path));
}

void kernel_file_close(struct kernel_file *file) {
    elf_end(file->elf);
    free(file->path);
    bytes_free(&file->contents);
    bytes_free(&file->section.sites);
    *file = (struct kernel_file){0};
}

bool kernel_file_segments(const struct kernel_file *file, segment_vector *segments, struct dprint_error *error) {
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(file->elf, i, &header) != NULL; i++) {
        if (header.p_type != PT_LOAD || header.p_memsz == 0) {
            continue;
        }
        if (header.p_filesz > header.p_memsz || header.p_offset > file->contents.size ||
            header.p_filesz > file->contents.size - header.p_offset) {
            return unreadable(error);
        }
        struct segment segment = {header.p_paddr, header.p_memsz, file->contents.data + header.p_offset,
                                  header.p_filesz};
        VECTOR_PUSH(segments, segment);
    }
    return !segments->failed || fail_memory(error);
}

static bool give_debug_info(const struct kernel_file *file, struct debug_info *info, const struct site *site,
                            event_sink *sink, void *context, struct dprint_error *error) {
    SCOPED(bytes) enumerators = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < site->parameter_count; i++) {
        const struct parameter *parameter = &site->parameters[i];
        struct event event = {.type = EVENT_ENUMERATORS, .site = site->view.id, .argument = i, .in_kernel = file->id};
        const struct bytes *data = &enumerators;
        enumerators.size = 0;
        if (parameter->enum_name != NULL) {
            debug_info_enumerators(info, parameter, &enumerators);
        } else if (parameter->type == DPRINT_TYPE_CALL_STACK) {
            event.type = EVENT_FRAMES;
            event.risc = file->section.layout.risc;
            data = debug_info_frame_table(info);
        }
        event.data = data->data;
        event.size = data->size;
        ok = data->failed || data->size == 0 || data->size > MAX_EVENT_BYTES || sink(context, &event, error);
    }
    return ok;
}

bool kernel_file_events(const struct kernel_file *file, event_sink *sink, void *context, struct dprint_error *error) {
    SCOPED(debug_info) info = {.elf = file->elf};
    bool ok = true;
    for (struct cursor sites = cursor_over(file->section.sites.data, file->section.sites.size);
         ok && cursor_left(&sites) != 0;) {
        struct event event = {.type = EVENT_SITE, .in_kernel = file->id, .size = cursor_take_u32(&sites)};
        event.data = cursor_take(&sites, event.size);
        struct site *site = site_create(event.data, event.size);
        ok = sink(context, &event, error) && (site == NULL || give_debug_info(file, &info, site, sink, context, error));
        site_destroy(site);
    }
    return ok;
}

void kernel_file_describe_address(const struct kernel_file *file, uint32_t address, struct bytes *out) {
    SCOPED(debug_info) info = {.elf = file->elf};
    struct frames frames;
    debug_info_frames(&info, address, &frames);
    for (uint32_t i = 0; i < frames.count; i++) {
        bytes_printf(out, "%s %s (%s:%u)", i == 0 ? " in" : ", from", frames.items[i].function, frames.items[i].file,
                     frames.items[i].line);
    }
    GElf_Sym function;
    const char *symbol = frames.count == 0 ? elf_find_function(file->elf, address, &function) : NULL;
    if (symbol != NULL) {
        bytes_printf(out, " in %s", symbol);
    }
}
