/* What DWARF adds to a kernel's sites. A file without it gives nothing, which is no error. */
#pragma once

#include <elfutils/libdw.h>

#include "decoder/events/frames.h"
#include "decoder/events/site.h"

#define MAX_SCOPE_DEPTH 128u

struct known_enum {
    Dwarf_Die die;
    size_t name; /* its offset in `enum_names` */
};

/* Set `elf`. The rest is read when it is first needed. */
struct debug_info {
    Elf *elf;
    Dwarf *dwarf;
    bool enums_listed;
    VECTOR(struct known_enum) enums;
    struct bytes enum_names;
    struct bytes frame_table;
};

static inline Dwarf *debug_info_dwarf(struct debug_info *info) {
    if (info->dwarf == NULL) {
        info->dwarf = dwarf_begin_elf(info->elf, DWARF_C_READ, NULL);
    }
    return info->dwarf;
}

/* Appends the data of an enumerators event; nothing if the name is unknown, or that of two different enums. */
void debug_info_enumerators(struct debug_info *info, const struct parameter *parameter, struct bytes *enumerators);

/* The names live as long as `info`. */
void debug_info_frames(struct debug_info *info, uint32_t address, struct frames *frames);

/* The first frame is the called function, which has no line. The second has the call's. */
typedef void inlined_call_visitor(void *context, uint32_t address, const struct frames *frames);

/* Visits each inlined call of a function whose name starts so, also one that has left no instruction. */
void debug_info_visit_calls(struct debug_info *info, const char *prefix, inlined_call_visitor *visit, void *context);

/* Where a member lies in a struct of that name, in whatever namespace. False if the file does not describe it. */
struct member_place {
    uint32_t offset, bytes;
};
bool debug_info_member(struct debug_info *info, const char *type, const char *member, struct member_place *place);

/* The file that defines a function, also one that was inlined; or null. The name lives as long as `info`. */
const char *debug_info_function_file(struct debug_info *info, const char *function);

/* The data of a frames event. */
const struct bytes *debug_info_frame_table(struct debug_info *info);

static inline void debug_info_free(struct debug_info *info) {
    dwarf_end(info->dwarf);
    VECTOR_FREE(&info->enums);
    bytes_free(&info->enum_names);
    bytes_free(&info->frame_table);
}
