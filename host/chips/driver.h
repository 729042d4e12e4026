/*
 * All that the pcie back end asks of the operating system. The tests link a model of the driver in its place.
 * A call that fails sets errno.
 */
#pragma once

#include "host/chips/kmd.h"
#include "util/bytes.h"

#define NODE_FOLDER "/dev/tenstorrent"

/* Appends a uint32_t for each node. */
void driver_list_nodes(struct bytes *nodes);

/* Whether PCI has a Tenstorrent chip, with or without a driver. */
bool driver_sees_card(void);

int driver_open(uint32_t node, int flags);
void driver_close(int fd);
bool driver_call(int fd, enum kmd_request request, void *argument);

/* Null on failure. */
void *driver_map(int fd, uint64_t offset, size_t size);
void driver_unmap(void *address, size_t size);

/* As mmio.h has them. */
bool driver_load(const void *uncached, const void *combining, void *bytes, uint32_t size);
bool driver_store(void *uncached, const void *bytes, uint32_t size);

void driver_sleep(uint64_t ns);

/* A POSIX shared memory object that every user may open. */
int driver_open_shared(const char *name);
