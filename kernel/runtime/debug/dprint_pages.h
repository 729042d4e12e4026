#include <dprint/tt_metal_names.h>

#define DPRINT_PAGES_OF_0_59_
#include <dprint/pages.hpp>
