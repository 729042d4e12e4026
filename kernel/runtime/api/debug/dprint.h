#include <dprint/kernel.h>
