#include <dprint/tt_metal_names.h>
