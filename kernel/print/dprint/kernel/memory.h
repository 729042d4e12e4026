/* Which addresses a print may read. A load from any other would fault the RISC, so each pointer is checked first. */
#ifndef DPRINT_KERNEL_MEMORY_H
#define DPRINT_KERNEL_MEMORY_H

#include <dprint/kernel/long_print.h>

DPRINT_INLINE_ uint32_t dprint_l1_end_(void) {
    return DPRINT_CORE_TYPE == DPRINT_TENSIX ? dprint_tensix_l1_bytes_()
                                             : dprint_ethernet_l1_bytes_() - dprint_ethernet_l1_reserved_bytes_();
}

/* This RISC's own memory, which holds its stack. */
DPRINT_INLINE_ struct dprint_address_range dprint_local_ram_(void) {
    uint32_t bytes = DPRINT_IS_COMPUTE_ ? dprint_compute_ram_bytes_() : dprint_data_movement_ram_bytes_();
    struct dprint_address_range range = {dprint_local_ram_address_(), dprint_local_ram_address_() + bytes};
    return range;
}

DPRINT_INLINE_ bool dprint_range_holds_(struct dprint_address_range range, uint32_t address, uint32_t bytes) {
    return address >= range.start && address <= range.end && bytes <= range.end - address;
}

/* The end of the memory that holds this address, or zero if none does. */
DPRINT_INLINE_ uint32_t dprint_end_of_memory_(uint32_t address) {
    if (address < dprint_l1_end_()) {
        return dprint_l1_end_();
    }
    return dprint_range_holds_(dprint_local_ram_(), address, 1) ? dprint_local_ram_().end : 0;
}

DPRINT_SMALL_ bool dprint_send_wild_pointer_(uint32_t address) {
    const uint32_t words[] = {
        DPRINT_WILD_MARKER, address, 0, dprint_l1_end_(), dprint_local_ram_().start, dprint_local_ram_().end,
    };
    DPRINT_STATIC_ASSERT(sizeof words == sizeof(struct dprint_wire_wild_pointer), "these are its members");
    return dprint_send_fragments_(words, sizeof words / 4);
}

DPRINT_INLINE_ bool dprint_has_zero_byte_(uint32_t word) {
    return ((word - 0x01010101u) & ~word & 0x80808080u) != 0;
}

/* Sends the words that hold a string and its NUL. One that runs into the end of its memory is a wild pointer. */
DPRINT_SHARED_ bool dprint_send_text_(uint32_t address) {
    if (address == 0 || DPRINT_IS_CONSTANT_STRING(address)) {
        return true;
    }
    const dprint_word_ *first = (const dprint_word_ *)(uintptr_t)(address & ~3u);
    const dprint_word_ *end = (const dprint_word_ *)(uintptr_t)dprint_end_of_memory_(address);
    uint32_t bytes_before_text = (1u << 8 * (address % 4)) - 1;
    __asm__ volatile("" ::: "memory");
    for (const dprint_word_ *word = first; word < end; bytes_before_text = 0) {
        if (dprint_has_zero_byte_(*word++ | bytes_before_text)) {
            return dprint_send_fragments_(first, (uint32_t)(word - first));
        }
    }
    return dprint_send_wild_pointer_(address);
}

DPRINT_SHARED_ bool dprint_send_array_(uint32_t address, uint32_t words) {
    uint32_t end = dprint_end_of_memory_(address);
    if (words == 0) {
        /* The host still skips the bytes before a misaligned address, and any word of L1 will do for those. */
        return dprint_send_bytes_(address % 4, 0);
    }
    if (end == 0 || words > (end - address) / 4) {
        return dprint_send_wild_pointer_(address);
    }
    return dprint_send_bytes_(address, 4 * words);
}

#endif
