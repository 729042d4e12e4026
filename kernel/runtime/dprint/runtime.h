/* The bare-metal runtime of `tt-dprint run`: coordinates, arguments and circular buffers, under tt-metal's names. */
#ifndef DPRINT_RUNTIME_H
#define DPRINT_RUNTIME_H

#include <stddef.h>

#include <dprint/kernel/config.h>
#include <dprint/launch.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"

/* The macros by which tt-metal's kernels know where they are. */
#if DPRINT_ON_
#define DEBUG_PRINT_ENABLED 1
#endif
#if DPRINT_ARCH == DPRINT_GRAYSKULL
#define ARCH_GRAYSKULL 1
#elif DPRINT_ARCH == DPRINT_WORMHOLE
#define ARCH_WORMHOLE 1
#else
#define ARCH_BLACKHOLE 1
#endif
#if DPRINT_CORE_TYPE == DPRINT_ETHERNET
#define COMPILE_FOR_ERISC DPRINT_RISC
#elif DPRINT_RISC == DPRINT_BRISC
#define COMPILE_FOR_BRISC 1
#elif DPRINT_RISC == DPRINT_NCRISC
#define COMPILE_FOR_NCRISC 1
#elif DPRINT_RISC == DPRINT_TRISC0
#define COMPILE_FOR_TRISC 0
#define UCK_CHLKC_UNPACK 1
#elif DPRINT_RISC == DPRINT_TRISC1
#define COMPILE_FOR_TRISC 1
#define UCK_CHLKC_MATH 1
#else
#define COMPILE_FOR_TRISC 2
#define UCK_CHLKC_PACK 1
#endif

#ifdef __cplusplus
extern "C" {
#endif

void kernel_main(void);

/* One RISC's view of a circular buffer, laid out as tt-metal's. On a TRISC, sizes and pointers count 16 bytes. */
struct LocalCBInterface {
    uint32_t fifo_size, fifo_limit, fifo_page_size, fifo_num_pages;
    uint32_t fifo_rd_ptr, fifo_wr_ptr;
    uint16_t tiles_acked, tiles_received;
    uint32_t fifo_wr_tile_ptr;
};
extern struct LocalCBInterface cb_interface[];

/* A bit for each buffer in which this RISC has reserved pages that it has not pushed. */
extern uint64_t dprint_filling_;

void *memcpy(void *to, const void *from, size_t bytes);
void *memmove(void *to, const void *from, size_t bytes);
void *memset(void *to, int byte, size_t bytes);
int memcmp(const void *left, const void *right, size_t bytes);
size_t strlen(const char *text);

#ifdef __cplusplus
}
#endif

#define DPRINT_LAUNCH_ ((volatile struct dprint_launch *)DPRINT_LAUNCH_ADDRESS)
#define DPRINT_OWN_LAUNCH_ (&DPRINT_LAUNCH_->riscs[DPRINT_RISC])
#define DPRINT_ADDRESS_SHIFT_ (DPRINT_IS_COMPUTE_ ? dprint_compute_address_shift_() : 0)

/* Tells the host why, and ends in a jump to self: the one halt that every chip and simulator takes. */
__attribute__((noreturn)) DPRINT_INLINE_ void dprint_stop_(enum dprint_activity reason, uint32_t subject) {
    DPRINT_OWN_LAUNCH_->subject = subject;
    __asm__ volatile("" ::: "memory");
    DPRINT_OWN_LAUNCH_->activity = reason;
    for (;;) {
        __asm__ volatile("");
    }
}

/* The line is an operand only to keep the compiler from merging the ends of two assertions. */
__attribute__((noreturn)) DPRINT_INLINE_ void dprint_fail_assertion_(uint32_t line) {
    uint32_t address;
    __asm__ volatile("auipc %0, 0" : "=r"(address) : "rn"(line));
    DPRINT_LAUNCH_->return_addresses[DPRINT_RISC] = address + 4;
    dprint_stop_(DPRINT_ASSERTION_FAILED, line);
}
#define DPRINT_HALT_HOOK_(line) dprint_fail_assertion_(line)

DPRINT_INLINE_ uint32_t get_chip_id(void) {
    return DPRINT_LAUNCH_->chip;
}

DPRINT_INLINE_ uint8_t get_absolute_logical_x(void) {
    return (uint8_t)DPRINT_LAUNCH_->x;
}

DPRINT_INLINE_ uint8_t get_absolute_logical_y(void) {
    return (uint8_t)DPRINT_LAUNCH_->y;
}

/* A loop that polls L1 for the host's or another RISC's store calls this in every round. */
DPRINT_INLINE_ void invalidate_l1_cache(void) {
    dprint_refresh_l1_();
}

DPRINT_INLINE_ uint32_t get_arg_addr(uint32_t index) {
    uint32_t arguments = DPRINT_OWN_LAUNCH_->arguments;
    if (index >= *(const uint32_t *)(uintptr_t)arguments) {
        dprint_stop_(DPRINT_ARGUMENT_MISSING, index);
    }
    return arguments + 4 + 4 * index;
}

#ifdef __cplusplus
template <class T>
static inline T get_arg_val(uint32_t index) {
    static_assert(sizeof(T) == 4, "a run-time argument is one word");
    /* One load of the word. From its address, GCC would copy bytes, and a Wormhole can overtake those stores. */
    return __builtin_bit_cast(T, *reinterpret_cast<const uint32_t *>(get_arg_addr(index)));
}

DPRINT_INLINE_ LocalCBInterface &get_local_cb_interface(uint32_t cb) {
    return cb_interface[cb];
}
#else
DPRINT_INLINE_ uint32_t get_arg_val(uint32_t index) {
    return *(const uint32_t *)(uintptr_t)get_arg_addr(index);
}
#endif

#pragma GCC diagnostic pop

#include <dprint/circular_buffer.h>

#endif
