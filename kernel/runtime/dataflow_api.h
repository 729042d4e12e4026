/* The part of tt-metal's dataflow API that needs no NoC. */
#ifndef DPRINT_DATAFLOW_API_H
#define DPRINT_DATAFLOW_API_H

#include <dprint/runtime.h>

#define tt_l1_ptr
#define tt_reg_ptr
#define FORCE_INLINE inline __attribute__((always_inline))

/* As in tt-metal, it is off unless it is asked for. */
#if defined(ASSERT)
#elif defined(DPRINT_ASSERTS_)
#define ASSERT(condition, ...) ((condition) ? (void)0 : dprint_fail_assertion_(__LINE__))
#else
#define ASSERT(condition, ...) ((void)sizeof(!(condition)))
#endif

#ifdef __cplusplus
namespace tt {

#define DPRINT_TEN_INDICES_(tens) \
    c_##tens##0, c_##tens##1, c_##tens##2, c_##tens##3, c_##tens##4, c_##tens##5, c_##tens##6, c_##tens##7, \
        c_##tens##8, c_##tens##9
enum CBIndex : uint8_t {
    DPRINT_TEN_INDICES_(),
    DPRINT_TEN_INDICES_(1),
    DPRINT_TEN_INDICES_(2),
    DPRINT_TEN_INDICES_(3),
    DPRINT_TEN_INDICES_(4),
    DPRINT_TEN_INDICES_(5),
    c_60,
    c_61,
    c_62,
    c_63,
};

} // namespace tt

#define DPRINT_TT_FORMAT_(name, number, bits, encoding, exponent_bits) name = (number),
enum class DataFormat : uint8_t { DPRINT_DATA_FORMATS(DPRINT_TT_FORMAT_) Invalid = DPRINT_NO_FORMAT };

constexpr uint8_t noc_index = DPRINT_NOC_INDEX_;
constexpr uint32_t cb_addr_shift = DPRINT_ADDRESS_SHIFT_;
#endif

#endif
