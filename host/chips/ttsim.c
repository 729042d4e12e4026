#include "host/chips/ttsim.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host/chips/sim_host.h"
#include "host/chips/sim_wire.h"
#include "host/chips/system.h"
#include "host/device/visible.h"
#include "util/clock.h"
#include "util/process.h"

#define PATIENCE_SECONDS 30
#define CLOCKS_PER_ADVANCE 2000u
#define CLOCKS_PER_ROUND 100u
#define BUSY_AWAIT_CLOCKS 500u
#define IDLE_AWAIT_CLOCKS 1000u    /* a kernel that prints without a pause needs twice as many to fill its ring */
#define IN_STEP_AWAIT_CLOCKS 1500u /* the shortest ops need more to fill a log of launches */
#define AWAIT_CLOCKS_PER_EXCHANGE 30u
#define AWAIT_CLOCKS_PER_READ 10u
#define SHORTEST_AWAIT_US 20000u
#define AWAIT_US_PER_EXCHANGE 1000u
#define LONGEST_AWAIT_US 100000u
#define MAX_SIMULATED_CHIPS 32u
#define WINDOW_REGISTERS 0x1FC00000u /* in BAR0 */
#define CONFIG_ID 0x0u
#define CONFIG_BAR0 0x10u

struct simulator {
    int socket;
    pid_t host;
    uint64_t clocks;
    uint32_t clock_mhz;
    bool shared; /* with a program that runs the clock */
    bool is_in_step;
    bool stopped, stop_reported, gone;
    uint64_t exchanges, reads; /* since the guest was last awaited */
    bool has_written;          /* in that time */
    struct sim_packet requests;

    /* Where the answer's bytes go, for each read among the requests. */
    struct iovec answers[SIM_MAX_READS];
    size_t answer_count, answer_bytes;
    bool in_batch;
};

struct simulated_chip {
    struct simulator *simulator;
    uint32_t arch;
    uint64_t bar;
};

/* Sends the requests so far, and takes their answers. */
static bool exchange(struct simulator *simulator, struct dprint_error *error) {
    struct sim_message answer = {.kind = SIM_DONE};
    const size_t answer_count = simulator->answer_count;
    simulator->exchanges++;
    simulator->reads += answer_count;
    simulator->answer_count = simulator->answer_bytes = 0;
    if (simulator->gone || !sim_send_packet(simulator->socket, &simulator->requests) ||
        !sim_receive_parts(simulator->socket, &answer, simulator->answers, answer_count)) {
        simulator->gone = true;
        return dprint_fail(error, DPRINT_ERROR_DEVICE, "the simulator has crashed, or has not answered for %d s",
                           PATIENCE_SECONDS);
    }
    simulator->stopped |= answer.kind != SIM_DONE;
    return answer.kind != SIM_FAILED || dprint_fail(error, DPRINT_ERROR_DEVICE, "the simulator refused an access");
}

/* The request travels with the next one that needs an answer. */
static bool post(struct simulator *simulator, struct sim_message request, const void *bytes,
                 struct dprint_error *error) {
    return sim_add(&simulator->requests, request, bytes) ||
           (exchange(simulator, error) && sim_add(&simulator->requests, request, bytes));
}

static bool call(struct simulator *simulator, struct sim_message request, void *answer, struct dprint_error *error) {
    const bool is_full =
        simulator->answer_count == SIM_MAX_READS || simulator->answer_bytes + request.size > SIM_MAX_BYTES;
    if ((is_full && !exchange(simulator, error)) || !post(simulator, request, NULL, error)) {
        return false;
    }
    simulator->answers[simulator->answer_count++] = (struct iovec){answer, request.size};
    simulator->answer_bytes += request.size;
    return simulator->in_batch || exchange(simulator, error);
}

static void begin_batch(void *context) {
    ((struct simulator *)context)->in_batch = true;
}

static bool end_batch(void *context) {
    struct simulator *simulator = context;
    struct dprint_error ignored;
    simulator->in_batch = false;
    return simulator->requests.size == 0 || exchange(simulator, &ignored);
}

/* The last window that tt-metal would take, since under `exec` the two share the chip. */
static uint32_t window_of(const struct simulated_chip *chip) {
    return wiring_of(chip->arch)->spare_windows[1].last;
}

static uint64_t window_address(const struct simulated_chip *chip, uint32_t offset) {
    return chip->bar + (uint64_t)window_of(chip) * wiring_of(chip->arch)->window_bytes + offset;
}

/* What the driver does on a card. The fields are the page, the node, a multicast's first node, and then flags. */
static bool aim(void *context, struct noc_node node, uint64_t base, struct dprint_error *error) {
    const struct simulated_chip *chip = context;
    bool is_wormhole = chip->arch == DPRINT_WORMHOLE;
    uint32_t node_bit = is_wormhole ? 16 : 43;
    uint32_t ordering_bit = is_wormhole ? 42 : 70;
    uint32_t words = is_wormhole ? 2 : 3;
    __uint128_t fields = base / wiring_of(chip->arch)->window_bytes | (__uint128_t)(node.x | node.y << 6) << node_bit |
                         (__uint128_t)STRICT_ORDERING << ordering_bit;
    bool ok = true;
    for (uint32_t i = 0; ok && i < words; i++) {
        ok = post(
            chip->simulator,
            (struct sim_message){SIM_WRITE, 4, chip->bar + WINDOW_REGISTERS + 4ull * (window_of(chip) * words + i)},
            &(uint32_t){(uint32_t)(fields >> 32 * i)}, error);
    }
    return ok;
}

static bool read_window(void *context, uint32_t offset, void *bytes, uint32_t size, struct dprint_error *error) {
    const struct simulated_chip *chip = context;
    return call(chip->simulator, (struct sim_message){SIM_READ, size, window_address(chip, offset)}, bytes, error);
}

static bool write_window(void *context, uint32_t offset, const void *bytes, uint32_t size, struct dprint_error *error) {
    const struct simulated_chip *chip = context;
    bool ok = true;
    for (uint32_t done = 0; ok && done < size; done += SIM_MAX_BYTES) {
        ok = post(
            chip->simulator,
            (struct sim_message){SIM_WRITE, min_u32(size - done, SIM_MAX_BYTES), window_address(chip, offset + done)},
            (const char *)bytes + done, error);
    }
    chip->simulator->has_written = true;
    return ok && exchange(chip->simulator, error);
}

static bool read_bar(void *context, uint32_t offset, uint32_t *value, struct dprint_error *error) {
    const struct simulated_chip *chip = context;
    return call(chip->simulator, (struct sim_message){SIM_READ, sizeof *value, chip->bar + offset}, value, error);
}

static bool run_clock(struct simulator *simulator, uint32_t clocks) {
    struct dprint_error ignored;
    simulator->clocks += clocks;
    return call(simulator, (struct sim_message){SIM_CLOCK, 0, clocks}, NULL, &ignored) && !simulator->stopped;
}

static bool wait_a_round(void *context, uint32_t round, struct dprint_error *error) {
    (void)round;
    return run_clock(((struct simulated_chip *)context)->simulator, CLOCKS_PER_ROUND) ||
           dprint_fail(error, DPRINT_ERROR_DEVICE, "a remote chip is out of reach once the simulator has stopped");
}

static bool advance(void *context) {
    return run_clock(context, CLOCKS_PER_ADVANCE);
}

/* The guest runs the clock. The next sweep is due sooner if this one took prints, and later if it was long. */
static bool await_guest(void *context) {
    struct simulator *simulator = context;
    struct dprint_error ignored;
    uint64_t clocks = simulator->has_written ? BUSY_AWAIT_CLOCKS : IDLE_AWAIT_CLOCKS;
    clocks += simulator->exchanges * AWAIT_CLOCKS_PER_EXCHANGE + simulator->reads * AWAIT_CLOCKS_PER_READ;
    uint64_t microseconds = min_u64(SHORTEST_AWAIT_US + simulator->exchanges * AWAIT_US_PER_EXCHANGE, LONGEST_AWAIT_US);
    clocks = min_u64(clocks, simulator->is_in_step ? IN_STEP_AWAIT_CLOCKS : UINT32_MAX);
    struct sim_message request = {.kind = simulator->is_in_step ? SIM_AWAIT_IN_STEP : SIM_AWAIT,
                                  .address = microseconds << 32 | clocks};
    bool ok = call(simulator, request, NULL, &ignored);
    simulator->exchanges = simulator->reads = 0;
    simulator->has_written = false;
    return ok && !simulator->stopped;
}

static void keep_in_step(void *context) {
    ((struct simulator *)context)->is_in_step = true;
}

static uint64_t now_ns(void *context) {
    const struct simulator *simulator = context;
    return simulator->clocks * NS_PER_US / simulator->clock_mhz;
}

static bool next_fault(void *context, struct dprint_fault *fault) {
    struct simulator *simulator = context;
    struct dprint_error ignored;
    char message[SIM_MESSAGE_BYTES] = "";
    if (!simulator->stopped || simulator->stop_reported) {
        return false;
    }
    call(simulator, (struct sim_message){SIM_READ_MESSAGE, sizeof message, 0}, message, &ignored);
    snprintf(fault->cause, sizeof fault->cause, "%.*s", (int)sizeof fault->cause - 1, message);
    fault->whole_device = simulator->stop_reported = true;
    return true;
}

static void close_simulator(void *context) {
    struct simulator *simulator = context;
    struct dprint_error ignored;
    if (simulator->shared && !simulator->stopped) {
        /* It writes its closing line, with the count of clocks, as it would have for that program. */
        call(simulator, (struct sim_message){.kind = SIM_EXIT}, NULL, &ignored);
    }
    close(simulator->socket);
    if (simulator->host > 0) {
        kill(simulator->host, SIGKILL);
        process_wait(simulator->host);
    }
    free(simulator);
}

static bool start_host(struct simulator *simulator, const char *library, struct sim_sharing sharing,
                       struct dprint_error *error) {
    int ends[2];
    char *path = realpath(library, NULL);
    if (path == NULL || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        fail_system(error, "cannot load the simulator %s", library);
        error->status = DPRINT_ERROR_USAGE;
        free(path);
        return false;
    }
    simulator->host = fork();
    if (simulator->host == 0) {
        close(ends[0]);
        sim_host_run(path, ends[1], sharing);
    }
    free(path);
    close(ends[1]);
    simulator->socket = ends[0];
    setsockopt(simulator->socket, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){PATIENCE_SECONDS, 0},
               sizeof(struct timeval));
    setsockopt(simulator->socket, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){PATIENCE_SECONDS, 0},
               sizeof(struct timeval));
    struct sim_message greeting = {SIM_FAILED, 0, 0};
    char message[SIM_MESSAGE_BYTES] = "it crashed as it started";
    return (sim_receive(simulator->socket, &greeting, message, sizeof message) && greeting.kind == SIM_DONE) ||
           dprint_fail(error, DPRINT_ERROR_USAGE, "cannot load the simulator %s: %s", library, message);
}

static bool read_config(struct simulator *simulator, uint32_t index, uint32_t offset, uint32_t *value,
                        struct dprint_error *error) {
    return call(simulator, (struct sim_message){SIM_READ_CONFIG, sizeof *value, (uint64_t)index << 3 << 32 | offset},
                value, error);
}

static bool add_port(struct simulator *simulator, port_vector *ports, uint32_t index, struct dprint_error *error) {
    static const struct port_ops ops = {.aim = aim,
                                        .read = read_window,
                                        .write = write_window,
                                        .read_bar = read_bar,
                                        .wait = wait_a_round,
                                        .close = free};
    struct simulated_chip found = {.simulator = simulator};
    uint32_t id = 0;
    uint32_t bar[2] = {0};
    if (!read_config(simulator, index, CONFIG_ID, &id, error) ||
        !read_config(simulator, index, CONFIG_BAR0, &bar[0], error) ||
        !read_config(simulator, index, CONFIG_BAR0 + 4, &bar[1], error) || !arch_of_pci_device(id >> 16, &found.arch)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "this simulator is of neither a Wormhole nor a Blackhole");
    }
    found.bar = ((uint64_t)bar[1] << 32 | bar[0]) & ~0xFull;
    simulator->clock_mhz = arch_get(found.arch)->clock_mhz;
    struct simulated_chip *chip = VECTOR_RESERVE(ports, ports->count + 1) ? malloc(sizeof *chip) : NULL;
    if (chip == NULL) {
        return fail_memory(error);
    }
    *chip = found;
    struct port *port = &ports->items[ports->count++];
    *port = (struct port){.ops = &ops, .context = chip, .arch = chip->arch};
    snprintf(port->place, sizeof port->place, "ttsim device %u", index);
    return true;
}

static bool add_ports(struct simulator *simulator, port_vector *ports, const char *visible,
                      struct dprint_error *error) {
    uint32_t count = 1;
    uint64_t mask = 0;
    for (uint32_t id = 0;
         count < MAX_SIMULATED_CHIPS && read_config(simulator, count, CONFIG_ID, &id, error) && id != UINT32_MAX;) {
        count++;
    }
    bool ok = visible_parse(visible, NULL, count, &mask, error);
    for (uint32_t index = 0; ok && index < count; index++) {
        ok = (mask >> index & 1) == 0 || add_port(simulator, ports, index, error);
    }
    return ok;
}

struct dprint_device *ttsim_open(const char *library, struct sim_sharing sharing,
                                 const struct dprint_device_options *options, struct dprint_error *error) {
    struct simulator *simulator = calloc(1, sizeof *simulator);
    port_vector ports = {0};
    if (simulator == NULL) {
        fail_memory(error);
        return NULL;
    }
    simulator->socket = -1;
    if (!start_host(simulator, library, sharing, error) || !add_ports(simulator, &ports, options->visible, error)) {
        port_vector_close(&ports);
        close_simulator(simulator);
        return NULL;
    }
    bool shared = sharing.listener >= 0;
    simulator->shared = shared;
    struct simulation simulation = {.advance = shared ? await_guest : advance,
                                    .now_ns = shared ? NULL : now_ns,
                                    .next_fault = next_fault,
                                    .begin_batch = shared ? begin_batch : NULL,
                                    .end_batch = end_batch,
                                    .keep_in_step = keep_in_step,
                                    .close = close_simulator,
                                    .context = simulator};
    VECTOR_FOR(port, &ports) {
        port->queue_is_unguarded = shared;
    }
    return system_create(&ports, &simulation, error);
}
