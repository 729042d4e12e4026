#include "host/chips/sim_wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool sim_send(int socket, struct sim_message message, const void *bytes) {
    char packet[sizeof message + SIM_MAX_BYTES];
    size_t size = sizeof message + (bytes != NULL ? message.size : 0);
    memcpy(packet, &message, sizeof message);
    if (bytes != NULL) {
        memcpy(packet + sizeof message, bytes, message.size);
    }
    for (size_t done = 0; done < size;) {
        ssize_t sent = TEMP_FAILURE_RETRY(send(socket, packet + done, size - done, MSG_NOSIGNAL));
        if (sent < 0) {
            return false;
        }
        done += (size_t)sent;
    }
    return true;
}

bool sim_receive(int socket, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(recv(socket, (char *)bytes + done, size - done, 0));
        if (got <= 0) {
            return false;
        }
        done += (size_t)got;
    }
    return true;
}
