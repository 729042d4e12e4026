#include "host/chips/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/chips/mmio.h"
#include "host/chips/port.h"
#include "util/clock.h"
#include "util/file.h"

void driver_list_nodes(node_vector *nodes) {
    SCOPED_BY(globfree) glob_t found = {0};
    glob(NODE_FOLDER "/[0-9]*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        VECTOR_PUSH(nodes, (uint32_t)strtoul(found.gl_pathv[i] + strlen(NODE_FOLDER "/"), NULL, 10));
    }
}

static bool find_device(const char *path, dev_t *device) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISCHR(file.st_mode)) {
        return false;
    }
    *device = file.st_rdev;
    return true;
}

/* A look at any other file might wait for a network. */
static bool leads_to_node_folder(const char *link) {
    char start[sizeof NODE_FOLDER - 1];
    return readlink(link, start, sizeof start) == sizeof start && memcmp(start, NODE_FOLDER, sizeof start) == 0;
}

/* A container may have a file of its own for a node, so the device numbers are compared. */
void driver_list_nodes_of(pid_t process, node_vector *nodes) {
    SCOPED(bytes) path = {0};
    SCOPED_MEMORY node_vector all = {0};
    SCOPED_MEMORY VECTOR(dev_t) devices = {0};
    SCOPED_BY(globfree) glob_t descriptors = {0};
    dev_t device = 0;
    glob(path_of(&path, "/proc/%d/fd/*", process), GLOB_NOSORT, NULL, &descriptors);
    for (size_t i = 0; i < descriptors.gl_pathc; i++) {
        if (leads_to_node_folder(descriptors.gl_pathv[i]) && find_device(descriptors.gl_pathv[i], &device)) {
            VECTOR_PUSH(&devices, device);
        }
    }
    driver_list_nodes(&all);
    VECTOR_FOR(node, &all) {
        const bool exists = find_device(path_of(&path, NODE_FOLDER "/%u", *node), &device);
        bool is_open = false;
        VECTOR_FOR(open_device, &devices) {
            is_open |= exists && *open_device == device;
        }
        if (is_open) {
            VECTOR_PUSH(nodes, *node);
        }
    }
}

bool driver_sees_card(void) {
    const size_t sysfs_file_bytes = 65536;
    SCOPED_BY(globfree) glob_t found = {0};
    bool seen = false;
    glob("/sys/bus/pci/devices/*/vendor", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        SCOPED(bytes) vendor = {0};
        struct dprint_error ignored;
        if (file_load(found.gl_pathv[i], sysfs_file_bytes, &vendor, &ignored) &&
            strtoul(bytes_string(&vendor), NULL, 16) == TENSTORRENT_VENDOR) {
            seen = true;
        }
    }
    return seen;
}

int driver_open(uint32_t node, int flags) {
    char path[64];
    snprintf(path, sizeof path, NODE_FOLDER "/%u", node);
    return open(path, flags);
}

void driver_close(int fd) {
    close(fd);
}

bool driver_call(int fd, enum kmd_request request, void *argument) {
    return TEMP_FAILURE_RETRY(ioctl(fd, request, argument)) == 0;
}

void *driver_map(int fd, uint64_t offset, size_t size) {
    void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
    mmio_catch_faults();
    return address == MAP_FAILED ? NULL : address;
}

void driver_unmap(void *address, size_t size) {
    munmap(address, size);
}

bool driver_load(const void *window, bool combining, void *bytes, uint32_t size, uint64_t deadline_ns) {
    return mmio_load(window, combining, bytes, size, deadline_ns);
}

bool driver_store(void *window, const void *bytes, uint32_t size) {
    return mmio_store(window, bytes, size);
}

uint64_t driver_now_ns(void) {
    return monotonic_ns();
}

void driver_sleep(uint64_t ns) {
    sleep_ns(ns);
}

int driver_open_shared(const char *name) {
    int fd = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0666);
    if (fd < 0) {
        return shm_open(name, O_RDWR, 0);
    }
    fchmod(fd, 0666); /* whatever the umask is */
    return fd;
}
