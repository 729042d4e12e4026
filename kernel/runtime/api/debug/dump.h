#include <dprint/dump.hpp>
