/* Built as libtt_metal.so, it calls libc as tt-metal does when it reads its variables and opens its chips. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Volatile, so that getenv() is no tail call, whose caller would be another. */
const char *metal_read(const char *name) {
    const char *volatile value = getenv(name);
    return value;
}

/* Returns the descriptor of the inspector's log. */
int metal_open(void) {
    const char *log = "generated/inspector/mesh_workloads_log.yaml";
    metal_read("TT_METAL_RUNTIME_ROOT");
    mkdir("generated", 0777);
    mkdir("generated/inspector", 0777);
    unlink(log);
    return fileno(fopen(log, "w"));
}
