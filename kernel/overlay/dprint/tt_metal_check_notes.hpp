// What a data-movement RISC notes of its transfers, and the test of whether one is plainly right.
//
// Every transfer passes here, so this is in assembler: it takes no frame and few registers, and the compiler goes on
// inlining tt-metal's functions as it did. "Near" is a transfer's end in this core, and "far" the other.
#ifndef DPRINT_TT_METAL_CHECK_NOTES_HPP
#define DPRINT_TT_METAL_CHECK_NOTES_HPP

#include <dprint/tt_metal_check_cores.hpp>

namespace dprint_ {

// The mailboxes with our block, and the firmware's code. Kernels and the fabric write to some of what follows.
constexpr uint32_t firmware_end = MEM_NOC_COUNTER_BASE;

constexpr uint32_t most_ranges = 31; // of buffers
constexpr uint32_t note_count = 4;
constexpr uint32_t extremes_count = 2; // for L1, and as many for DRAM
constexpr uint32_t is_pending = 0x10;

struct range {
    uint32_t start, end;
};

// The first transfer since the last barrier in each buffer. Every fourth buffer shares one note.
struct notes {
    range touched[note_count];
    dprint_wire_call calls[note_count];
    uint32_t pending; // a byte for each: zero, or `is_pending` and the transaction id
    uint32_t tag;     // that byte for the next transfer
};

struct transfers {
    range ranges[most_ranges + 1]; // this core's buffers, and then all of L1
    range open;                    // that of the latest read, until a barrier. Reads into it need no note
    notes reads, writes;
    dprint_wire_writes extremes[2 * extremes_count];
    dprint_wire_call atomic;                  // its address is zero unless one is pending
    dprint_wire_call popped_write;            // likewise: a write whose note has gone with its page
    uint32_t missing_buffer, missing_pointer; // the latest pointer that was taken of a buffer that is not there
    uint32_t good_corners, good_count;        // the latest multicast that was right
    struct {
        uint32_t near, far, core;
    } asked;
};
static_assert(sizeof(transfers) <= transfers_bytes);

DPRINT_INLINE_ volatile transfers &state() {
    return *reinterpret_cast<volatile transfers *>(transfers_address);
}

// It takes an enum dprint_action and the bytes. The rest is in `asked`.
DPRINT_DECLARE_JUDGE_(judge_transfer_)

// clang-format off
#define DPRINT_IN_STATE_(member) "n"(offsetof(transfers, member))
#define DPRINT_MAP_OPERANDS_ [map] "n"(core_map_address), [off_map] "n"(int32_t(~core_at(map_side - 1, map_side - 1)))

// Leaves the far core's kind in t6, and goes to `fail` unless that core exists and the two ends are aligned.
#define DPRINT_TEST_FAR_END_(near, far, core, mask, fail) \
    "andi t5, " core ", %[off_map]\n" \
    "bnez t5, " fail "\n" \
    "lui t5, %%hi(%[map])\n" \
    "add t5, t5, " core "\n" \
    "lbu t6, %%lo(%[map])(t5)\n" \
    "xor t5, " near ", " far "\n" \
    "ori t5, t5, 0x80\n" \
    "and t5, t5, t6\n" \
    mask \
    "bnez t5, " fail "\n"

// Takes near, the bytes, far and the core in t0, t1, t3 and t4, and returns to t2. It may change all t registers.
template <bool reads>
DPRINT_SHARED_ __attribute__((naked)) void note_transfer() {
    __asm__ volatile(
        // The near end lies in L1, and in the range in which it starts. t1 is its end from here on.
        "add t1, t0, t1\n"
        "bgeu t0, t1, 8f\n"
        "li t5, %[l1_end]\n"
        "bltu t5, t1, 8f\n"
        ".if %[reads]\n"
            "li t5, %[firmware_end]\n"
            "bltu t0, t5, 8f\n"
        ".endif\n"
        "li tp, %[state] - 8\n"
        "1: addi tp, tp, 8\n"
        "lw t5, 4(tp)\n"
        "bgeu t0, t5, 1b\n"
        "lw t6, 0(tp)\n"
        "bltu t0, t6, 1b\n"
        "bltu t5, t1, 8f\n"

        DPRINT_TEST_FAR_END_("t0", "t3", "t4", ".if !%[reads]\nandi t5, t5, 0x80 + %[write_mask]\n.endif\n", "8f")

        ".if %[reads]\n"
            "li t3, %[state]\n"
            "lw t5, 0(tp)\n"
            "lw t6, 4(tp)\n"
            "sw t5, %[open](t3)\n"
            "sw t6, %[open] + 4(t3)\n"
        ".else\n"
            // A worker's memory must be writable. Below its buffers' start it holds no tensor.
            "addi t5, t6, -%[worker]\n"
            "bnez t5, 2f\n"
            "li t5, %[firmware_end]\n"
            "bltu t3, t5, 8f\n"
            "li t6, %[l1_end]\n"
            "sub t6, t6, t1\n"
            "add t6, t6, t0\n"
            "bltu t6, t3, 8f\n"
            "beq t3, t0, 6f\n"
            "lui t5, %%hi(%[buffers_start])\n"
            "lw t5, %%lo(%[buffers_start])(t5)\n"
            "bltu t3, t5, 6f\n"
            "li t4, %[state] + %[extremes]\n"
            "j 4f\n"

            // Two banks of a Wormhole share a channel of DRAM, one behind the other.
            "2: addi t5, t6, -%[dram]\n"
            "bnez t5, 6f\n"
            "li t4, %[state] + %[extremes] + %[extremes_bytes] * 2\n"
            "li t5, %[bank_bytes]\n"
            "bltu t3, t5, 4f\n"
            "sub t3, t3, t5\n"

            // The host knows the tensors. Two lines that write are likely to have extremes of their own.
            "4: add t5, t2, ra\n"
            "andi t5, t5, 4\n"
            "beqz t5, 5f\n"
            "addi t4, t4, %[extremes_bytes]\n"
            "5: lw t5, 0(t4)\n"
            "bgeu t3, t5, 5f\n"
            "sw t3, 0(t4)\n"
            "sw t2, 4(t4)\n"
            "sw ra, 8(t4)\n"
            "5: sub t5, t1, t0\n"
            "add t3, t3, t5\n"
            "lw t5, 12(t4)\n"
            "bgeu t5, t3, 6f\n"
            "sw t3, 12(t4)\n"
            "sw t2, 16(t4)\n"
            "sw ra, 20(t4)\n"
            "6: li t3, %[state]\n"
        ".endif\n"

        // The note, unless this buffer has one.
        "andi tp, tp, 8 * 3\n"
        "srli t5, tp, 3\n"
        "add t5, t5, t3\n"
        "lbu t6, %[notes] + %[pending](t5)\n"
        "bnez t6, 7f\n"
        "lbu t6, %[notes] + %[tag](t3)\n"
        "sb t6, %[notes] + %[pending](t5)\n"
        "add tp, tp, t3\n"
        "sw t0, %[notes](tp)\n"
        "sw t1, %[notes] + 4(tp)\n"
        "sw t2, %[notes] + %[calls](tp)\n"
        "sw ra, %[notes] + %[calls] + 4(tp)\n"
        "7: jr t2\n"

        "8: li tp, %[state] + %[asked]\n"
        "sw t0, 0(tp)\n"
        "sw t3, 4(tp)\n"
        "sw t4, 8(tp)\n"
        "sub t1, t1, t0\n"
        "li t0, %[action]\n"
        "j %[judge]"
        :
        : [reads] "n"(reads), [action] "n"(reads ? DPRINT_ACTION_READ : DPRINT_ACTION_WRITE),
          [judge] "i"(judge_transfer_entry_), DPRINT_MAP_OPERANDS_, [worker] "n"(worker), [dram] "n"(dram),
          [write_mask] "n"(write_alignment - 1), [l1_end] "n"(MEM_L1_SIZE), [firmware_end] "n"(firmware_end),
          [bank_bytes] "n"(MEM_DRAM_SIZE),
          [buffers_start] "n"(MEM_MAILBOX_BASE + offsetof(mailboxes_t, core_info.l1_unreserved_start)),
          [state] "n"(transfers_address), [open] DPRINT_IN_STATE_(open), [asked] DPRINT_IN_STATE_(asked),
          [extremes] DPRINT_IN_STATE_(extremes), [extremes_bytes] "n"(sizeof(dprint_wire_writes)),
          [notes] "n"(reads ? offsetof(transfers, reads) : offsetof(transfers, writes)),
          [calls] "n"(offsetof(notes, calls)), [pending] "n"(offsetof(notes, pending)), [tag] "n"(offsetof(notes, tag)));
}
static_assert(note_count == 4 && extremes_count == 2 && offsetof(transfers, ranges) == 0, "as the assembler has it");

template <bool reads>
DPRINT_INLINE_ void check_transfer(uint32_t near, uint32_t bytes, uint32_t far, uint32_t core) {
    register uint32_t t0 __asm__("t0") = near;
    register uint32_t t1 __asm__("t1") = bytes;
    register uint32_t t3 __asm__("t3") = far;
    register uint32_t t4 __asm__("t4") = core;
    __asm__ volatile("jal t2, %4"
                     : "+r"(t0), "+r"(t1), "+r"(t3), "+r"(t4)
                     : "i"(note_transfer<reads>)
                     : "t2", "t5", "t6", "tp");
}

#define DPRINT_TEST_OPEN_ \
    "lui tp, %%hi(%[open])\n" \
    "lw t6, %%lo(%[open]) + 4(tp)\n" \
    "add t5, %[near], %[bytes]\n" \
    "bltu t6, t5, %l[no]\n" \
    "bgeu %[near], t5, %l[no]\n" \
    "lw t6, %%lo(%[open])(tp)\n" \
    "bltu %[near], t6, %l[no]\n"
#define DPRINT_OPEN_OPERANDS_ \
    [near] "r"(near), [bytes] "r"(bytes), [far] "r"(far), [open] "n"(transfers_address + offsetof(transfers, open))

// Most reads follow another into the same buffer.
DPRINT_INLINE_ bool continues_reads(uint32_t near, uint32_t bytes, uint32_t far, uint32_t core) {
    __asm__ __inline__ goto(DPRINT_TEST_OPEN_ DPRINT_TEST_FAR_END_("%[near]", "%[far]", "%[core]", "", "%l[no]")
                            : : DPRINT_OPEN_OPERANDS_, [core] "r"(core), DPRINT_MAP_OPERANDS_ : "t5", "t6", "tp" : no);
    return true;
no:
    __attribute__((cold));
    return false;
}

// The same where the far core was set up before. Only the first of such reads is held against that core.
DPRINT_INLINE_ bool continues_reads(uint32_t near, uint32_t bytes, uint32_t far) {
    __asm__ __inline__ goto(DPRINT_TEST_OPEN_ "xor t5, %[near], %[far]\nandi t5, t5, %[worker]\nbnez t5, %l[no]"
                            : : DPRINT_OPEN_OPERANDS_, [worker] "n"(worker) : "t5", "t6", "tp" : no);
    return true;
no:
    __attribute__((cold));
    return false;
}
// clang-format on

} // namespace dprint_

#endif
