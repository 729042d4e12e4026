#include "host/exec/control.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "host/server/server.h"
#include "util/clock.h"
#include "util/file.h"

#define CONTROL_VARIABLE "TT_DPRINT_CONTROL"
#define POLL_PERIOD_NS NS_PER_MS
#define REPORTING_LIMIT_NS (30 * NS_PER_SECOND)
#define SEND_LIMIT_SECONDS 10 /* a client that stops reading must not stop the server */

enum request { REQUEST_HOLD = 'H', REQUEST_FLUSH = 'F', REQUEST_WATCH = 'W' };

static bool start_listening(struct control *control, int folder, struct dprint_error *error) {
    /* The folder's own path may be too long for the address of a socket. */
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", folder);
    if (bind(control->listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(control->listener, SOMAXCONN) != 0) {
        return fail_system(error, "cannot listen on the control socket");
    }
    return true;
}

static bool link_capture(const char *capture, int folder, struct dprint_error *error) {
    if (capture == NULL) {
        return true;
    }
    struct bytes target = {0};
    if (*capture != '/') {
        bytes_printf(&target, "/proc/%d/cwd/", getpid());
    }
    bytes_append_string(&target, capture);
    bool ok = symlinkat(bytes_string(&target), folder, "capture") == 0 || fail_system(error, "cannot link the capture");
    bytes_free(&target);
    return ok;
}

static bool fill_folder(struct control *control, const char *path, struct dprint_error *error) {
    int folder = open(path, O_PATH | O_CLOEXEC);
    if (folder < 0) {
        return fail_system(error, "cannot open %s", path);
    }
    bool ok = start_listening(control, folder, error) && op_labels_open(&control->labels, folder, error) &&
              link_capture(control->service->show.capture, folder, error);
    close(folder);
    return ok;
}

bool control_open(struct control *control, struct service *service, const char *scratch, struct words *environment,
                  struct dprint_error *error) {
    struct bytes folder = {0};
    control->service = service;
    control->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    words_add(environment, CONTROL_VARIABLE "=%s", path_of(&folder, "%s/control", scratch));
    bool ok = file_make_directory(bytes_string(&folder), error) && fill_folder(control, folder.data, error);
    bytes_free(&folder);
    return ok;
}

static bool send_all(const struct control_client *client, const void *data, size_t size) {
    for (const char *at = data; size != 0;) {
        ssize_t sent = TEMP_FAILURE_RETRY(send(client->socket, at, size, MSG_NOSIGNAL));
        if (sent < 0) {
            return false;
        }
        at += sent;
        size -= (size_t)sent;
    }
    return true;
}

static bool reply(const struct control_client *client, const char *text, uint64_t size) {
    return send_all(client, &size, sizeof size) && send_all(client, text, size);
}

void control_release_output(struct control *control) {
    struct dprint_error error;
    if (!show_stop_holding(&control->service->show, &error)) {
        service_fail(control->service, &error);
    }
}

static bool flush(struct service *service, const struct control_client *client) {
    struct dprint_error error;
    struct bytes *held = &service->show.held;
    server_flush(service->server);
    if (!dprint_printer_end_lines(service->show.printer, &error)) {
        service_fail(service, &error);
    }
    if (!client->holds) {
        return reply(client, "", 0);
    }
    if (!reply(client, held->data, held->size)) {
        return false;
    }
    bytes_free(held);
    return true;
}

/* Returns false if the connection is over. */
static bool serve_client(struct control *control, struct control_client *client) {
    char request = 0;
    ssize_t size = recv(client->socket, &request, 1, MSG_DONTWAIT);
    if (size <= 0) {
        return size < 0 && (errno == EAGAIN || errno == EINTR);
    }
    switch (request) {
    case REQUEST_HOLD:
        client->holds = control->service->show.holds = true;
        return reply(client, "", 0);
    case REQUEST_FLUSH:
        return flush(control->service, client);
    case REQUEST_WATCH:
        client->watches = true;
        return reply(client, "", 0);
    default:
        return false;
    }
}

static void drop_client(struct control *control, size_t index) {
    struct control_client client = control->clients.items[index];
    control->clients.items[index] = control->clients.items[--control->clients.count];
    close(client.socket);
    if (client.holds) {
        control_release_output(control);
    }
}

static void accept_client(struct control *control) {
    int socket = accept4(control->listener, NULL, NULL, SOCK_CLOEXEC);
    if (socket < 0) {
        return;
    }
    struct timeval limit = {.tv_sec = SEND_LIMIT_SECONDS};
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    if (!VECTOR_PUSH(&control->clients, (struct control_client){.socket = socket})) {
        close(socket);
    }
}

void control_tell_watchers(struct control *control) {
    const struct bytes *failures = &control->service->show.failures;
    VECTOR_FOR(client, &control->clients) {
        if (failures->size != 0 && client->watches && !client->was_told) {
            client->was_told = reply(client, failures->data, failures->size);
            control->told_ns = monotonic_ns();
        }
    }
}

void control_step(struct control *control) {
    uint64_t now = monotonic_ns();
    if (now - control->polled_ns < POLL_PERIOD_NS) {
        return;
    }
    control->polled_ns = now;
    accept_client(control);
    for (size_t i = control->clients.count; i-- > 0;) {
        if (!serve_client(control, &control->clients.items[i])) {
            drop_client(control, i);
        }
    }
}

bool control_is_reporting(const struct control *control) {
    VECTOR_FOR(client, &control->clients) {
        if (client->was_told) {
            return monotonic_ns() - control->told_ns < REPORTING_LIMIT_NS;
        }
    }
    return false;
}

void control_label_op(struct control *control, uint32_t op, uint32_t plain_id) {
    struct op_label found = op_labels_find(&control->labels, plain_id);
    server_label_op(control->service->server, op, found.call, found.label);
}

void control_end(struct control *control) {
    while (control->clients.count != 0) {
        drop_client(control, 0);
    }
}

void control_close(struct control *control) {
    if (control->service == NULL) {
        return;
    }
    close(control->listener);
    VECTOR_FREE(&control->clients);
    op_labels_close(&control->labels);
}
