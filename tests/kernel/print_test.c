/* DPRINT("format", ...), from source to text. What both languages have is tested in both. */
#include "tests/support/shell.h"

#define expect_in_both(body, text) \
    do { \
        expect_output(run_c("", body), text); \
        expect_output(run_cpp("", body), text); \
    } while (0)

Test(print, every_scalar_type) {
    expect_in_both(CODE({
                       DPRINT("{} {} {} {}\n", (int8_t)-8, (uint8_t)200, (int16_t)-16, (uint16_t)65535);
                       DPRINT("{} {} {} {}\n", (int32_t)INT32_MIN, (uint32_t)UINT32_MAX, (int64_t)INT64_MIN,
                              (uint64_t)UINT64_MAX);
                       DPRINT("{} {} {} {}\n", 3.14f, 6.28, (bool)true, (char)'x');
                       DPRINT("{} {}\n", (void *)0xDEADBEEF, bf16_t(0x3dfb));
                       DEVICE_PRINT("{{{}}} }\n", sizeof(int));
                   }),
                   "-8 200 -16 65535\n-2147483648 4294967295 -9223372036854775808 18446744073709551615\n3.14 6.28 true "
                   "x\n0xdeadbeef 0.122558594\n{4} }\n");
}

Test(print, specs_as_tt_metal_has_them) {
    expect_in_both(CODE({
                       DPRINT("[{: >-10}] {:#B} [{: <-10}] {:#X} [{: ^-10}]\n", (int8_t)-8, (uint8_t)8, (int16_t)-16,
                              (uint16_t)16, -32);
                       DPRINT("{:#08X} {:3.3g} {:.5f} {:x} {:#010x}\n", (uint64_t)64, 3.14f, 6.28, -1, 48879u);
                       DPRINT("[{:*^9}] {:+} [{: }] {:e} [{:8.2f}]\n", 7, 5, 5, 1234.5, 3.14159f);
                   }),
                   "[        -8] 0B1000 [-16       ] 0X10 [   -32    ]\n0X000040 3.14 6.28000 -1 "
                   "0x0000beef\n[****7****] +5 [ 5] 1.234500e+03 [    3.14]\n");
}

Test(print, indices_repeat_and_reorder) {
    expect_in_both(CODE({ DPRINT("{1} {0:x} {0} {0:o} {0:b}\n", 15, 2); }), "2 f 15 17 1111\n");
}

Test(print, thirty_two_arguments) {
    expect_in_both(CODE({
                       DPRINT("{}{}{}{}{}{}{}{}{}{} {}{}{}{}{}{}{}{}{}{} {}{}{}{}{}{}{}{}{}{} {} {}\n", 0, 1, 2, 3, 4,
                              5, 6, 7, 8, 9, 0ll, 1ll, 2ll, 3ll, 4ll, 5ll, 6ll, 7ll, 8ll, 9ll, 0., 1., 2., 3., 4., 5.,
                              6., 7., 8., 9., "s", 32);
                   }),
                   "0123456789 0123456789 0123456789 s 32\n");
}

Test(print, strings_of_any_length_and_alignment_pass_the_smallest_block) {
    struct result result = run_c("--buffer-size 96", CODE({
                                     static char text[3001];
                                     memset(text, 'a', 3000);
                                     for (int start = 0; start < 4; start++) {
                                         DPRINT("{}|{:>4}|{}\n", text + start, text + 2998, (const char *)"");
                                     }
                                 }));
    cr_expect_eq(count_of(result.out, "a|  aa|\n"), 4);
    cr_expect_eq(strlen(result.out), 4 * 3007 - 6);
}

Test(print, arguments_are_evaluated_once_and_an_unbraced_if_works) {
    expect_in_both(CODE({
                       int calls = 0;
                       if (calls == 0)
                           DPRINT("{0} {0}\n", ++calls);
                       else
                           DPRINT("wrong\n");
                       DPRINT("{}\n", calls);
                   }),
                   "1 1\n1\n");
}

Test(print, templates_inline_functions_and_lambdas) {
    put_kernel("k.cpp",
               CODE(
                   template <class T> void show(T value) {
                       DPRINT("{} {}\n", dp_type_name_t<T>(), value);
                   } inline void named() { DPRINT("{}\n", CTSTR("inline")); }),
               CODE({
                   show(1.5f);
                   show<short>(-2);
                   named();
                   [](auto value) { DPRINT("{}\n", value); }(true);
               }));
    expect_output(run_file("k.cpp", ""), "float 1.5\nshort int -2\ninline\ntrue\n");
}

Test(print, enums_and_flags_by_name) {
    put_kernel("k.cpp",
               CODE(
                   namespace deep {
                       enum class Step : uint8_t { Read, Write };
                   } enum class Perm
                   : uint32_t{X = 4, W = 2, R = 1};
                   constexpr Perm operator|(Perm a, Perm b) { return Perm(uint32_t(a) | uint32_t(b)); }),
               CODE({
                   enum Local { Below = -1 };
                   DPRINT("{0} {0:#} {1} [{0:>7}] {2}\n", deep::Step::Write, deep::Step(9), Below);
                   DPRINT("{} / {:#} / {}\n", Perm::R | Perm::X, Perm::R | Perm::W, Perm(24));
               }));
    expect_output(run_file("k.cpp", ""),
                  "Write deep::Step::Write (deep::Step)9 [  Write] Below\nX | R / Perm::W | Perm::R / (Perm)24\n");
}

Test(print, block_floats_constant_strings_and_typed_arrays) {
    expect_output(run_cpp("", CODE({
                              uint32_t words[] = {0x00020001, 0x00040003};
                              ct_string chosen = words[0] != 0 ? CTSTR("yes") : CTSTR("no");
                              DPRINT("{} {} [{:>5}] {}\n", bf4_t(128, 1), bf8_t(130, 3), chosen,
                                     dp_typed_array_t<2>(DPRINT_UInt16, words));
                          })),
                  "0.5 0.375 [  yes] 1 2 3 4 \n");
}

Test(print, a_call_stack_has_functions_and_lines) {
    put_kernel("k.cpp",
               CODE(__attribute__((noinline)) void inner() { DPRINT("{}\n", dp_top_callstack_t::current(0)); }),
               "inner();\nDPRINT(\"end\\n\");");
    struct result result = run_file("k.cpp", "");
    expect_has(result.out, "├──┬ inner\n");
    expect_has(result.out, "k.cpp:3\n│  └──┬ kernel_main\n");
    expect_has(result.out, "k.cpp:10\n│\nend\n");
}

Test(print, each_form_prints_on_its_own_risc) {
    const char *body = CODE({
        DPRINT_DATA0("data0 {}\n", DPRINT_RISC);
        DPRINT_DATA1("data1 {}\n", DPRINT_RISC);
        DPRINT_UNPACK("unpack {}\n", DPRINT_RISC);
        DPRINT_MATH("math {}\n", DPRINT_RISC);
        DPRINT_PACK("pack {}\n", DPRINT_RISC);
    });
    const char *expected = "data0 0\ndata1 1\nmath 3\npack 4\nunpack 2\n";
    put_kernel("k.c", "", body);
    put_kernel("k.cpp", "", body);
    expect_output(run_file("k.c | sort", "--riscs all"), expected);
    expect_output(run_file("k.cpp | sort", "--riscs all"), expected);
}

Test(print, pieces_make_one_line_and_the_last_needs_no_end) {
    expect_in_both(CODE({
                       DPRINT("a");
                       DPRINT("{}\nc", "b");
                   }),
                   "ab\nc\n");
}

Test(print, the_runtime_has_coordinates_arguments_and_statics) {
    put_kernel("k.cpp",
               CODE(struct Counted {
                   int value;
                   Counted() : value(int(get_arg_val<uint32_t>(0))) {}
                   ~Counted() {
                       value = 0;
                   }
               };
                    Counted global;),
               CODE({
                   static Counted local;
                   DPRINT("{} {} {} {} {}\n", get_absolute_logical_x(), get_absolute_logical_y(), global.value,
                          local.value, get_arg_val<int>(1));
               }));
    expect_output(run_file("k.cpp", "--on 3,2 --args 0x10,-5"), "3 2 16 16 -5\n");
}

Test(print, a_failed_assertion_prints_its_values_and_halts) {
    const char *body = CODE({
        DPRINT_ASSERT(true, "unseen");
        DPRINT_ASSERT(get_absolute_logical_x() == 9, "x is {}", get_absolute_logical_x());
        DPRINT("not reached\n");
    });
    expect_result(run_c("", body), 1, "ASSERT FAILED at k.c:10: x is 0\n", "BR: halted by");
    expect_result(run_cpp("--when-full drop", body), 1, "ASSERT FAILED at k.cpp:10: x is 0\n", "BR: halted by");
}

Test(print, once_and_every_count_from_each_launch) {
    const char *body = CODE({
        for (int launch = 0; launch < 2; launch++) {
            int evaluated = 0;
            for (int i = 0; i < 8; i++) {
                DPRINT_ONCE("once {}:", i);
                DPRINT_EVERY(3, " {}/{}", i, ++evaluated);
            }
            DPRINT_EVERY(1, "\n");
            dprint_kernel_end();
            dprint_kernel_begin();
        }
    });
    expect_output(run_c("", body), "once 0: 0/1 3/2 6/3\nonce 0: 0/1 3/2 6/3\n");
    expect_output(run_cpp("", body), "once 0: 0/1 3/2 6/3\nonce 0: 0/1 3/2 6/3\n");
}
