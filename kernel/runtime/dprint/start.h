/*
 * From reset to kernel_main() and back, and the few library functions that a compiler may call.
 *
 * The compiler includes this header ahead of every source file, so that one line of flags builds a kernel. Its
 * definitions are weak, and kernel.ld gives them their standard names where a kernel does not bring its own.
 */
#ifndef DPRINT_START_H
#define DPRINT_START_H

#include <dprint/runtime.h>

#include <dprint/kernel/ring.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"

#ifdef __cplusplus
extern "C" {
#endif

#define DPRINT_LIBRARY_ __attribute__((used, weak))

__attribute__((weak)) struct LocalCBInterface cb_interface[dprint_constant_circular_buffers_];
__attribute__((weak)) uint64_t dprint_filling_;

extern void (*const dprint_constructors_start_[])(void);
extern void (*const dprint_constructors_end_[])(void);

DPRINT_INLINE_ void dprint_load_buffers_(void) {
    for (uint32_t cb = 0; cb < dprint_circular_buffers_(); cb++) {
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

DPRINT_LIBRARY_ __attribute__((noreturn)) void dprint_start_(void) {
    dprint_load_buffers_();
    dprint_begin_checks_();
    dprint_kernel_begin();
    for (void (*const *constructor)(void) = dprint_constructors_start_; constructor != dprint_constructors_end_;
         constructor++) {
        (*constructor)();
    }
    kernel_main();
    dprint_end_checks_();
    dprint_kernel_end();
    dprint_stop_(DPRINT_RETURNED, 0);
}

#define DPRINT_OWN_RAM_BYTES_ \
    (DPRINT_IS_COMPUTE_ ? (uint32_t)dprint_constant_compute_ram_bytes_ \
                        : (uint32_t)dprint_constant_data_movement_ram_bytes_)

/* The stack is in local RAM, as under tt-metal, so one that is too deep there is too deep here. */
DPRINT_LIBRARY_ __attribute__((naked)) void dprint_entry_(void) {
    __asm__ volatile(".option push\n"
                     ".option norelax\n"
                     "la gp, __global_pointer$\n"
                     ".option pop\n"
                     "li sp, %0\n"
                     "j dprint_start_"
                     :
                     : "n"(dprint_constant_local_ram_address_ + DPRINT_OWN_RAM_BYTES_));
}

/* The loops are volatile, or the compiler would turn each into a call to its own function. */
DPRINT_LIBRARY_ void *dprint_memmove_(void *to, const void *from, size_t bytes) {
    volatile char *target = (volatile char *)to;
    const char *source = (const char *)from;
    for (size_t i = 0; i < bytes; i++) {
        size_t at = (uintptr_t)to < (uintptr_t)from ? i : bytes - 1 - i;
        target[at] = source[at];
    }
    return to;
}

DPRINT_LIBRARY_ void *dprint_memcpy_(void *to, const void *from, size_t bytes) {
    if (((uintptr_t)to | (uintptr_t)from | bytes) % 4 != 0) {
        return dprint_memmove_(to, from, bytes);
    }
    for (size_t i = 0; i < bytes / 4; i++) {
        ((dprint_word_ *)to)[i] = ((const dprint_word_ *)from)[i];
    }
    return to;
}

DPRINT_LIBRARY_ void *dprint_memset_(void *to, int byte, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        ((volatile char *)to)[i] = (char)byte;
    }
    return to;
}

DPRINT_LIBRARY_ int dprint_memcmp_(const void *left, const void *right, size_t bytes) {
    int difference = 0;
    for (size_t i = 0; i < bytes && difference == 0; i++) {
        difference = ((const uint8_t *)left)[i] - ((const uint8_t *)right)[i];
    }
    return difference;
}

DPRINT_LIBRARY_ size_t dprint_strlen_(const char *text) {
    size_t size = 0;
    while (((const volatile char *)text)[size] != 0) {
        size++;
    }
    return size;
}

/* For C++ statics. A kernel has one thread and never exits, so a guard is a flag and destructors do not run. */
DPRINT_LIBRARY_ int dprint_guard_acquire_(const char *guard) {
    return *guard == 0;
}

DPRINT_LIBRARY_ void dprint_guard_release_(char *guard) {
    *guard = 1;
}

DPRINT_LIBRARY_ int dprint_at_exit_(void) {
    return 0;
}

#ifdef __cplusplus
}
#endif

#pragma GCC diagnostic pop

#endif
