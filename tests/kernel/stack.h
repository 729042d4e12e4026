/* A Wormhole TRISC has 2 KiB for its stack and its globals, so a print must take little of it. */
#pragma once

#include "tests/support/shell.h"

#define MOST_BYTES 192

/* Each function prints `count` values: as a format, as a stream, and as a stream whose operands are calls. */
static inline void put_prints(unsigned count) {
    struct bytes format = {0};
    struct bytes arguments = {0};
    struct bytes items = {0};
    struct bytes calls = {0};
    for (unsigned i = 0; i < count; i++) {
        bytes_printf(&format, " f%u={}", i);
        bytes_printf(&arguments, ", v[%u]", i);
        bytes_printf(&items, " << \" f%u=\" << (uint32_t)v[%u]", i, i);
        bytes_printf(&calls, " << \" f%u=\" << get(%u)", i, i);
    }
    put_file("k.cpp", text_of("#include <dprint/kernel.h>\nuint32_t get(int);\n"
                              "void print_format(volatile uint32_t *v) { DPRINT(\"%s\\n\"%s); }\n"
                              "void print_items(volatile uint32_t *v) { DPRINT%s << ENDL(); }\n"
                              "void print_calls() { DPRINT%s << ENDL(); }\n",
                              format.data, arguments.data, items.data, calls.data));
    bytes_free(&format);
    bytes_free(&arguments);
    bytes_free(&items);
    bytes_free(&calls);
}

static inline void check_stack(const char *compiler, const char *options) {
    put_prints(24);
    const char *sizes = sh_ok("%s $(tt-dprint cflags TR0) %s -fstack-usage -c k.cpp && grep ' print_' k.su | cut -f2",
                              compiler, options);
    cr_assert_eq(count_of(sizes, "\n"), 3);
    for (char *end = NULL; *sizes != 0; sizes = end + 1) {
        cr_expect_leq(strtoul(sizes, &end, 10), MOST_BYTES, "with %s: %s", options, sizes);
    }
}
