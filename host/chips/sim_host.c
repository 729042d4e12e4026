#include "host/chips/sim_host.h"

#include <dlfcn.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host/chips/sim_wire.h"
#include "util/bytes.h"
#include "util/clock.h"
#include "util/error.h"

#define MAX_SOCKETS 64u
#define OWNER_PAUSE_NS (5 * NS_PER_MS)
#define OWNER_TURN_NS (100 * NS_PER_MS)
#define IN_STEP_TURN_NS NS_PER_SECOND
enum { OWNER, LISTENER, WAKE, FIRST_GUEST };

/* The library is a singleton whose callbacks take no context, so this is too. */
static struct {
    void (*init)(void);
    void (*exit)(void);
    void (*set_dma)(void (*)(uint64_t, void *, uint32_t), void (*)(uint64_t, const void *, uint32_t));
    uint32_t (*read_config)(uint32_t, uint32_t);
    void (*write_config)(uint32_t, uint32_t, uint32_t);
    void (*read)(uint64_t, void *, uint32_t);
    void (*write)(uint64_t, const void *, uint32_t);
    void (*clock)(uint32_t);

    jmp_buf on_error;
    bool stopped;
    char message[SIM_MESSAGE_BYTES];
    int guest;             /* whose request is being served; -1 for the owner, which has no memory for DMA */
    uint64_t await_end_ns; /* zero unless the owner waits */
    uint32_t await_clocks; /* that it still waits for */
    bool is_in_step;
    bool has_written_by_dma;
    struct sim_packet requests;
    char answer[SIM_MAX_BYTES];
} sim;

/*
 * Passes on what the library prints. After an error's text it would exit. Leaving from here instead keeps L1, with
 * the last prints, readable.
 */
static ssize_t take_output(void *cookie, const char *text, size_t size) {
    const char *label = "ERROR: ";
    const char *error = memmem(text, size, label, strlen(label));
    (void)cookie;
    if (error == NULL) {
        return write(STDERR_FILENO, text, size) < 0 ? 0 : (ssize_t)size;
    }
    if (!sim.stopped) {
        error += strlen(label);
        snprintf(sim.message, sizeof sim.message, "%.*s", (int)(text + size - error), error);
        sim.message[strcspn(sim.message, "\n")] = 0;
    }
    sim.stopped = true;
    longjmp(sim.on_error, 1);
}

/* Again after each error, which leaves the stream in the middle of a call. */
static void catch_output(void) {
    stdout = fopencookie(NULL, "w", (cookie_io_functions_t){.write = take_output});
    setvbuf(stdout, NULL, _IOLBF, 0);
}

static void read_by_dma(uint64_t address, void *bytes, uint32_t size) {
    struct sim_message answer;
    if (size > SIM_MAX_BYTES || !sim_send(sim.guest, (struct sim_message){SIM_DMA_READ, size, address}, NULL) ||
        !sim_receive(sim.guest, &answer, bytes, size)) {
        memset(bytes, 0, size);
    }
}

static void write_by_dma(uint64_t address, const void *bytes, uint32_t size) {
    sim.has_written_by_dma = true;
    for (uint32_t done = 0; done < size; done += SIM_MAX_BYTES) {
        sim_send(sim.guest, (struct sim_message){SIM_DMA_WRITE, min_u32(size - done, SIM_MAX_BYTES), address + done},
                 (const char *)bytes + done);
    }
}

static bool load(const char *path) {
    const struct {
        const char *name;
        void *slot;
    } symbols[] = {
        {"libttsim_init", &sim.init},
        {"libttsim_exit", &sim.exit},
        {"libttsim_set_pci_dma_mem_callbacks", &sim.set_dma},
        {"libttsim_pci_config_rd32", &sim.read_config},
        {"libttsim_pci_config_wr32", &sim.write_config},
        {"libttsim_pci_mem_rd_bytes", &sim.read},
        {"libttsim_pci_mem_wr_bytes", &sim.write},
        {"libttsim_clock", &sim.clock},
    };
    void *library = dlopen(path, RTLD_NOW);
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *function = library != NULL ? dlsym(library, symbols[i].name) : NULL;
        if (function == NULL) {
            snprintf(sim.message, sizeof sim.message, "%s", dlerror());
            return false;
        }
        memcpy(symbols[i].slot, &function, sizeof function);
    }
    catch_output();
    if (setjmp(sim.on_error) == 0) {
        sim.set_dma(read_by_dma, write_by_dma);
        sim.init();
    }
    return !sim.stopped;
}

static void run_clock(uint32_t clocks) {
    if (!sim.stopped) {
        sim.clock(clocks);
        sim.await_clocks -= min_u32(sim.await_clocks, clocks);
    }
}

static void run_clock_until_dma(uint32_t most) {
    sim.has_written_by_dma = false;
    for (uint32_t done = 0; done < most && !sim.has_written_by_dma; done++) {
        run_clock(1);
        if (sim.await_end_ns != 0 && sim.await_clocks == 0) {
            return;
        }
    }
}

static void call_library(const struct sim_message *request, const uint8_t *written, char *answer) {
    uint32_t device = (uint32_t)(request->address >> 32);
    uint32_t word = 0;
    switch (request->kind) {
    case SIM_READ:
        sim.read(request->address, answer, request->size);
        break;
    case SIM_WRITE:
        sim.write(request->address, written, request->size);
        break;
    case SIM_READ_CONFIG:
        word = sim.read_config(device, (uint32_t)request->address);
        memcpy(answer, &word, min_u32(request->size, sizeof word));
        break;
    case SIM_WRITE_CONFIG:
        memcpy(&word, written, min_u32(request->size, sizeof word));
        sim.write_config(device, (uint32_t)request->address, word);
        break;
    case SIM_READ_MESSAGE:
        memcpy(answer, sim.message, min_u32(request->size, sizeof sim.message));
        break;
    case SIM_EXIT:
        sim.exit();
        fflush(stdout);
        break;
    case SIM_CLOCK_UNTIL_DMA:
        run_clock_until_dma((uint32_t)request->address);
        break;
    default:
        run_clock((uint32_t)request->address);
    }
}

static bool carry_out(const struct sim_message *request, const uint8_t *written, char *answer) {
    if (setjmp(sim.on_error) != 0) {
        catch_output();
        return false;
    }
    call_library(request, written, answer);
    return true;
}

/* Returns false if the client has gone, or sends nonsense. */
static bool serve(int socket, bool is_guest) {
    struct sim_message answer = {.kind = SIM_DONE};
    if (!sim_receive_packet(socket, &sim.requests)) {
        return false;
    }
    sim.guest = is_guest ? socket : -1;
    for (struct cursor left = cursor_over(sim.requests.bytes, sim.requests.size); cursor_left(&left) != 0;) {
        struct sim_message request;
        const uint8_t *header = cursor_take(&left, sizeof request);
        if (header == NULL) {
            return false;
        }
        memcpy(&request, header, sizeof request);
        bool writes = request.kind == SIM_WRITE || request.kind == SIM_WRITE_CONFIG;
        const uint8_t *written = cursor_take(&left, writes ? request.size : 0);
        if (written == NULL || request.size > SIM_MAX_BYTES - (writes ? 0 : answer.size)) {
            return false;
        }
        if ((request.kind == SIM_AWAIT || request.kind == SIM_AWAIT_IN_STEP) && !is_guest) {
            sim.is_in_step = request.kind == SIM_AWAIT_IN_STEP;
            sim.await_clocks = (uint32_t)request.address;
            sim.await_end_ns = monotonic_ns() + (request.address >> 32) * NS_PER_US;
            return true;
        }
        if (!carry_out(&request, written, sim.answer + answer.size)) {
            return sim_send(socket, (struct sim_message){.kind = SIM_FAILED}, NULL);
        }
        answer.size += writes ? 0 : request.size;
    }
    answer.kind = sim.stopped ? SIM_DONE_BUT_STOPPED : SIM_DONE;
    return sim_send(socket, answer, sim.answer);
}

static struct timespec owner_pause(void) {
    return timespec_of(sim.is_in_step ? IN_STEP_TURN_NS : OWNER_PAUSE_NS);
}

/*
 * A sweep is many requests, and ends with SIM_AWAIT. The guests' clocks stand still meanwhile, so how soon a ring is
 * emptied depends on the chip's time and not on the host's load. An owner that is busy elsewhere loses its turn.
 */
static bool serve_owner(int owner) {
    const struct timespec pause = owner_pause();
    uint64_t end_ns = monotonic_ns() + (sim.is_in_step ? IN_STEP_TURN_NS : OWNER_TURN_NS);
    do {
        if (!serve(owner, false)) {
            return false;
        }
    } while (sim.await_end_ns == 0 && monotonic_ns() < end_ns &&
             ppoll(&(struct pollfd){owner, POLLIN, 0}, 1, &pause, NULL) > 0);
    return true;
}

/* Returns false if the owner has gone. */
static bool end_await_if_due(int owner) {
    if (sim.await_end_ns == 0 || (sim.await_clocks != 0 && !sim.stopped && monotonic_ns() < sim.await_end_ns)) {
        return true;
    }
    sim.await_end_ns = 0;
    if (!sim_send(owner, (struct sim_message){.kind = sim.stopped ? SIM_DONE_BUT_STOPPED : SIM_DONE}, NULL)) {
        return false;
    }
    const struct timespec pause = owner_pause();
    return ppoll(&(struct pollfd){owner, POLLIN, 0}, 1, &pause, NULL) <= 0 || serve_owner(owner);
}

static bool wait_for_requests(struct pollfd *sockets, nfds_t count, int wake_fd) {
    sockets[WAKE] = (struct pollfd){sim.await_end_ns != 0 && wake_fd != 0 ? wake_fd : -1, POLLIN, 0};
    uint64_t now_ns = monotonic_ns();
    struct timespec left = timespec_of(sim.await_end_ns > now_ns ? sim.await_end_ns - now_ns : 0);
    return ppoll(sockets, count, sim.await_end_ns != 0 ? &left : NULL, NULL) >= 0;
}

void sim_host_run(const char *library, int owner, struct sim_sharing sharing) {
    struct pollfd sockets[MAX_SOCKETS] = {[OWNER] = {owner, POLLIN, 0}, [LISTENER] = {sharing.listener, POLLIN, 0}};
    nfds_t count = FIRST_GUEST;
    /* A signal to the whole process group comes here too, and the owner still has rings to drain after it. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    bool loaded = load(library);
    sim_send(owner, (struct sim_message){loaded ? SIM_DONE : SIM_FAILED, sizeof sim.message, 0}, sim.message);
    while (loaded && wait_for_requests(sockets, count, sharing.wake_fd)) {
        if (sockets[WAKE].revents != 0) {
            sim.await_clocks = 0;
        }
        if (sockets[OWNER].revents != 0 && !serve_owner(owner)) {
            break;
        }
        for (nfds_t i = FIRST_GUEST; i < count; i++) {
            if (sockets[i].revents != 0 && !serve(sockets[i].fd, true)) {
                close(sockets[i].fd);
                sockets[i--] = sockets[--count];
            }
        }
        if (sockets[LISTENER].revents != 0 && count < MAX_SOCKETS) {
            sockets[count++] = (struct pollfd){accept(sharing.listener, NULL, NULL), POLLIN, 0};
        }
        if (!end_await_if_due(owner)) {
            break;
        }
    }
    _exit(0);
}
