/*
 * All that the pcie back end asks of the operating system. The tests link a model of the driver in its place.
 * A call that fails sets errno.
 */
#pragma once

#include <sys/types.h>

#include "host/chips/kmd.h"
#include "util/vector.h"

#define NODE_FOLDER "/dev/tenstorrent"

/* The numbers of nodes in that folder. */
typedef VECTOR(uint32_t) node_vector;
void driver_list_nodes(node_vector *nodes);

/* Appends the nodes that a process has open, each once. */
void driver_list_nodes_of(pid_t process, node_vector *nodes);

/* Whether PCI has a Tenstorrent chip, with or without a driver. */
bool driver_sees_card(void);

int driver_open(uint32_t node, int flags);
void driver_close(int fd);
bool driver_call(int fd, enum kmd_request request, void *argument);

/* Null on failure. */
void *driver_map(int fd, uint64_t offset, size_t size);
void driver_unmap(void *address, size_t size);

/* As mmio.h has them. */
bool driver_load(const void *window, bool combining, void *bytes, uint32_t size, uint64_t deadline_ns);
bool driver_store(void *window, const void *bytes, uint32_t size);

uint64_t driver_now_ns(void);
void driver_sleep(uint64_t ns);

/* A POSIX shared memory object that every user may open. */
int driver_open_shared(const char *name);
