#include "host/exec/control.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "host/exec/ask/folder_socket.h"
#include "host/server/server.h"
#include "util/clock.h"
#include "util/file.h"

#define POLL_PERIOD_NS NS_PER_MS
#define REPORTING_LIMIT_NS (30 * NS_PER_SECOND)
#define CLIENT_LIMIT_NS (10 * NS_PER_SECOND) /* a client that stops halfway must not stop the server */
#define MAX_REQUEST_BYTES (64u << 20)

static bool link_capture(const char *capture, const char *folder, struct dprint_error *error) {
    if (capture == NULL) {
        return true;
    }
    SCOPED(bytes) target = {0};
    SCOPED(bytes) link = {0};
    SCOPED_MEMORY char *current = *capture == '/' ? NULL : getcwd(NULL, 0);
    path_of(&target, "%s/%s", current != NULL ? current : "", capture);
    return symlink(bytes_string(&target), path_of(&link, "%s/capture", folder)) == 0 ||
           fail_system(error, "cannot create the link %s", bytes_string(&link));
}

bool control_open(struct control *control, const char *scratch, struct words *environment, struct dprint_error *error) {
    const char *folder = path_of(&control->folder, "%s/control", scratch);
    control->listener = -1;
    words_add(environment, CONTROL_VARIABLE "=%s", folder);
    if (!file_make_directory(folder, error)) {
        return false;
    }
    control->listener = folder_socket_listen(folder, SOCK_STREAM | SOCK_NONBLOCK);
    return control->listener >= 0 ? link_capture(control->service->show.capture, folder, error)
                                  : fail_system(error, "cannot listen on a socket in %s", folder);
}

/* `direction` is POLLIN or POLLOUT. */
static bool transfer(const struct control_client *client, short direction, void *data, size_t size) {
    const uint64_t end_ns = monotonic_ns() + CLIENT_LIMIT_NS;
    for (char *at = data; size != 0;) {
        ssize_t done =
            direction == POLLIN ? recv(client->socket, at, size, 0) : send(client->socket, at, size, MSG_NOSIGNAL);
        if (done > 0) {
            at += done;
            size -= (size_t)done;
        } else if (done == 0 || errno != EAGAIN || monotonic_ns() > end_ns) {
            return false;
        } else {
            poll(&(struct pollfd){client->socket, direction, 0}, 1, (int)(NS_PER_SECOND / NS_PER_MS));
        }
    }
    return true;
}

/* `text` may be null. */
static bool reply(const struct control_client *client, const struct bytes *text) {
    uint64_t size = text == NULL ? 0 : text->size;
    return transfer(client, POLLOUT, &size, sizeof size) && (size == 0 || transfer(client, POLLOUT, text->data, size));
}

void control_release_output(struct control *control) {
    struct dprint_error error;
    if (!show_stop_holding(&control->service->show, &error)) {
        service_fail(control->service, &error);
    }
}

static void flush(struct service *service, bool (*write_out)(struct show *, struct dprint_error *)) {
    struct dprint_error error;
    server_flush(service->server);
    if (!write_out(&service->show, &error)) {
        service_fail(service, &error);
    }
}

static bool reply_and_clear(struct bytes *text, const struct control_client *client) {
    if (!reply(client, text)) {
        return false;
    }
    bytes_free(text);
    return true;
}

static bool receive_text(const struct control_client *client, struct words *words) {
    uint64_t size = 0;
    if (!transfer(client, POLLIN, &size, sizeof size) || size == 0 || size > MAX_REQUEST_BYTES ||
        bytes_reserve(&words->text, size) == NULL || !transfer(client, POLLIN, words->text.data, size)) {
        return false;
    }
    words->text.size = size;
    return words->text.data[size - 1] == 0;
}

static bool serve_process(struct control *control, const struct control_client *client, enum request kind) {
    SCOPED(words) words = {0};
    SCOPED(bytes) answer = {0};
    struct ucred sender;
    char **list = receive_text(client, &words) ? words_list(&words) : NULL;
    if (list == NULL ||
        getsockopt(client->socket, SOL_SOCKET, SO_PEERCRED, &sender, &(socklen_t){sizeof sender}) != 0) {
        return false;
    }
    const struct process_request request = {kind, sender.pid, list[0], (const char *const *)list + 1};
    control->on_request(control->context, &request, &answer);
    if (kind == REQUEST_EXIT) {
        flush(control->service, show_flush);
    }
    return reply(client, &answer);
}

static bool has_watcher(const struct control *control) {
    VECTOR_FOR(client, &control->clients) {
        if (client->watches) {
            return true;
        }
    }
    return false;
}

/* Returns false if the connection is over. */
static bool serve_client(struct control *control, struct control_client *client) {
    struct show *show = &control->service->show;
    char request = 0;
    ssize_t size = recv(client->socket, &request, 1, 0);
    if (size <= 0) {
        return size < 0 && errno == EAGAIN;
    }
    switch ((enum request)request) {
    case REQUEST_HOLD:
        client->holds = show->holds = true;
        return reply(client, NULL);
    case REQUEST_SHOW:
        client->holds = false;
        control_release_output(control);
        return reply(client, NULL);
    case REQUEST_FLUSH:
        flush(control->service, show_end_lines);
        return client->holds ? reply_and_clear(&show->held, client) : reply(client, NULL);
    case REQUEST_FINDINGS:
        flush(control->service, show_flush);
        checker_begin_anew(&control->service->checker);
        return reply_and_clear(&show->findings, client);
    case REQUEST_WATCH:
        if (!has_watcher(control)) {
            show->failures.size = 0; /* they are an earlier process's */
        }
        client->watches = true;
        return reply(client, NULL);
    case REQUEST_VARIABLES:
    case REQUEST_OPENING:
    case REQUEST_KERNELS:
    case REQUEST_BUILD:
    case REQUEST_EXIT:
        return serve_process(control, client, (enum request)request);
    }
    return false;
}

static void drop_client(struct control *control, size_t index) {
    struct control_client client = control->clients.items[index];
    control->clients.items[index] = control->clients.items[--control->clients.count];
    close(client.socket);
    if (client.holds) {
        control_release_output(control);
    }
}

static void accept_clients(struct control *control) {
    for (int socket = 0; (socket = accept4(control->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;) {
        if (!VECTOR_PUSH(&control->clients, (struct control_client){.socket = socket})) {
            close(socket);
        }
    }
}

bool control_tell_watchers(struct control *control) {
    bool any = false;
    const struct bytes *failures = &control->service->show.failures;
    VECTOR_FOR(client, &control->clients) {
        if (failures->size != 0 && client->watches && !client->was_told) {
            client->was_told = reply(client, failures);
            control->told_ns = monotonic_ns();
            any = true;
        }
    }
    return any;
}

void control_step(struct control *control) {
    uint64_t now = monotonic_ns();
    if (now - control->polled_ns < POLL_PERIOD_NS) {
        return;
    }
    control->polled_ns = now;
    accept_clients(control);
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

void control_end(struct control *control) {
    while (control->clients.count != 0) {
        drop_client(control, 0);
    }
}

void control_close(struct control *control) {
    if (control->folder.size != 0 && control->listener >= 0) {
        close(control->listener);
    }
    bytes_free(&control->folder);
    VECTOR_FREE(&control->clients);
}
