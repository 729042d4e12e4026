// Checks a data-movement RISC's transfers, and that it waits for them.
//
// For each direction it keeps a few windows: the buffers, or the gaps between them, that it has used lately. Each
// remembers the first transfer since the last barrier. "Near" is a transfer's end in this core, and "far" the other.
#ifndef DPRINT_TT_METAL_CHECK_TRANSFERS_HPP
#define DPRINT_TT_METAL_CHECK_TRANSFERS_HPP

#include <dprint/tt_metal_check_cores.hpp>

#ifdef __OPTIMIZE__
#define DPRINT_IS_OPTIMISED_ true
#else
#define DPRINT_IS_OPTIMISED_ false
#endif

namespace dprint_ {

// The mailboxes with our block, and the firmware's code. Kernels and the fabric write to some of what follows.
constexpr uint32_t firmware_end = MEM_NOC_COUNTER_BASE;
constexpr uint32_t registers_start = MEM_LOCAL_BASE + 0x10000;

constexpr uint32_t window_count = 4;
constexpr uint32_t extremes_count = 4; // for L1, and as many for DRAM

struct window {
    uint32_t start, size;
    uint32_t address, bytes;
    dprint_wire_call call;
};

struct direction {
    // For each NoC, a byte for each window: zero, or `is_pending` and the id of the transfer that it remembers.
    uint32_t pending[NUM_NOCS];
    uint32_t chosen; // the window that the judge has filled last
    window windows[window_count];
};
constexpr uint32_t is_pending = 0x10;

struct transfers {
    uint32_t open_start, open_size; // the window of the latest read, until a barrier. Reads into it need no note
    direction reads, writes;
    uint32_t pending_atomics;
    dprint_wire_call atomic;
    uint32_t missing_buffer, missing_pointer; // the latest pointer that was taken of a buffer that is not there
    uint32_t good_corners, good_count;        // the latest multicast that was right
    uint32_t extremes_used;                   // a bit for each
    dprint_wire_writes extremes[2 * extremes_count];
    struct {
        uint32_t noc, core, far, near;
    } asked;
    uint32_t buffer_count;
    uint8_t buffers[dprint_circular_buffers_()]; // the ids that this core has
};
static_assert(sizeof(transfers) <= transfers_bytes);

DPRINT_INLINE_ volatile transfers &state() {
    return *reinterpret_cast<volatile transfers *>(transfers_address);
}

DPRINT_INLINE_ volatile direction &direction_of(bool reads) {
    return reads ? state().reads : state().writes;
}

DPRINT_INLINE_ void begin_transfers() {
    volatile transfers &own = state();
    own.open_size = own.pending_atomics = own.extremes_used = own.good_count = 0;
    own.missing_buffer = DPRINT_CHECK_NONE;
    own.reads.pending[0] = own.reads.pending[1] = own.writes.pending[0] = own.writes.pending[1] = 0;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < window_count; i++) {
        own.reads.windows[i].size = own.writes.windows[i].size = 0;
    }
    own.reads.chosen = own.writes.chosen = window_count - 1;
}

DPRINT_INLINE_ bool lies_within(uint32_t address, uint32_t bytes, uint32_t start, uint32_t size) {
    const uint32_t offset = address - start;
    return offset < size && bytes - 1 < size - offset;
}

DPRINT_INLINE_ bool is_writable_l1(uint32_t address, uint32_t bytes) {
    return lies_within(address, bytes, firmware_end, MEM_L1_SIZE - firmware_end);
}

// The two ends of a transfer must be equal modulo this.
DPRINT_INLINE_ uint32_t alignment_for(bool reads, uint32_t kind) {
    static_assert(NOC_L1_WRITE_ALIGNMENT_BYTES == NOC_DRAM_WRITE_ALIGNMENT_BYTES);
    return !reads               ? NOC_L1_WRITE_ALIGNMENT_BYTES
           : (kind & dram) != 0 ? NOC_DRAM_READ_ALIGNMENT_BYTES
                                : NOC_L1_READ_ALIGNMENT_BYTES;
}

DPRINT_INLINE_ bool far_end_is_usual(bool reads, uint32_t kind, uint32_t far, uint32_t near, uint32_t bytes) {
    if (reads && ((far ^ near) & (NOC_DRAM_READ_ALIGNMENT_BYTES - 1)) == 0) {
        return (kind & any_core) != 0;
    }
    if (((far ^ near) & (NOC_L1_WRITE_ALIGNMENT_BYTES - 1)) != 0) {
        return false;
    }
    return (kind & worker) != 0 ? reads || is_writable_l1(far, bytes) : !reads && (kind & any_core) != 0;
}

// The host knows the tensors. Each line that writes is likely to get extremes of its own, and so is each tensor.
DPRINT_INLINE_ void note_extremes(bool is_dram, uint32_t far, uint32_t bytes, dprint_wire_call call) {
    const uint32_t index = is_dram * extremes_count + (call.address + call.return_address) / 4 % extremes_count;
    volatile dprint_wire_writes &extremes = state().extremes[index];
    const uint32_t used = state().extremes_used;
    const bool is_first = (used >> index & 1) == 0;
    if (is_first) {
        state().extremes_used = used | 1u << index;
    }
    if (is_first || far < extremes.lowest) {
        extremes.lowest = far;
        extremes.lowest_call.address = call.address;
        extremes.lowest_call.return_address = call.return_address;
    }
    if (is_first || far + bytes - 1 > extremes.highest) {
        extremes.highest = far + bytes - 1;
        extremes.highest_call.address = call.address;
        extremes.highest_call.return_address = call.return_address;
    }
}

// Each of the first two has the rest of its facts in `asked`.
DPRINT_DECLARE_JUDGE_(judge_transfer_)  // the window or `window_count`, above a bit for a read; and the bytes
DPRINT_DECLARE_JUDGE_(judge_far_end_)   // the action, and the bytes
DPRINT_DECLARE_JUDGE_(judge_multicast_) // the corners, above a bit for the NoC and one for loop-back; and the count

DPRINT_INLINE_ uint32_t own_return_address() {
    return uint32_t(uintptr_t(__builtin_return_address(0)));
}

// It calls nothing that the compiler sees. `tag` is the NoC, below the byte that marks the transfer as pending.
template <bool reads>
DPRINT_SHARED_ void check_transfer(uint32_t near, uint32_t bytes, uint32_t far, uint32_t core, uint32_t tag,
                                   uint32_t caller) {
    volatile direction &own = direction_of(reads);
    const uint32_t noc = tag & 1;
    const uint32_t kind = kind_of(core, noc);
    volatile window *found = own.windows;
    uint32_t shift = 0;
#pragma GCC unroll 1
    for (; shift != 8 * window_count && !lies_within(near, bytes, found->start, found->size); shift += 8) {
        found++;
    }
    if (__builtin_expect(shift == 8 * window_count || !far_end_is_usual(reads, kind, far, near, bytes), 0)) {
        state().asked.noc = noc;
        state().asked.core = core;
        state().asked.far = far;
        state().asked.near = near;
        DPRINT_ASK_(judge_transfer_, shift / 8 << 1 | reads, bytes);
        shift = own.chosen % window_count * 8;
        found = &own.windows[shift / 8];
    }
    const dprint_wire_call call = {own_return_address(), caller};
    const uint32_t pending = own.pending[noc];
    if ((pending >> shift & is_pending) == 0) {
        own.pending[noc] = pending | tag >> 1 << shift;
        found->address = near;
        found->bytes = bytes;
        found->call.address = call.address;
        found->call.return_address = call.return_address;
    }
    if (reads) {
        state().open_start = found->start;
        state().open_size = found->size;
    } else if ((kind & dram) != 0 && bytes != 0) {
        // Two banks of a Wormhole share a channel, one behind the other.
        note_extremes(true, far < MEM_DRAM_SIZE ? far : far - MEM_DRAM_SIZE, bytes, call);
    } else if ((kind & worker) != 0 && far != near && far >= core_info()->l1_unreserved_start && bytes != 0) {
        note_extremes(false, far, bytes, call);
    }
}

DPRINT_SHARED_ void check_signal(uint32_t far, uint32_t core, uint32_t noc, bool is_awaited, uint32_t caller) {
    const uint32_t kind = kind_of(core, noc);
    if ((kind & worker) != 0 ? !is_writable_l1(far, 4) && far < registers_start : (kind & any_core) == 0) {
        state().asked.noc = noc;
        state().asked.core = core;
        state().asked.far = state().asked.near = far;
        DPRINT_ASK_(judge_far_end_, DPRINT_ACTION_SIGNAL, 4);
    }
    if (is_awaited) {
        state().pending_atomics = state().pending_atomics | 1u << noc;
        state().atomic.address = own_return_address();
        state().atomic.return_address = caller;
    }
}

// ---- The judge's part. ----

DPRINT_INLINE_ void report_bad_address(uint32_t address, uint32_t valid_start, uint32_t core) {
    DPRINT_FINDING_->numbers[0] = address;
    DPRINT_FINDING_->numbers[1] = valid_start;
    DPRINT_FINDING_->numbers[2] = MEM_L1_SIZE;
    DPRINT_FINDING_->numbers[3] = core;
    dprint_report_and_wait_(DPRINT_CHECK_BAD_ADDRESS);
}

DPRINT_SMALL_ void judge_far_end_(uint32_t action, uint32_t bytes) {
    dprint_begin_finding_(action, DPRINT_CHECK_NONE, bytes);
    const uint32_t core = state().asked.core & core_mask;
    const uint32_t far = state().asked.far;
    const uint32_t near = state().asked.near;
    const uint32_t kind = kind_of(core, state().asked.noc);
    const bool is_register = near >= registers_start || ((kind & dram) == 0 && far >= registers_start);
    const uint32_t alignment = is_register ? 4 : alignment_for(action == DPRINT_ACTION_READ, kind);
    if ((kind & any_core) == 0 && !is_in_physical_grid(core)) {
        DPRINT_FINDING_->numbers[0] = core;
        dprint_report_and_wait_(DPRINT_CHECK_MISSING_CORE);
    } else if (((far ^ near) & (alignment - 1)) != 0) {
        DPRINT_FINDING_->numbers[0] = near;
        DPRINT_FINDING_->numbers[1] = far;
        DPRINT_FINDING_->numbers[2] = alignment;
        dprint_report_and_wait_(DPRINT_CHECK_MISALIGNED);
    } else if ((kind & worker) != 0 && action != DPRINT_ACTION_READ && !is_register && !is_writable_l1(far, bytes)) {
        report_bad_address(far, firmware_end, core);
    }
}

// Makes a window of the buffer or the gap in which the transfer starts. Of buffers that share memory, the one that
// ends last counts.
DPRINT_INLINE_ void judge_near_end(bool reads, uint32_t bytes, volatile window &chosen) {
    const uint32_t near = state().asked.near;
    const uint32_t valid_start = reads ? firmware_end : 0;
    uint32_t start = valid_start, end = 0, buffer = DPRINT_CHECK_NONE;
    uint32_t next_start = MEM_L1_SIZE, next = DPRINT_CHECK_NONE;
#pragma GCC unroll 1
    for (uint32_t i = state().buffer_count % (dprint_circular_buffers_() + 1); i-- != 0;) {
        const uint32_t id = state().buffers[i] % dprint_circular_buffers_();
        const uint32_t limit = DPRINT_INTERFACE_(id)->fifo_limit;
        const uint32_t base = limit - DPRINT_INTERFACE_(id)->fifo_size;
        if (base > near) {
            next = base <= next_start ? id : next;
            next_start = base <= next_start ? base : next_start;
        } else if (limit >= end) {
            end = limit;
            start = limit > near ? base : limit;
            buffer = limit > near ? id : DPRINT_CHECK_NONE;
        }
    }
    const bool is_valid = lies_within(near, bytes, valid_start, MEM_L1_SIZE - valid_start);
    chosen.start = start;
    chosen.size = !is_valid ? 0 : (buffer != DPRINT_CHECK_NONE ? end : next_start) - start;
    if (buffer == DPRINT_CHECK_NONE && state().missing_buffer != DPRINT_CHECK_NONE && near == state().missing_pointer &&
        near < core_info()->l1_unreserved_start) {
        DPRINT_FINDING_->buffer = state().missing_buffer;
        DPRINT_FINDING_->numbers[0] = near;
        dprint_report_and_wait_(DPRINT_CHECK_MISSING_BUFFER);
    } else if (buffer != DPRINT_CHECK_NONE && bytes > end - near) {
        DPRINT_FINDING_->buffer = buffer;
        DPRINT_FINDING_->numbers[0] = end - start;
        DPRINT_FINDING_->numbers[1] = near - start;
        DPRINT_FINDING_->numbers[2] = next_start >= end && next_start - near < bytes ? next : DPRINT_CHECK_NONE;
        dprint_report_and_wait_(DPRINT_CHECK_OVERRUN);
    } else if (!is_valid && near < registers_start) {
        report_bad_address(near, valid_start, DPRINT_CHECK_NONE);
    }
}

DPRINT_SMALL_ void judge_transfer_(uint32_t window_and_direction, uint32_t bytes) {
    const bool reads = (window_and_direction & 1) != 0;
    const uint32_t action = reads ? DPRINT_ACTION_READ : DPRINT_ACTION_WRITE;
    volatile direction &own = direction_of(reads);
    uint32_t index = window_and_direction >> 1;
    dprint_begin_finding_(action, DPRINT_CHECK_NONE, bytes);
    if (index == window_count) {
        index = (own.chosen + 1) % window_count;
        own.pending[0] = own.pending[0] & ~(0xFFu << 8 * index);
        own.pending[1] = own.pending[1] & ~(0xFFu << 8 * index);
        if (bytes != 0) {
            judge_near_end(reads, bytes, own.windows[index]);
        }
    }
    own.chosen = index;
    if (bytes == 0) {
        dprint_report_and_wait_(DPRINT_CHECK_ZERO_LENGTH);
    } else {
        judge_far_end_(action, bytes);
    }
}

DPRINT_SMALL_ void judge_multicast_(uint32_t corners, uint32_t count) {
    if (count_receivers(corners >> 2 & 0xFFFFFF, corners >> 1 & 1, count, (corners & 1) != 0)) {
        state().good_corners = corners;
        state().good_count = count + 1;
    }
}

DPRINT_INLINE_ void report_unawaited(uint32_t check, const volatile dprint_wire_call &call) {
    DPRINT_FINDING_->earlier.address = call.address;
    DPRINT_FINDING_->earlier.return_address = call.return_address;
    dprint_report_(check);
}

// Reports a transfer that touches these bytes and was not waited for, and forgets it, so that the next gets a note.
DPRINT_SMALL_ void judge_pending(bool reads, uint32_t start, uint32_t size, uint32_t check) {
    volatile direction &own = direction_of(reads);
#pragma GCC unroll 1
    for (uint32_t index = 0; index < window_count; index++) {
        const volatile window &noted = own.windows[index];
        const uint32_t mask = 0xFFu << 8 * index;
        if (((own.pending[0] | own.pending[1]) & mask) != 0 && noted.address < start + size &&
            start < noted.address + noted.bytes) {
            own.pending[0] = own.pending[0] & ~mask;
            own.pending[1] = own.pending[1] & ~mask;
            state().open_size = 0;
            report_unawaited(check, noted.call);
        }
    }
}

DPRINT_INLINE_ void end_transfers() {
    if (dprint_has_pending_(DPRINT_ACTION_READ)) {
        dprint_begin_finding_(DPRINT_ACTION_READ, DPRINT_CHECK_NONE, 0);
        judge_pending(true, 0, MEM_L1_SIZE, DPRINT_CHECK_EARLY_RETURN);
    }
    if (dprint_has_pending_(DPRINT_ACTION_WRITE)) {
        dprint_begin_finding_(DPRINT_ACTION_WRITE, DPRINT_CHECK_NONE, 0);
        judge_pending(false, 0, MEM_L1_SIZE, DPRINT_CHECK_EARLY_RETURN);
    }
    if (state().pending_atomics != 0) {
        dprint_begin_finding_(DPRINT_ACTION_SIGNAL, DPRINT_CHECK_NONE, 0);
        report_unawaited(DPRINT_CHECK_EARLY_RETURN, state().atomic);
    }
    const uint32_t code_shift = DPRINT_CODE_SHIFT_();
#pragma GCC unroll 1
    for (uint32_t used = state().extremes_used & 0xFF, index = 0; used != 0; used >>= 1, index++) {
        volatile dprint_wire_writes &extremes = state().extremes[index];
        if ((used & 1) != 0) {
            extremes.lowest_call.address = extremes.lowest_call.address - code_shift;
            extremes.lowest_call.return_address = extremes.lowest_call.return_address - code_shift;
            extremes.highest_call.address = extremes.highest_call.address - code_shift;
            extremes.highest_call.return_address = extremes.highest_call.return_address - code_shift;
            dprint_send_piece_(DPRINT_PIECE_L1_WRITES + index / extremes_count, &extremes);
        }
    }
}

} // namespace dprint_

// ---- The hooks. ----

DPRINT_INLINE_ bool dprint_has_pending_(uint32_t action) {
    volatile dprint_::direction &own = dprint_::direction_of(action == DPRINT_ACTION_READ);
    return (own.pending[0] | own.pending[1]) != 0;
}

DPRINT_INLINE_ void dprint_judge_pending_(bool produces, uint32_t cb, uint32_t pages) {
    dprint_::judge_pending(produces, dprint_pointer_for_(produces, cb), pages * DPRINT_INTERFACE_(cb)->fifo_page_size,
                           produces ? DPRINT_CHECK_EARLY_PUSH : DPRINT_CHECK_EARLY_POP);
}

DPRINT_INLINE_ uint32_t dprint_noc_register_(uint32_t noc, uint32_t queue, uint32_t address) {
    return *DPRINT_WORD_AT_(address + (queue << NOC_CMD_BUF_OFFSET_BIT) + (noc << NOC_INSTANCE_OFFSET_BIT));
}

// The NoC changes these registers while it takes a command.
DPRINT_INLINE_ uint32_t dprint_read_state_(uint32_t noc, uint32_t queue, uint32_t address) {
    while (dprint_noc_register_(noc, queue, NOC_CMD_CTRL) != NOC_CTRL_STATUS_READY) {
    }
    return dprint_noc_register_(noc, queue, address);
}

DPRINT_INLINE_ uint64_t dprint_last_corner_(uint64_t corners) {
    return corners & ((uint64_t{dprint_::core_mask + 1} << NOC_ADDR_LOCAL_BITS) - 1);
}

DPRINT_INLINE_ void dprint_check_read_(uint32_t noc, uint32_t queue, uint64_t far, uint32_t near, uint32_t bytes) {
    using namespace dprint_;
    const uint32_t core = uint32_t(far >> NOC_ADDR_LOCAL_BITS);
    if (__builtin_expect(!lies_within(near, bytes, state().open_start, state().open_size) ||
                             !far_end_is_usual(true, kind_of(core, noc), uint32_t(far), near, bytes),
                         0)) {
        const uint32_t id = dprint_noc_register_(noc, queue, NOC_PACKET_TAG) / NOC_PACKET_TAG_TRANSACTION_ID(1) % 16;
        check_transfer<true>(near, bytes, uint32_t(far), core, (is_pending | id) << 1 | noc, own_return_address());
    }
}

DPRINT_INLINE_ void dprint_check_write_(uint32_t noc, uint64_t far, uint32_t near, uint32_t bytes) {
    using namespace dprint_;
    check_transfer<false>(near, bytes, uint32_t(far), uint32_t(far >> NOC_ADDR_LOCAL_BITS), is_pending << 1 | noc,
                          own_return_address());
}

DPRINT_INLINE_ void dprint_check_signal_(uint32_t noc, uint64_t far, bool is_awaited) {
    using namespace dprint_;
    check_signal(uint32_t(far), uint32_t(far >> NOC_ADDR_LOCAL_BITS), noc, is_awaited, own_return_address());
}

DPRINT_INLINE_ void dprint_check_multicast_(uint32_t noc, uint64_t far, uint32_t count, bool loops_back) {
    const uint32_t corners = uint32_t(far >> NOC_ADDR_LOCAL_BITS) << 2 | noc << 1 | loops_back;
    if (corners != dprint_::state().good_corners || count + 1 != dprint_::state().good_count) {
        DPRINT_ASK_(dprint_::judge_multicast_, corners, count);
    }
}

// To take the pointer of a buffer that is not there is common, and harmless until a transfer uses it.
DPRINT_INLINE_ void dprint_note_pointer_(bool produces, uint32_t cb) {
    if (__builtin_expect(cb < dprint_circular_buffers_() && DPRINT_CREDIT_(cb)->capacity == 0, 0)) {
        dprint_::state().missing_buffer = cb;
        dprint_::state().missing_pointer = dprint_pointer_for_(produces, cb);
    }
}

// Another core's answer, or the flag that follows a multicast, may be what orders the writes and atomics before it.
DPRINT_INLINE_ void dprint_note_handshake_() {
    volatile dprint_::transfers &own = dprint_::state();
    own.writes.pending[0] = 0;
    own.writes.pending[1] = 0;
    own.pending_atomics = 0;
}

DPRINT_HOOK_FUNCTION_ void dprint_note_status_read_(uint32_t noc, uint32_t counter) {
    volatile dprint_::transfers &own = dprint_::state();
    if (!__builtin_constant_p(counter) && DPRINT_IS_OPTIMISED_) {
        return; // that of a transaction id, which has its own hook
    }
    if (counter == NIU_MST_RD_RESP_RECEIVED) {
        own.reads.pending[noc] = 0;
        own.open_size = 0;
    } else if (counter == NIU_MST_ATOMIC_RESP_RECEIVED) {
        own.pending_atomics = own.pending_atomics & ~(1u << noc);
    } else if (counter == NIU_MST_WR_ACK_RECEIVED || counter == NIU_MST_NONPOSTED_WR_REQ_SENT ||
               counter == NIU_MST_POSTED_WR_REQ_SENT) {
        own.writes.pending[noc] = 0;
    }
}

// A write's id is set after its hook, so the wait for any id counts for all writes.
DPRINT_HOOK_FUNCTION_ void dprint_note_id_wait_(uint32_t noc, uint32_t id) {
    volatile dprint_::transfers &own = dprint_::state();
    constexpr uint32_t each_byte = 0x01010101;
    const uint32_t pending = own.reads.pending[noc];
    const uint32_t has_other_id = ((pending ^ id % 16 * each_byte) & 15 * each_byte) + 15 * each_byte;
    own.reads.pending[noc] = pending & (has_other_id >> 4 & each_byte) * 0xFF;
    own.open_size = 0;
    own.writes.pending[noc] = 0;
}

#endif
