// Each core plants the hang whose number is the first argument plus its place in the grid, times the second argument.
// A comment names each line that a report must give.
#pragma once

enum Case : uint32_t {
    TOO_FEW_PAGES,
    NO_ROOM,
    SEMAPHORE,
    SEMAPHORE_MIN,
    SEMAPHORE_OBJECT,
    SEMAPHORE_DOWN,
    READ_BARRIER,
    WRITE_BARRIER,
    OBJECT_CYCLE,
    OWN_LOOP,
    HELPER,
    NO_MATH,
    COMPUTE_PAGES,
    COMPUTE_ROOM,
    COMPUTE_CYCLE,
    MAILBOX,
    SLOW,
    OUR_ASSERT,
    METAL_ASSERT,
    ODD_CORE,
    NO_HANG,
    COMPUTE_ASSERT,
};

inline uint32_t own_case() {
    uint32_t place = get_absolute_logical_x() + 8 * get_absolute_logical_y();
    return get_common_arg_val<uint32_t>(0) + place * get_common_arg_val<uint32_t>(1);
}
