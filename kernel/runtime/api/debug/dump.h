#include <dprint/tt_metal_names.h>

#include <dprint/dump.hpp>
