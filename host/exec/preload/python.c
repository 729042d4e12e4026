#include "host/exec/preload/python.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "host/exec/ask/ask.h"

#define MAX_VARIABLE_BYTES (128u << 10) /* Linux starts no program with a longer one */

char *python_path(char *value) {
    static char path[MAX_VARIABLE_BYTES];
    const char *control = find_variable(environ, CONTROL_VARIABLE);
    const char *others = value != NULL ? value : "";
    if (control == NULL || strchr(control, ':') != NULL || value == path) {
        return value;
    }
    /* Another thread may be reading what it has been given before. */
    const char *known = path + strcspn(path, ":");
    if (*path != 0 && strncmp(path, control, strlen(control)) == 0 && strcmp(known + (*known != 0), others) == 0) {
        return path;
    }
    const int size = snprintf(path, sizeof path, "%s/python%s%s", control, *others != 0 ? ":" : "", others);
    return (size_t)size < sizeof path ? path : value;
}
