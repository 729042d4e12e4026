/* What comes with tt-metal's print header, for a kernel that includes it by one of tt-metal's paths. */
#ifndef DPRINT_TT_METAL_NAMES_H
#define DPRINT_TT_METAL_NAMES_H

#include <dprint/kernel.h>

typedef unsigned int uint;

#define ATTR_PACK __attribute__((packed))
#define DEVICE_PRINT_IS_KERNEL 1

#ifdef __cplusplus
#include <dprint/tile_info.hpp>
#endif

#endif
