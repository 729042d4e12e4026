#include "host/exec/tensors.h"

#include <sys/epoll.h>

#include "host/exec/ask/folder_socket.h"
#include "host/exec/build/mirror.h"
#include "host/exec/tensor_record.h"
#include "util/file.h"

#define MAX_PACKET_BYTES (128u << 10)
#define MAX_READY 16

bool tensors_open(struct tensors *tensors, struct dprint_error *error) {
    if (!tensors_are_on(tensors->options)) {
        return true;
    }
    const int events = epoll_create1(EPOLL_CLOEXEC);
    tensors->events = events < 0 ? 0 : events;
    tensors->listener = -1;
    return events >= 0 || fail_system(error, "cannot wait for the command's tensors");
}

static bool watch(const struct tensors *tensors, int socket) {
    struct epoll_event event = {.events = EPOLLIN, .data.fd = socket};
    return epoll_ctl(tensors->events, EPOLL_CTL_ADD, socket, &event) == 0;
}

bool tensors_listen(struct tensors *tensors, const char *control_folder, const char *resources,
                    struct dprint_error *error) {
    SCOPED(bytes) target = {0};
    SCOPED(bytes) path = {0};
    if (!mirror_link(path_of(&target, "%s/python", resources), path_of(&path, "%s/python", control_folder), error)) {
        return false;
    }
    if (tensors->events == 0) {
        return true;
    }
    const char *folder = path_of(&path, "%s/tensors", control_folder);
    if (!file_make_directory(folder, error)) {
        return false;
    }
    tensors->listener = folder_socket_listen(folder, SOCK_SEQPACKET | SOCK_NONBLOCK);
    return (tensors->listener >= 0 && watch(tensors, tensors->listener)) ||
           fail_system(error, "cannot listen on a socket in %s", folder);
}

void tensors_follow(const struct tensors *tensors, struct metal_process *process) {
    process->tensors.is_on = tensors->events != 0;
    process->tensors.severity = tensors->options->finds != 0 ? DPRINT_WARNING : DPRINT_NOTE;
}

static void accept_client(struct tensors *tensors) {
    const int socket = accept4(tensors->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket >= 0 && !(watch(tensors, socket) && VECTOR_PUSH(&tensors->clients, socket))) {
        close(socket);
    }
}

static void drop_client(struct tensors *tensors, int socket) {
    VECTOR_FOR(client, &tensors->clients) {
        if (*client == socket) {
            *client = tensors->clients.items[--tensors->clients.count];
            break;
        }
    }
    epoll_ctl(tensors->events, EPOLL_CTL_DEL, socket, NULL); /* a child of ours may still have it open */
    close(socket);
}

struct packet {
    char text[MAX_PACKET_BYTES];
    size_t size;
    int files[MAX_REQUEST_FILES];
    size_t file_count;
};

static bool receive(int socket, struct packet *packet) {
    union {
        char bytes[CMSG_SPACE(sizeof packet->files)];
        struct cmsghdr aligned;
    } control;
    struct msghdr message = {.msg_iov = &(struct iovec){packet->text, sizeof packet->text},
                             .msg_iovlen = 1,
                             .msg_control = control.bytes,
                             .msg_controllen = CMSG_LEN(sizeof packet->files)};
    const ssize_t size = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    const struct cmsghdr *header = size < 0 ? NULL : CMSG_FIRSTHDR(&message);
    packet->size = size < 0 ? 0 : (size_t)size;
    packet->file_count = 0;
    if (header != NULL && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS) {
        packet->file_count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(packet->files, CMSG_DATA(header), packet->file_count * sizeof(int));
    }
    return size > 0;
}

static json_t *answer(struct tensors *tensors, int socket, const struct packet *packet) {
    SCOPED(tensor_request) request = {0};
    struct dprint_error error;
    struct ucred sender = {0};
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &sender, &(socklen_t){sizeof sender});
    struct metal_process *process = process_table_find_by_pid(tensors->processes, sender.pid);
    if (process == NULL || !process->tensors.is_on) {
        return json_pack("{s:s}", "error", "the server has not seen this process open a chip");
    }
    if (!tensor_request_parse(&request, packet->text, packet->size, packet->files, packet->file_count, &error)) {
        return json_pack("{s:o}", "error", json_of_text(error.message, strlen(error.message)));
    }
    tensors->has_recorded |= request.contents_count != 0;
    return tensor_record(&request, process, tensors->options, tensors->processes->service);
}

/* Returns false if the connection is over. */
static bool serve_client(struct tensors *tensors, int socket) {
    SCOPED(bytes) reply = {0};
    struct packet packet;
    if (receive(socket, &packet)) {
        append_json(&reply, answer(tensors, socket, &packet), false);
    }
    for (size_t i = 0; i < packet.file_count; i++) {
        close(packet.files[i]);
    }
    return reply.size != 0 && !reply.failed && send(socket, reply.data, reply.size, MSG_NOSIGNAL) > 0;
}

void tensors_step(struct tensors *tensors) {
    struct epoll_event ready[MAX_READY];
    const int count = tensors->events == 0 ? 0 : epoll_wait(tensors->events, ready, MAX_READY, 0);
    for (int i = 0; i < count; i++) {
        const int socket = ready[i].data.fd;
        if (socket == tensors->listener) {
            accept_client(tensors);
        } else if (!serve_client(tensors, socket)) {
            drop_client(tensors, socket);
        }
    }
}

void tensors_end(struct tensors *tensors) {
    struct dprint_server *server = tensors->processes->service->server;
    VECTOR_FOR(process, &tensors->processes->processes) {
        metal_process_end_tensors(*process, server);
    }
    if (tensors->events != 0 && !tensors->has_recorded) {
        server_notice(server, DPRINT_WARNING,
                      "no tensor was read, so nothing is known of their values. That takes ttnn's Python calls, in an "
                      "interpreter without -E, -I or -S. For other programs, --tap all --tiles stats counts the NaNs "
                      "and infinities of each page");
    }
}

void tensors_close(struct tensors *tensors) {
    while (tensors->clients.count != 0) {
        drop_client(tensors, tensors->clients.items[0]);
    }
    VECTOR_FREE(&tensors->clients);
    if (tensors->events != 0) {
        close_pointed_to(&tensors->listener);
        close(tensors->events);
    }
}
