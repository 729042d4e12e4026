#include <dprint/tt_metal.hpp>

#include <dprint/pages.hpp>
