#include <dprint/pages.hpp>
