/* From reset to kernel_main() and back, and the few library functions that a compiler may call. */
#include <dprint/runtime.h>

#include <dprint/kernel/ring.h>

#pragma GCC diagnostic ignored "-Warray-bounds"

/* The architecture table as constant expressions, for an array size and an assembler operand. */
#define ARCH_CONSTANT(name, grayskull, wormhole, blackhole) \
    name##_ = DPRINT_ARCH == DPRINT_GRAYSKULL ? (grayskull) : DPRINT_ARCH == DPRINT_WORMHOLE ? (wormhole) : (blackhole),
__extension__ enum { DPRINT_ARCH_TABLE(ARCH_CONSTANT) };

#ifdef __cplusplus
extern "C" {
#endif

struct LocalCBInterface cb_interface[circular_buffers_];
uint64_t dprint_filling_;

extern void (*const dprint_constructors_start_[])(void);
extern void (*const dprint_constructors_end_[])(void);

static void load_buffers(void) {
    for (uint32_t cb = 0; cb < circular_buffers_; cb++) {
        volatile struct dprint_launch_buffer *shared = dprint_shared_buffer_(cb);
        struct LocalCBInterface *own = &cb_interface[cb];
        if (shared->pages != 0) {
            own->fifo_num_pages = shared->pages;
            own->fifo_page_size = shared->page_bytes >> DPRINT_ADDRESS_SHIFT_;
            own->fifo_size = own->fifo_num_pages * own->fifo_page_size;
            own->fifo_rd_ptr = shared->address >> DPRINT_ADDRESS_SHIFT_;
            own->fifo_limit = own->fifo_rd_ptr + own->fifo_size;
            /* The host has already pushed the pages of a buffer that it filled from a file. */
            own->fifo_wr_ptr = own->fifo_rd_ptr + shared->preloaded % own->fifo_num_pages * own->fifo_page_size;
        }
    }
}

__attribute__((used, noreturn)) void dprint_start_(void) {
    load_buffers();
    dprint_kernel_begin();
    for (void (*const *constructor)(void) = dprint_constructors_start_; constructor != dprint_constructors_end_; constructor++) {
        (*constructor)();
    }
    kernel_main();
    dprint_kernel_end();
    dprint_stop_(DPRINT_RETURNED, 0);
}

/* The stack is in local RAM, as under tt-metal, so one that is too deep there is too deep here. */
__attribute__((naked, used, section(".text.entry"))) void dprint_entry_(void) {
    __asm__ volatile("li sp, %0\n"
                     "j dprint_start_"
                     :
                     : "n"(local_ram_address_ + (DPRINT_IS_COMPUTE_ ? compute_ram_bytes_ : data_movement_ram_bytes_)));
}

/* Volatile, or the compiler would turn each loop into a call to its own function. */
#define LIBRARY __attribute__((used, weak))

LIBRARY void *memmove(void *to, const void *from, size_t bytes) {
    volatile char *target = (volatile char *)to;
    const char *source = (const char *)from;
    for (size_t i = 0; i < bytes; i++) {
        size_t at = (uintptr_t)to < (uintptr_t)from ? i : bytes - 1 - i;
        target[at] = source[at];
    }
    return to;
}

LIBRARY void *memcpy(void *to, const void *from, size_t bytes) {
    if (((uintptr_t)to | (uintptr_t)from | bytes) % 4 != 0) {
        return memmove(to, from, bytes);
    }
    for (size_t i = 0; i < bytes / 4; i++) {
        ((dprint_word_ *)to)[i] = ((const dprint_word_ *)from)[i];
    }
    return to;
}

LIBRARY void *memset(void *to, int byte, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        ((volatile char *)to)[i] = (char)byte;
    }
    return to;
}

LIBRARY int memcmp(const void *left, const void *right, size_t bytes) {
    int difference = 0;
    for (size_t i = 0; i < bytes && difference == 0; i++) {
        difference = ((const uint8_t *)left)[i] - ((const uint8_t *)right)[i];
    }
    return difference;
}

LIBRARY size_t strlen(const char *text) {
    size_t size = 0;
    while (((const volatile char *)text)[size] != 0) {
        size++;
    }
    return size;
}

#ifdef __cplusplus
}
#endif
