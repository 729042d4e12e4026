#include "host/chips/sim_wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool sim_add(struct sim_packet *packet, struct sim_message message, const void *bytes) {
    size_t size = sizeof message + (bytes != NULL ? message.size : 0);
    if (size > sizeof packet->bytes - packet->size) {
        return false;
    }
    memcpy(packet->bytes + packet->size, &message, sizeof message);
    if (bytes != NULL) {
        memcpy(packet->bytes + packet->size + sizeof message, bytes, message.size);
    }
    packet->size += size;
    return true;
}

bool sim_send_packet(int socket, struct sim_packet *packet) {
    ssize_t sent = TEMP_FAILURE_RETRY(send(socket, packet->bytes, packet->size, MSG_NOSIGNAL));
    packet->size = 0;
    return sent > 0;
}

bool sim_receive_packet(int socket, struct sim_packet *packet) {
    ssize_t got = TEMP_FAILURE_RETRY(recv(socket, packet->bytes, sizeof packet->bytes, 0));
    packet->size = got > 0 ? (size_t)got : 0;
    return got > 0;
}

bool sim_send(int socket, struct sim_message message, const void *bytes) {
    struct iovec parts[] = {{&message, sizeof message}, {(void *)bytes, bytes != NULL ? message.size : 0}};
    return TEMP_FAILURE_RETRY(sendmsg(socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL)) > 0;
}

bool sim_receive(int socket, struct sim_message *message, void *bytes, size_t room) {
    return sim_receive_parts(socket, message, &(struct iovec){bytes, room}, 1);
}

bool sim_receive_parts(int socket, struct sim_message *message, const struct iovec *parts, size_t count) {
    struct iovec all[1 + SIM_MAX_READS];
    all[0] = (struct iovec){message, sizeof *message};
    memcpy(all + 1, parts, count * sizeof *parts);
    struct msghdr header = {.msg_iov = all, .msg_iovlen = 1 + count};
    return TEMP_FAILURE_RETRY(recvmsg(socket, &header, 0)) >= (ssize_t)sizeof *message &&
           (header.msg_flags & MSG_TRUNC) == 0;
}
