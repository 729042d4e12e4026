#include <dprint/tt_metal.hpp>
