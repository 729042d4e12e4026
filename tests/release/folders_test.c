/* The source folders have an order, and each includes only those before it. So there is no cycle. */
#include "tests/support/shell.h"

/* clang-format off */
static const char *const order[] = {
    "util",
    "decoder/arch", "decoder/wire", "decoder/numbers", "decoder/events", "decoder/format", "decoder/tile",
    "decoder/render", "decoder/elf", "decoder/capture", "decoder/hang", "decoder/records", "decoder/output",
    "decoder/reader", "decoder/diff", "decoder/find",
    "host/device", "host/emulator", "host/chips", "host/server", "host/launch", "host/watch",
    "host/tool", "host/show", "host/live", "host/exec/build", "host/exec/wrapper", "host/exec/proxy", "host/exec",
    "host/run", "host/cli",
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

Test(folders, public_and_kernel_headers_include_no_host_code) {
    struct result found = sh("cd $SOURCE && grep -rE '^#include [\"<](util|decoder|host|tests)/' include kernel");
    expect_result(found, 1, "", "");
}
