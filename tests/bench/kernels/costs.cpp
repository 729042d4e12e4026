#include "costs.c" // NOLINT(bugprone-suspicious-include): the same kernel, through the C++ headers
