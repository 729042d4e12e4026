// The cases of plant.py, which reads their names here. A run-time argument chooses one, so all share one build.
#pragma once

enum Case : uint32_t {
    healthy,
    read_ahead,
    read_with_state,
    polled,
    own_scratch,
    multicasts,
    unreserved_push,
    unwaited_pop,
    split_block,
    missing_buffer,
    early_push,
    early_push_in_helper,
    wrong_id,
    early_pop,
    early_return,
    popped_and_returned,
    overrun,
    multicast_count,
    stray_write,
    packer_unreserved,
    unpacker_unwaited,
    misaligned,
    zero_length,
    missing_core,
    into_firmware,
    missing_pointer,
    signal_beyond_l1,
};

constexpr uint32_t page_bytes = 2048;
constexpr uint32_t pages = 4; // for each core
#define CHOSEN(name) (get_common_arg_val<uint32_t>(0) == name)
