/* A Unix socket named `socket` in a folder, whose own path may be too long for the address of a socket. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "util/scoped.h"

static inline int folder_socket_open(const char *path, int type, bool listens) {
    SCOPED_FD int folder = path == NULL ? -1 : open(path, O_PATH | O_CLOEXEC);
    int fd = folder < 0 ? -1 : socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        return -1;
    }
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    const struct sockaddr *address = (const struct sockaddr *)&name;
    snprintf(name.sun_path, sizeof name.sun_path, "/proc/self/fd/%d/socket", folder);
    if (listens ? bind(fd, address, sizeof name) == 0 && listen(fd, SOMAXCONN) == 0
                : TEMP_FAILURE_RETRY(connect(fd, address, sizeof name)) == 0) {
        return fd;
    }
    close(fd);
    return -1;
}

/* Each returns a descriptor, or -1 with errno. */

static inline int folder_socket_listen(const char *folder, int type) {
    return folder_socket_open(folder, type, true);
}

/* `folder` may be null, which fails. */
static inline int folder_socket_connect(const char *folder, int type) {
    return folder_socket_open(folder, type, false);
}
