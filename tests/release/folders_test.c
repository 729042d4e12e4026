/* The source folders have an order, and each includes only those before it. So there is no cycle. */
#include "tests/support/shell.h"

/* clang-format off */
static const char *const order[] = {
    "util",
    "decoder/arch", "decoder/wire", "decoder/numbers", "decoder/events", "decoder/format", "decoder/tile",
    "decoder/tensor",
    "decoder/render", "decoder/elf", "decoder/capture", "decoder/hang", "decoder/check", "decoder/records", "decoder/output",
    "decoder/reader", "decoder/diff", "decoder/find", "decoder/summary",
    "host/device", "host/emulator", "host/chips", "host/server", "host/launch", "host/watch",
    "host/tool", "host/show", "host/check", "host/live",
    "host/exec/ask", "host/exec/keeper", "host/exec/build", "host/exec/wrapper", "host/exec/refit", "host/exec/preload",
    "host/exec/proxy", "host/exec", "host/run", "host/cli",
};
/* clang-format on */

/* The place in the order of the folder that holds this file, or -1. */
static int place_of(const char *path) {
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        size_t length = strlen(order[i]);
        if (strncmp(path, order[i], length) == 0 && path[length] == '/') {
            return (int)i;
        }
    }
    return -1;
}

Test(folders, each_includes_only_those_before_it) {
    char *lines = strdup(sh_ok("cd $SOURCE && grep -r '^#include \"' util decoder host"));
    size_t checked = 0;
    char *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line != NULL; line = strtok_r(NULL, "\n", &rest)) {
        int own = place_of(line);
        int included = place_of(strchr(line, '"') + 1);
        cr_expect(own >= 0 && included >= 0, "a folder has no place in the order: %s", line);
        cr_expect(included <= own, "a folder includes a later one: %s", line);
        checked++;
    }
    cr_expect_gt(checked, 100);
    free(lines);
}

/* Each line of `calls` is a file that uses a symbol, and the file that defines it. Separate programs define none. */
Test(folders, no_files_call_each_other_in_a_circle) {
    sh_ok("export LC_ALL=C; "
          "nm -g -A $(cd $SOURCE && find util decoder host -name '*.c' -printf \"$BUILD/CMakeFiles/*.dir/%%p.o \") | "
          "sed -E 's,^[^:]*\\.dir/([^:]*)\\.o:[0-9a-f]*,\\1,' > symbols && "
          "join <(awk '$2 == \"U\" { print $3, $1 }' symbols | sort) "
          "     <(awk '$2 != \"U\" && $1 !~ /proxy|preload|keeper|wrapper|refit/ { print $3, $1 }' symbols | sort) | "
          "awk '{ print $2, $3 }' | sort -u > calls");
    expect_has(sh_ok("cat calls"), "host/cli/main.c host/cli/parse.c\n");
    expect_output(sh("tsort calls 2>&1 > /dev/null"), "");
}

Test(folders, a_new_type_of_core_does_not_compile_until_it_is_described) {
    const char *compile = "cc -fsyntax-only -I. -I$SOURCE -I$SOURCE/include $SOURCE/decoder/arch/arch.c";
    sh_ok("%s", compile);
    sh_ok(
        "mkdir dprint && sed '/define DPRINT_CORE_TYPE_COUNT/s/$/ + 1/' $SOURCE/include/dprint/arch.h > dprint/arch.h");
    expect_failure(sh("%s", compile), 1, "a parameter for the new type of core");
}

Test(folders, public_and_kernel_headers_include_no_host_code) {
    struct result found = sh("cd $SOURCE && grep -rE '^#include [\"<](util|decoder|host|tests)/' include kernel");
    expect_result(found, 1, "", "");
}
