/* The frame of a tt-metal compute kernel. There is no Tensix co-processor here, so there are no compute calls. */
#ifndef DPRINT_COMPUTE_COMMON_H
#define DPRINT_COMPUTE_COMMON_H

#include <dataflow_api.h>

#ifdef __cplusplus
#define NAMESPACE dprint_compute_
#define MAIN kernel_main()
namespace NAMESPACE {
extern "C" void kernel_main();
}
#endif

#ifdef UCK_CHLKC_UNPACK
#define UNPACK(...) __VA_ARGS__
#else
#define UNPACK(...)
#endif

#ifdef UCK_CHLKC_MATH
#define MATH(...) __VA_ARGS__
#else
#define MATH(...)
#endif

#ifdef UCK_CHLKC_PACK
#define PACK(...) __VA_ARGS__
#else
#define PACK(...)
#endif

#endif
