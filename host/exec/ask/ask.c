#include "host/exec/ask/ask.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host/exec/ask/folder_socket.h"
#include "util/scoped.h"

char *find_variable(char *const *environment, const char *name) {
    size_t length = strlen(name);
    for (char *const *entry = environment; entry != NULL && *entry != NULL; entry++) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') {
            return *entry + length + 1;
        }
    }
    return NULL;
}

static bool send_all(int server, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = TEMP_FAILURE_RETRY(send(server, (const char *)data + done, size - done, MSG_NOSIGNAL));
        if (sent < 0) {
            return false;
        }
        done += (size_t)sent;
    }
    return true;
}

static bool receive_all(int server, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(recv(server, (char *)data + done, size - done, 0));
        if (got <= 0) {
            return false;
        }
        done += (size_t)got;
    }
    return true;
}

static bool send_request(int server, char request, const char *text) {
    uint64_t size = strlen(text) + 1;
    for (char **entry = environ; *entry != NULL; entry++) {
        size += strlen(*entry) + 1;
    }
    bool ok = send_all(server, &request, 1) && send_all(server, &size, sizeof size) &&
              send_all(server, text, strlen(text) + 1);
    for (char **entry = environ; ok && *entry != NULL; entry++) {
        ok = send_all(server, *entry, strlen(*entry) + 1);
    }
    return ok;
}

bool control_ask(enum request request, const char *text, char *reply, size_t room) {
    SCOPED_FD int server = folder_socket_connect(find_variable(environ, CONTROL_VARIABLE), SOCK_STREAM);
    uint64_t size = 0;
    bool ok = server >= 0 && send_request(server, (char)request, text) && receive_all(server, &size, sizeof size);
    if (ok && size + 2 <= room && receive_all(server, reply, size)) {
        reply[size] = reply[size + 1] = 0;
    }
    return ok;
}
