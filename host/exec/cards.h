/* Under `exec`, a card is ours only while a process of the command has it open. */
#pragma once

#include "host/chips/pcie.h"
#include "host/live/service.h"

/* The cards that we hold for one process. */
struct held_cards {
    pid_t process;
    node_vector nodes;
    struct chip_range chips;
};

/* Set `service`, and zero the rest. Set the next two members before the first cards_take(). */
struct cards {
    struct service *service;
    void (*report_unfinished)(void *context, struct chip_range chips); /* the last look before we let go */
    void *context;

    bool are_used;      /* and not a simulator */
    uint32_t only_node; /* that --device names, or ALL_NODES */
    VECTOR(struct held_cards) held;
    uint64_t checked_ns;
    bool has_checked_selection;
};

/* Opens the service's device. If that is cards, it has no chip yet. */
bool cards_open(struct cards *cards, struct dprint_error *error);

/* Holds the cards that the process has open, and no others for it. Returns the mask of their chips. */
uint64_t cards_take(struct cards *cards, pid_t process);

/* Shows what the process has left on its cards, and closes them. */
void cards_release(struct cards *cards, pid_t process);

/* As cards_release(), if one of them is lost. It may have been reset since. */
void cards_release_lost(struct cards *cards, pid_t process);

/* From the opening of its chips until its first kernel. */
void cards_set_loading(struct cards *cards, pid_t process, bool is_loading);

/* Lets go of what a process has closed, or has had when it was killed. */
void cards_step(struct cards *cards);

/* The cards themselves close with the service's device. */
void cards_free(struct cards *cards);
