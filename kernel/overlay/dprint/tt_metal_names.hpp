// The names that tt-metal's print headers define besides the prints. Other headers and kernels use them.
#ifndef DPRINT_TT_METAL_NAMES_HPP
#define DPRINT_TT_METAL_NAMES_HPP

#ifdef KERNEL_BUILD
#include <dprint/tile_info.hpp>
#endif

#if DPRINT_METAL_TREE_ != 59
#include <utility>

#include "hostdev/device_print_common.h"
#include "internal/risc_attribs.h"

#ifdef PROCESSOR_INDEX
#define PROCESSOR_INDEX_DEFINED 1
#else
#define PROCESSOR_INDEX_DEFINED 0
#define PROCESSOR_INDEX internal_::get_hw_thread_idx()
#endif

#ifdef KERNEL_BUILD
#define DEVICE_PRINT_IS_KERNEL 1
#else
#define DEVICE_PRINT_IS_KERNEL 0
#endif
#endif

#endif
