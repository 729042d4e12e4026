#include "host/exec/cards.h"

#include "host/chips/system.h"
#include "host/device/visible.h"
#include "host/server/chips.h"
#include "util/clock.h"
#include "util/process.h"

#define CHECK_PERIOD_NS (100 * NS_PER_MS)

#define FOR_EACH_CHIP(chip, range) for (uint32_t chip = (range).first; (chip) < (range).first + (range).count; (chip)++)

bool cards_open(struct cards *cards, struct dprint_error *error) {
    const char *name = cards->service->options->device;
    cards->are_used = pcie_is_named(name != NULL ? name : "pcie", &cards->only_node);
    if (!cards->are_used) {
        return service_open_device(cards->service, NULL, error);
    }
    cards->service->device =
        pcie_open_empty(cards->only_node, environment_get(own_environment(), VISIBLE_VARIABLE), error);
    return cards->service->device != NULL;
}

static void list_nodes(const struct cards *cards, pid_t process, node_vector *nodes) {
    SCOPED_MEMORY node_vector all = {0};
    driver_list_nodes_of(process, &all);
    VECTOR_FOR(node, &all) {
        if (cards->only_node == ALL_NODES || cards->only_node == *node) {
            VECTOR_PUSH(nodes, *node);
        }
    }
}

static size_t count_common(const node_vector *some, const node_vector *others) {
    size_t count = 0;
    VECTOR_FOR(node, some) {
        VECTOR_FOR(other, others) {
            count += *node == *other;
        }
    }
    return count;
}

static struct held_cards *find_held(const struct cards *cards, pid_t process) {
    VECTOR_FOR(held, &cards->held) {
        if (held->process == process) {
            return held;
        }
    }
    return NULL;
}

static void use_others(const struct cards *cards, const struct held_cards *own, bool used) {
    VECTOR_FOR(held, &cards->held) {
        FOR_EACH_CHIP(chip, held->chips) {
            server_set_chip_used(cards->service->server, chip, used || held == own);
        }
    }
}

static void release(struct cards *cards, struct held_cards *held) {
    use_others(cards, held, false); /* their kernels have every right to be running */
    cards->report_unfinished(cards->context, held->chips);
    use_others(cards, held, true);
    server_end_chips(cards->service->server, held->chips);
    system_remove(cards->service->device, held->chips);
    VECTOR_FREE(&held->nodes);
    *held = cards->held.items[--cards->held.count];
}

void cards_release(struct cards *cards, pid_t process) {
    struct held_cards *held = find_held(cards, process);
    if (held != NULL) {
        release(cards, held);
    }
}

void cards_release_lost(struct cards *cards, pid_t process) {
    struct held_cards *held = find_held(cards, process);
    for (uint32_t i = 0; held != NULL && i < held->chips.count; i++) {
        if (server_chip_is_lost(cards->service->server, held->chips.first + i)) {
            release(cards, held);
            return;
        }
    }
}

void cards_set_loading(struct cards *cards, pid_t process, bool is_loading) {
    const struct held_cards *held = find_held(cards, process);
    for (uint32_t i = 0; held != NULL && i < held->chips.count; i++) {
        server_set_loading(cards->service->server, held->chips.first + i, is_loading);
    }
}

void cards_step(struct cards *cards) {
    if (cards->held.count == 0 || monotonic_ns() - cards->checked_ns < CHECK_PERIOD_NS) {
        return;
    }
    for (size_t i = cards->held.count; i-- > 0;) {
        SCOPED_MEMORY node_vector nodes = {0};
        list_nodes(cards, cards->held.items[i].process, &nodes);
        if (nodes.count == 0 && !nodes.failed) {
            release(cards, &cards->held.items[i]);
        }
    }
    cards->checked_ns = monotonic_ns();
}

static void begin_chips(struct cards *cards, const struct held_cards *held) {
    struct dprint_server *server = cards->service->server;
    FOR_EACH_CHIP(chip, held->chips) {
        server_begin_chip(server, chip);
    }
    if (!cards->has_checked_selection) {
        cards->has_checked_selection = true;
        server_check_selection(server);
    }
    if (held->chips.first != 0) {
        SCOPED(bytes) note = {0};
        bytes_printf(&note, "chip 0 of process %d is shown as chip %u, since another process has a chip 0 too",
                     held->process, held->chips.first);
        server_notice(server, DPRINT_NOTE, bytes_string(&note));
    }
}

/* It takes the nodes over, unless it fails. */
static struct held_cards *hold(struct cards *cards, pid_t process, node_vector *nodes) {
    struct held_cards held = {.process = process, .nodes = *nodes};
    struct dprint_error error;
    const bool has_room = VECTOR_RESERVE(&cards->held, cards->held.count + 1) || fail_memory(&error);
    if (!has_room || !pcie_add(cards->service->device, nodes, &held.chips, &error)) {
        fail_within(&error, "the cards of process %d cannot be served", process);
        server_notice(cards->service->server, DPRINT_RUN_FAILED, error.message);
        return NULL;
    }
    *nodes = (node_vector){0};
    VECTOR_PUSH(&cards->held, held);
    begin_chips(cards, &held);
    return find_held(cards, process);
}

uint64_t cards_take(struct cards *cards, pid_t process) {
    SCOPED_MEMORY node_vector nodes = {0};
    list_nodes(cards, process, &nodes);
    const struct held_cards *held = find_held(cards, process);
    if (held == NULL || held->nodes.count != nodes.count || count_common(&held->nodes, &nodes) != nodes.count) {
        /* A process may keep a card open after it has finished with it. */
        for (size_t i = cards->held.count; i-- > 0;) {
            struct held_cards *earlier = &cards->held.items[i];
            if (earlier->process == process || count_common(&earlier->nodes, &nodes) != 0) {
                release(cards, earlier);
            }
        }
        held = nodes.count != 0 ? hold(cards, process, &nodes) : NULL;
    }
    uint64_t chips = 0;
    for (uint32_t i = 0; held != NULL && i < held->chips.count && held->chips.first + i < MAX_PCI_CHIPS; i++) {
        chips |= 1ull << (held->chips.first + i);
    }
    return chips;
}

void cards_free(struct cards *cards) {
    VECTOR_FOR(held, &cards->held) {
        VECTOR_FREE(&held->nodes);
    }
    VECTOR_FREE(&cards->held);
    cards->has_checked_selection = false;
}
