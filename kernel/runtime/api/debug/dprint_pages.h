#include <dprint/tt_metal_names.h>

#include <dprint/pages.hpp>
