/* Preprocessor loops over the arguments of a print in C. */
#ifndef DPRINT_KERNEL_EACH_H
#define DPRINT_KERNEL_EACH_H

/* clang-format off */
/* How many arguments follow the format; TOO_MANY from 33 to 40. */
#define DPRINT_COUNT_(...) DPRINT_PICK_(__VA_ARGS__, \
    TOO_MANY, TOO_MANY, TOO_MANY, TOO_MANY, TOO_MANY, TOO_MANY, TOO_MANY, TOO_MANY, \
    32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, \
    2, 1, 0, ~)
#define DPRINT_PICK_(format, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, _19, \
    _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, _33, _34, _35, _36, _37, _38, _39, _40, count, \
    ...) count

/* Expands F(n, n - 1, argument) for each of n arguments, counting down. Missing arguments are empty. */
#define DPRINT_EACH_0_(F, ...)
#define DPRINT_EACH_1_(F, a, ...) F(1, 0, a) DPRINT_EACH_0_(F, __VA_ARGS__, )
#define DPRINT_EACH_2_(F, a, ...) F(2, 1, a) DPRINT_EACH_1_(F, __VA_ARGS__, )
#define DPRINT_EACH_3_(F, a, ...) F(3, 2, a) DPRINT_EACH_2_(F, __VA_ARGS__, )
#define DPRINT_EACH_4_(F, a, ...) F(4, 3, a) DPRINT_EACH_3_(F, __VA_ARGS__, )
#define DPRINT_EACH_5_(F, a, ...) F(5, 4, a) DPRINT_EACH_4_(F, __VA_ARGS__, )
#define DPRINT_EACH_6_(F, a, ...) F(6, 5, a) DPRINT_EACH_5_(F, __VA_ARGS__, )
#define DPRINT_EACH_7_(F, a, ...) F(7, 6, a) DPRINT_EACH_6_(F, __VA_ARGS__, )
#define DPRINT_EACH_8_(F, a, ...) F(8, 7, a) DPRINT_EACH_7_(F, __VA_ARGS__, )
#define DPRINT_EACH_9_(F, a, ...) F(9, 8, a) DPRINT_EACH_8_(F, __VA_ARGS__, )
#define DPRINT_EACH_10_(F, a, ...) F(10, 9, a) DPRINT_EACH_9_(F, __VA_ARGS__, )
#define DPRINT_EACH_11_(F, a, ...) F(11, 10, a) DPRINT_EACH_10_(F, __VA_ARGS__, )
#define DPRINT_EACH_12_(F, a, ...) F(12, 11, a) DPRINT_EACH_11_(F, __VA_ARGS__, )
#define DPRINT_EACH_13_(F, a, ...) F(13, 12, a) DPRINT_EACH_12_(F, __VA_ARGS__, )
#define DPRINT_EACH_14_(F, a, ...) F(14, 13, a) DPRINT_EACH_13_(F, __VA_ARGS__, )
#define DPRINT_EACH_15_(F, a, ...) F(15, 14, a) DPRINT_EACH_14_(F, __VA_ARGS__, )
#define DPRINT_EACH_16_(F, a, ...) F(16, 15, a) DPRINT_EACH_15_(F, __VA_ARGS__, )
#define DPRINT_EACH_17_(F, a, ...) F(17, 16, a) DPRINT_EACH_16_(F, __VA_ARGS__, )
#define DPRINT_EACH_18_(F, a, ...) F(18, 17, a) DPRINT_EACH_17_(F, __VA_ARGS__, )
#define DPRINT_EACH_19_(F, a, ...) F(19, 18, a) DPRINT_EACH_18_(F, __VA_ARGS__, )
#define DPRINT_EACH_20_(F, a, ...) F(20, 19, a) DPRINT_EACH_19_(F, __VA_ARGS__, )
#define DPRINT_EACH_21_(F, a, ...) F(21, 20, a) DPRINT_EACH_20_(F, __VA_ARGS__, )
#define DPRINT_EACH_22_(F, a, ...) F(22, 21, a) DPRINT_EACH_21_(F, __VA_ARGS__, )
#define DPRINT_EACH_23_(F, a, ...) F(23, 22, a) DPRINT_EACH_22_(F, __VA_ARGS__, )
#define DPRINT_EACH_24_(F, a, ...) F(24, 23, a) DPRINT_EACH_23_(F, __VA_ARGS__, )
#define DPRINT_EACH_25_(F, a, ...) F(25, 24, a) DPRINT_EACH_24_(F, __VA_ARGS__, )
#define DPRINT_EACH_26_(F, a, ...) F(26, 25, a) DPRINT_EACH_25_(F, __VA_ARGS__, )
#define DPRINT_EACH_27_(F, a, ...) F(27, 26, a) DPRINT_EACH_26_(F, __VA_ARGS__, )
#define DPRINT_EACH_28_(F, a, ...) F(28, 27, a) DPRINT_EACH_27_(F, __VA_ARGS__, )
#define DPRINT_EACH_29_(F, a, ...) F(29, 28, a) DPRINT_EACH_28_(F, __VA_ARGS__, )
#define DPRINT_EACH_30_(F, a, ...) F(30, 29, a) DPRINT_EACH_29_(F, __VA_ARGS__, )
#define DPRINT_EACH_31_(F, a, ...) F(31, 30, a) DPRINT_EACH_30_(F, __VA_ARGS__, )
#define DPRINT_EACH_32_(F, a, ...) F(32, 31, a) DPRINT_EACH_31_(F, __VA_ARGS__, )
#define DPRINT_EACH_TOO_MANY_(F, ...) _Pragma("GCC error \"a print in C has more than 32 arguments\"")
/* clang-format on */

#endif
