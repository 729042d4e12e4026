#include <dprint/tt_metal.hpp>

#include <dprint/dump.hpp>
