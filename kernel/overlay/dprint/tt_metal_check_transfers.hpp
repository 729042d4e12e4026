// Judges a data-movement RISC's transfers, and whether it waits for them.
#ifndef DPRINT_TT_METAL_CHECK_TRANSFERS_HPP
#define DPRINT_TT_METAL_CHECK_TRANSFERS_HPP

#include <dprint/tt_metal_check_notes.hpp>

namespace dprint_ {

constexpr uint32_t registers_start = MEM_LOCAL_BASE + 0x10000;

DPRINT_INLINE_ volatile notes &notes_of(bool reads) {
    return reads ? state().reads : state().writes;
}

DPRINT_INLINE_ void forget_writes() {
    state().writes.pending = 0;
    state().popped_write.address = 0;
}

// `ranges_end` follows those of the buffers.
DPRINT_INLINE_ void begin_transfers(volatile range *ranges_end) {
    volatile transfers &own = state();
    ranges_end->start = 0;
    ranges_end->end = MEM_L1_SIZE;
    own.open.end = 0;
    own.reads.pending = 0;
    forget_writes();
    own.reads.tag = is_pending;
    own.writes.tag = is_pending;
    own.atomic.address = 0;
    own.missing_buffer = DPRINT_CHECK_NONE;
    own.good_count = 0;
#pragma GCC unroll 4
    for (volatile dprint_wire_writes &extremes : own.extremes) {
        extremes.lowest = UINT32_MAX;
        extremes.highest = 0;
    }
}

DPRINT_INLINE_ bool lies_within(uint32_t address, uint32_t bytes, uint32_t start, uint32_t end) {
    return address >= start && address < end && bytes <= end - address;
}

DPRINT_INLINE_ void report_bad_address(uint32_t address, uint32_t valid_start, uint32_t core) {
    DPRINT_FINDING_->numbers[0] = address;
    DPRINT_FINDING_->numbers[1] = valid_start;
    DPRINT_FINDING_->numbers[2] = MEM_L1_SIZE;
    DPRINT_FINDING_->numbers[3] = core;
    dprint_report_and_wait_(DPRINT_CHECK_BAD_ADDRESS);
}

DPRINT_DECLARE_JUDGE_(judge_far_end_) // as judge_transfer_()

DPRINT_SMALL_ void judge_far_end_(uint32_t action, uint32_t bytes) {
    const uint32_t core = state().asked.core & core_mask;
    const uint32_t far = state().asked.far;
    const uint32_t near = state().asked.near;
    const uint32_t kind = kind_of(core);
    const bool reads = action == DPRINT_ACTION_READ;
    const bool is_register = near >= registers_start || (kind != dram && far >= registers_start);
    const uint32_t alignment = is_register ? 4 : reads && kind == dram ? dram + 1 : write_alignment;
    dprint_begin_finding_(action, DPRINT_CHECK_NONE, bytes);
    if (!core_exists(core)) {
        DPRINT_FINDING_->numbers[0] = core;
        dprint_report_and_wait_(DPRINT_CHECK_MISSING_CORE);
    } else if (((far ^ near) & (alignment - 1)) != 0) {
        DPRINT_FINDING_->numbers[0] = near;
        DPRINT_FINDING_->numbers[1] = far;
        DPRINT_FINDING_->numbers[2] = alignment;
        dprint_report_and_wait_(DPRINT_CHECK_MISALIGNED);
    } else if (kind == worker && !reads && !is_register && !lies_within(far, bytes, firmware_end, MEM_L1_SIZE)) {
        report_bad_address(far, firmware_end, core);
    }
}

// Of buffers that share memory, the one that ends last counts.
DPRINT_INLINE_ void judge_near_end(bool reads, uint32_t bytes) {
    const uint32_t near = state().asked.near;
    const uint32_t valid_start = reads ? firmware_end : 0;
    uint32_t buffer = DPRINT_CHECK_NONE, start = 0, end = near;
    uint32_t next = DPRINT_CHECK_NONE, next_start = near + bytes;
#pragma GCC unroll 1
    for (uint32_t id = 0; id < dprint_circular_buffers_(); id++) {
        const uint32_t limit = DPRINT_CREDIT_(id)->capacity != 0 ? DPRINT_INTERFACE_(id)->fifo_limit : 0;
        const uint32_t base = limit - DPRINT_INTERFACE_(id)->fifo_size;
        if (limit > end && base <= near) {
            buffer = id;
            start = base;
            end = limit;
        } else if (limit != 0 && base > near && base < next_start) {
            next = id;
            next_start = base;
        }
    }
    if (buffer != DPRINT_CHECK_NONE && bytes > end - near) {
        DPRINT_FINDING_->buffer = buffer;
        DPRINT_FINDING_->numbers[0] = end - start;
        DPRINT_FINDING_->numbers[1] = near - start;
        DPRINT_FINDING_->numbers[2] = next_start >= end ? next : DPRINT_CHECK_NONE;
        dprint_report_and_wait_(DPRINT_CHECK_OVERRUN);
    } else if (lies_within(near, bytes, valid_start, MEM_L1_SIZE) || near >= registers_start) {
        return;
    } else if (state().missing_buffer != DPRINT_CHECK_NONE && near == state().missing_pointer) {
        DPRINT_FINDING_->buffer = state().missing_buffer;
        DPRINT_FINDING_->numbers[0] = near;
        dprint_report_and_wait_(DPRINT_CHECK_MISSING_BUFFER);
    } else {
        report_bad_address(near, valid_start, DPRINT_CHECK_NONE);
    }
}

DPRINT_SMALL_ void judge_transfer_(uint32_t action, uint32_t bytes) {
    dprint_begin_finding_(action, DPRINT_CHECK_NONE, bytes);
    if (bytes == 0) {
        dprint_report_and_wait_(DPRINT_CHECK_ZERO_LENGTH);
        return;
    }
    judge_near_end(action == DPRINT_ACTION_READ, bytes);
    judge_far_end_(action, bytes);
}

// It takes the corners, above a bit for the NoC and one for loop-back; and the count.
DPRINT_DECLARE_JUDGE_(judge_multicast_)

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
    volatile notes &own = notes_of(reads);
#pragma GCC unroll 1
    for (uint32_t index = 0; index < note_count; index++) {
        const uint32_t mask = 0xFFu << 8 * index;
        if ((own.pending & mask) != 0 && own.touched[index].start < start + size && start < own.touched[index].end) {
            own.pending = own.pending & ~mask;
            state().open.end = 0;
            if (check == DPRINT_CHECK_EARLY_POP) { // one is excused, but only a barrier ends the write
                state().popped_write.address = own.calls[index].address;
                state().popped_write.return_address = own.calls[index].return_address;
            }
            report_unawaited(check, own.calls[index]);
        }
    }
}

DPRINT_INLINE_ bool has_left_transfers() {
    return (state().reads.pending | state().writes.pending | state().popped_write.address | state().atomic.address) !=
           0;
}

DPRINT_INLINE_ void judge_left_transfers() {
    dprint_begin_finding_(DPRINT_ACTION_READ, DPRINT_CHECK_NONE, 0);
    judge_pending(true, 0, MEM_L1_SIZE, DPRINT_CHECK_EARLY_RETURN);
    DPRINT_FINDING_->action = DPRINT_ACTION_WRITE;
    if (state().writes.pending == 0 && state().popped_write.address != 0) {
        report_unawaited(DPRINT_CHECK_EARLY_RETURN, state().popped_write);
    }
    judge_pending(false, 0, MEM_L1_SIZE, DPRINT_CHECK_EARLY_RETURN);
    if (state().atomic.address != 0) {
        DPRINT_FINDING_->action = DPRINT_ACTION_SIGNAL;
        report_unawaited(DPRINT_CHECK_EARLY_RETURN, state().atomic);
    }
}

DPRINT_DECLARE_JUDGE_(send_extremes_) // it takes their index

DPRINT_SMALL_ void send_extremes_(uint32_t index, uint32_t) {
    const uint32_t code_shift = DPRINT_CODE_SHIFT_();
    volatile dprint_wire_writes &extremes = state().extremes[index];
    extremes.highest = extremes.highest - 1; // it was the end
    extremes.lowest_call.address = extremes.lowest_call.address - code_shift;
    extremes.lowest_call.return_address = extremes.lowest_call.return_address - code_shift;
    extremes.highest_call.address = extremes.highest_call.address - code_shift;
    extremes.highest_call.return_address = extremes.highest_call.return_address - code_shift;
    dprint_send_piece_(DPRINT_PIECE_L1_WRITES + index / extremes_count, &extremes);
}

DPRINT_INLINE_ void send_all_extremes() {
#pragma GCC unroll 4
    for (uint32_t index = 0; index < 2 * extremes_count; index++) {
        if (state().extremes[index].highest != 0) {
            DPRINT_ASK_(send_extremes_, index, 0);
        }
    }
}

} // namespace dprint_

// ---- The hooks. ----

DPRINT_INLINE_ bool dprint_has_pending_(uint32_t action) {
    return dprint_::notes_of(action == DPRINT_ACTION_READ).pending != 0;
}

DPRINT_INLINE_ void dprint_judge_pending_(bool produces, uint32_t cb, uint32_t pages) {
    dprint_::judge_pending(produces, dprint_pointer_for_(produces, cb), pages * DPRINT_INTERFACE_(cb)->fifo_page_size,
                           produces ? DPRINT_CHECK_EARLY_PUSH : DPRINT_CHECK_EARLY_POP);
}

DPRINT_INLINE_ uint32_t dprint_read_state_(uint32_t noc, uint32_t queue, uint32_t address) {
    return *DPRINT_WORD_AT_(address + (queue << NOC_CMD_BUF_OFFSET_BIT) + (noc << NOC_INSTANCE_OFFSET_BIT));
}

// The NoC may translate a core's coordinates while it takes a command.
DPRINT_INLINE_ uint32_t dprint_core_in_state_(uint32_t noc, uint32_t queue, uint32_t address) {
    while (dprint_read_state_(noc, queue, NOC_CMD_CTRL) != NOC_CTRL_STATUS_READY) {
    }
    return dprint_read_state_(noc, queue, address) >> (NOC_ADDR_LOCAL_BITS - NOC_ADDR_COORD_SHIFT);
}

DPRINT_INLINE_ uint32_t dprint_core_of_(uint64_t far) {
    return uint32_t(far >> NOC_ADDR_LOCAL_BITS);
}

DPRINT_INLINE_ void dprint_check_read_(uint64_t far, uint32_t near, uint32_t bytes) {
    if (!dprint_::continues_reads(near, bytes, uint32_t(far), dprint_core_of_(far))) {
        dprint_::check_transfer<true>(near, bytes, uint32_t(far), dprint_core_of_(far));
    }
}

DPRINT_INLINE_ void dprint_check_set_up_read_(uint32_t noc, uint32_t queue, uint32_t far, uint32_t near,
                                              uint32_t bytes) {
    if (!dprint_::continues_reads(near, bytes, far)) {
        dprint_::check_transfer<true>(near, bytes, far, dprint_core_in_state_(noc, queue, NOC_TARG_ADDR_COORDINATE));
    }
}

DPRINT_INLINE_ void dprint_check_write_(uint32_t core, uint32_t far, uint32_t near, uint32_t bytes) {
    dprint_::check_transfer<false>(near, bytes, far, core);
}

DPRINT_INLINE_ void dprint_check_atomic_(uint32_t core, uint32_t far, bool is_posted) {
    volatile dprint_::transfers &own = dprint_::state();
    const bool is_writable = dprint_::lies_within(far, 4, dprint_::firmware_end, MEM_L1_SIZE);
    if (__builtin_expect(dprint_::kind_of(core) != dprint_::worker || !is_writable, 0)) {
        own.asked.core = core;
        own.asked.far = far;
        own.asked.near = far;
        DPRINT_ASK_(dprint_::judge_far_end_, DPRINT_ACTION_SIGNAL, 4);
    }
    if (!is_posted) {
        __asm__ __inline__ volatile("jal tp, 1f\n1: sw tp, %0\nsw ra, %1"
                                    : "=m"(own.atomic.address), "=m"(own.atomic.return_address)
                                    :
                                    : "tp");
    }
}

DPRINT_INLINE_ void dprint_check_multicast_(uint32_t noc, uint64_t far, uint32_t count, bool loops_back) {
    const uint32_t corners = dprint_core_of_(far) << 2 | noc << 1 | loops_back;
    if (__builtin_expect(corners != dprint_::state().good_corners || count + 1 != dprint_::state().good_count, 0)) {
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
    dprint_::forget_writes();
    dprint_::state().atomic.address = 0;
}

DPRINT_HOOK_FUNCTION_ void dprint_note_status_read_(uint32_t counter) {
    volatile dprint_::transfers &own = dprint_::state();
#ifdef __OPTIMIZE__
    if (!__builtin_constant_p(counter)) {
        return; // that of a transaction id, which has its own hook
    }
#endif
    if (counter == NIU_MST_RD_RESP_RECEIVED) {
        own.reads.pending = 0;
        own.open.end = 0;
    } else if (counter == NIU_MST_ATOMIC_RESP_RECEIVED) {
        own.atomic.address = 0;
    } else if (counter == NIU_MST_WR_ACK_RECEIVED || counter == NIU_MST_NONPOSTED_WR_REQ_SENT ||
               counter == NIU_MST_POSTED_WR_REQ_SENT) {
        dprint_::forget_writes();
    }
}

// Reads have the odd queues, in both of the NoC's modes.
DPRINT_HOOK_FUNCTION_ void dprint_note_id_(uint32_t queue, uint32_t id) {
    if (queue % 2 != 0) {
        dprint_::state().reads.tag = dprint_::is_pending | id % 16;
    }
}

// A write's id is set after its hook, so the wait for any id counts for all writes.
DPRINT_HOOK_FUNCTION_ void dprint_note_id_wait_(uint32_t id) {
    volatile dprint_::transfers &own = dprint_::state();
    constexpr uint32_t each_byte = 0x01010101;
    const uint32_t pending = own.reads.pending;
    const uint32_t has_other_id = ((pending ^ id % 16 * each_byte) & 15 * each_byte) + 15 * each_byte;
    own.reads.pending = pending & (has_other_id >> 4 & each_byte) * 0xFF;
    own.open.end = 0;
    dprint_::forget_writes();
}

#endif
