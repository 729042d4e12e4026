#include <dwarf.h>

#include "decoder/elf/debug_info.h"
#include "decoder/format/names.h"

/* The compiler and DWARF spell parameters, template arguments and unnamed scopes differently, so those are left out. */
static void append_bare_name(struct bytes *out, const char *name) {
    for (int depth = 0; *name != 0; name++) {
        depth += dprint_is_one_of(*name, "(<{") - dprint_is_one_of(*name, ")>}");
        bool repeats_separator = *name == ':' && (out->size == 0 || out->data[out->size - 1] == ':');
        if (depth == 0 && !repeats_separator && !dprint_is_one_of(*name, ")>}")) {
            bytes_append_char(out, *name);
        }
    }
}

static bool is_scope(int tag) {
    return tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
           tag == DW_TAG_union_type || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static void list_enums(struct debug_info *info, Dwarf_Die *parent, struct bytes *scope, uint32_t depth) {
    Dwarf_Die die;
    for (int status = dwarf_child(parent, &die); status == 0 && depth < MAX_SCOPE_DEPTH;
         status = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag != DW_TAG_enumeration_type && !is_scope(tag)) {
            continue;
        }
        const char *name = dwarf_diename(&die);
        size_t outer_size = scope->size;
        append_bare_name(scope, name != NULL ? name : "");
        if (tag != DW_TAG_enumeration_type) {
            append_bare_name(scope, ":");
            list_enums(info, &die, scope, depth + 1);
        } else if (dwarf_haschildren(&die) > 0) {
            VECTOR_PUSH(&info->enums, (struct known_enum){die, info->enum_names.size});
            bytes_append_field(&info->enum_names, bytes_string(scope));
        }
        scope->size = outer_size;
    }
}

static void list_all_enums(struct debug_info *info) {
    struct bytes scope = {0};
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(debug_info_dwarf(info), unit, &unit, NULL, NULL, &root, NULL) == 0;) {
        list_enums(info, &root, &scope, 0);
    }
    bytes_free(&scope);
    info->enums_listed = true;
}

static void append_enumerators(Dwarf_Die *type, const struct parameter *parameter, struct bytes *out) {
    Dwarf_Die die;
    for (int status = dwarf_child(type, &die); status == 0; status = dwarf_siblingof(&die, &die)) {
        Dwarf_Attribute attribute;
        Dwarf_Word value = 0;
        if (dwarf_diename(&die) != NULL &&
            dwarf_formudata(dwarf_attr(&die, DW_AT_const_value, &attribute), &value) == 0) {
            bytes_append_varint(out, enumerator_bits(parameter, value));
            bytes_append_field(out, dwarf_diename(&die));
        }
    }
}

void debug_info_enumerators(struct debug_info *info, const struct parameter *parameter, struct bytes *enumerators) {
    struct bytes wanted = {0};
    if (!info->enums_listed) {
        list_all_enums(info);
    }
    append_bare_name(&wanted, parameter->enum_name);
    VECTOR_FOR(known, &info->enums) {
        if (info->enum_names.failed || strcmp(info->enum_names.data + known->name, bytes_string(&wanted)) != 0) {
            continue;
        }
        size_t size = enumerators->size;
        append_enumerators(&known->die, parameter, enumerators);
        if (size != 0) {
            bool same = enumerators->size == 2 * size && memcmp(enumerators->data, enumerators->data + size, size) == 0;
            enumerators->size = same ? size : 0;
            if (!same) {
                break;
            }
        }
    }
    bytes_free(&wanted);
}
