#include <compute_kernel_api/common.h>
