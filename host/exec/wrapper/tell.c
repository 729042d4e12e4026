#include "host/exec/wrapper/tell.h"

#include <signal.h>
#include <sys/stat.h>

#include "util/clock.h"
#include "util/file.h"

void tell_server(const char *kind, const char *path) {
    const char *inbox = getenv("TT_DPRINT_INBOX");
    const char *server = getenv("TT_DPRINT_SERVER");
    SCOPED(bytes) link = {0};
    struct stat status;
    if (inbox == NULL || server == NULL || symlink(path, path_of(&link, "%s/%s.%d", inbox, kind, getpid())) != 0) {
        return;
    }
    while (lstat(link.data, &status) == 0 && kill((pid_t)strtol(server, NULL, 10), 0) == 0) {
        sleep_ns(2 * NS_PER_MS);
    }
}
