/* A kernel that works with tt-metal's prints, of 0.59 or of 2026, builds and does the same with ours. */
#include "tests/support/shell.h"

#define OLD_HEADER "#include \"debug/dprint.h\"\n"
#define NEW_HEADER "#include \"api/debug/dprint.h\"\n"

static struct result run_with(const char *flags, const char *before, const char *body) {
    put_file("k.cpp", text_of("#include \"dataflow_api.h\"\n%s\nvoid kernel_main() {\n%s\n}\n", before, body));
    return run_file("k.cpp", flags);
}

/* clang-format off */
Test(meaning, control_flow_and_func_pass_through_a_wrapper) {
    expect_output(run_with("--riscs TR0", OLD_HEADER, CODE(
        for (int i = 0; i < 9; i++) {
            DPRINT_UNPACK({ if (i == 1) continue; if (i == 3) break; });
            if (i == 0) DPRINT_UNPACK("zero\t\x41\101\u00e9{{}} " R"x(a)\n)x" "\n"); else DPRINT_UNPACK(DPRINT << i << ENDL());
        }
        DPRINT_UNPACK(DPRINT << __func__ << ENDL(); return);
        DPRINT << "not reached" << ENDL();
    )), "zero\tAA\xc3\xa9{} a)\\n\n2\nkernel_main\n");
}

Test(meaning, a_wrapper_of_0_59_is_its_bare_statement) {
    expect_output(run_with("--riscs TR0,TR1", OLD_HEADER
        "#include \"debug/dprint_pages.h\"\n"
        "int bf16_t = 1; void print_cb_details(uint32_t) { DPRINT << \"own\" << ENDL(); }", CODE(
        DPRINT_UNPACK(int seen = 41);
        DPRINT_UNPACK(DPRINT << seen + bf16_t << ENDL();)
        DPRINT_UNPACK(print_cb_details(0);)
    )), "42\nown\n");
}

Test(meaning, a_print_of_2026_is_a_block_and_leaves_the_old_names_free) {
    expect_output(run_with("", NEW_HEADER "namespace { int WAIT(int n) { return n; } } enum { F32 = 7, HEX };", CODE(
        static constexpr char format[] = "{} {}\n";
        static constexpr char plain[] = "plain\n";
        DPRINT(format, WAIT(1), int(F32))
        if (HEX == 8) DPRINT("then\n") else DPRINT("else\n")
        DPRINT_DATA0(plain)
        DPRINT_MATH("{}", only_the_math_risc_has_this)
    )), "1 7\nthen\nplain\n");
}

Test(meaning, a_format_is_never_dropped_in_silence) {
    allow_message("'seen' was not declared");
    expect_failure(run_with("--riscs TR0", OLD_HEADER, CODE(
        DPRINT_UNPACK(int seen = 1);
        DPRINT_UNPACK(DPRINT << seen);
        DPRINT_UNPACK("no dialect takes both\n");
    )), 2, "does not compile");
}

Test(meaning, the_errors_shown_are_those_of_the_closest_dialect) {
    struct result result = run_with("", NEW_HEADER, "DPRINT(\"a\") DPRINT(\"b\") DPRINT(\"c\") DPRINT(\"d\") typo = 1;");
    expect_failure(result, 2, "typo");
    expect_has(result.err, "k.cpp does not compile for BR");
    expect_lacks(result.err, "expected");
}

Test(meaning, operands_are_taken_by_value_and_in_order) {
    expect_output(run_with("--cb 0:UInt32:1", OLD_HEADER CODE(
        struct __attribute__((packed)) Command { uint8_t op; uint32_t length; uint32_t low : 3; };
        __attribute__((noinline)) int probe(int n) { DPRINT << "(" << n << ")"; return n; }
        int twice(int n) { DPRINT << "<" << probe(n) << ">"; return 2 * n; }
        int change(char *text) { text[0] = 'X'; return 0; }
    ), CODE(
        auto *command = reinterpret_cast<volatile Command *>(get_write_ptr(0));
        command->length = 70000;
        command->low = 5;
        int i = 1;
        int table[] = {10, 11};
        char text[] = "abc";
        DPRINT << command->length << " " << command->low << " " << i << i++ << i << ENDL();
        DPRINT << "a" << table[probe(1)] << "b" << twice(2) << "c" << ENDL() << "d" << probe(3) << ENDL();
        DPRINT << text << change(text) << text << ENDL();
        DPRINT("{} {}\n", command->length, command->low);
        DPRINT << "left" << ({ if (i == 2) { return; } 1; });
    )), "70000 5 112\na(1)11b<(2)2>4c\nd(3)3\nabc0Xbc\n70000 5\nleft\n");
}

Test(meaning, a_finished_line_shows_before_an_operand_that_never_returns) {
    const char *forever = OLD_HEADER "int forever() { cb_wait_front(0, 1); return 0; }";
    expect_result(run_with("--cb 0:UInt32:1", forever, CODE(DPRINT << "one" << ENDL() << forever();)), 1, "one\n", "deadlock");
    expect_result(run_with("--cb 0:UInt32:1", forever, CODE(DPRINT << 2 << "\n" << forever();)), 1, "2\n", "deadlock");
}

Test(meaning, a_kernel_adds_types_as_it_does_in_0_59) {
    expect_output(run_with("", OLD_HEADER CODE(
        struct Pair { int a, b; };
        template <class T> struct Box { T held; };
        enum class Color { Red };
        enum class Plain : uint8_t { Seven = 7 };
        struct Word { uint32_t bits; };
        struct Quiet {};
        struct Special {};
        DebugPrinter operator<<(DebugPrinter out, const Pair &pair) { return out << pair.a << "," << pair.b; }
        template <class T> DebugPrinter operator<<(DebugPrinter out, Box<T> box) { out << "[" << box.held << "]"; return out; }
        DebugPrinter operator<<(DebugPrinter out, Color) { return out << "rouge"; }
        DebugPrinter operator<<(DebugPrinter out, bool yes) { return out << (yes ? "yes" : "no"); }
        void operator<<(DebugPrinter out, Quiet) { out << "quiet" << ENDL(); }
        template <> DebugPrinter operator<< <Special>(DebugPrinter out, Special) { return out << "special"; }
        template <> uint8_t DebugPrintTypeToId<Plain>() { return DPrintUINT8; }
        template <> uint8_t DebugPrintTypeToId<Word>() { return DPrintUINT32; }
        void helper(DebugPrinter out) { out << "helper" << ENDL(); }
    ), CODE(
        DPRINT << "p" << Pair{1, 2} << Box<Pair>{{3, 4}} << ENDL();
        DPRINT << "c " << Color::Red << " " << true << " " << Special{} << ENDL();
        DPRINT << "n " << Plain::Seven << " " << HEX() << Word{255} << ENDL();
        DPRINT << "v " << Quiet{};
        helper(DPRINT << "h ");
        auto kept = DPRINT << "kept";
        kept << ENDL();
    )), "p1,2[3,4]\nc rouge yes special\nn 7 ff\nv quiet\nh helper\nkept\n");
}

Test(meaning, tt_metals_types_have_its_members) {
    expect_output(run_with("--cb 0:Bfp8_b:2:16x32", NEW_HEADER, CODE(
        char text[] = "run time";
        bf8_t element(127, 0x40);
        tile_info_t info = get_tile_info(0, TSLICE_INPUT_CB, TSLICE_RD_PTR);
        const uint8_t nibbles[] = {0xA5};
        DPRINT("{} {} {} {}\n", bf16_t(0x3F80).val, element.exponent, element.mantissa, element);
        DPRINT("{} {} {}\n", CTSTR("constant").ptr, ct_string{text}, uint(CB_RD_PTR(0) == info.cb_ptr));
        DPRINT("{} {} {} {}\n", info.tile_dim_r, info.face_dim_r, info.num_faces, info.tile_size);
        static_assert(is_bfp(DataFormat::Bfp4_b) && dprint_datum_size(DataFormat::Float16_b) == 2);
        DPRINT("{}\n", get_datum(DataFormat::Bfp4_b, nibbles, 1));
    )), "16256 127 64 1\nconstant run time 1\n16 16 2 544\n10\n");
}

Test(meaning, the_path_of_the_header_says_what_two_arguments_of_print_tile_rows_are) {
    const char *body = "tt::compute::common::print_tile_rows(0, 1);";
    const char *flags = "--riscs TR0 --cb 0:UInt8:2:2x16";
    expect_output(run_with(flags, "#include \"debug/dprint_pages.h\"", body), "0 :: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n");
    expect_has(run_with(flags, "#include \"api/debug/dprint_pages.h\"", body).out, "cb_idx: 0 tile_idx: 1\n======\n0: 0");
}
/* clang-format on */

Test(meaning, a_kernel_may_use_tp_around_its_prints) {
    expect_output(run_with("", NEW_HEADER, CODE({
                               uint32_t kept;
                               DPRINT("a\n");
                               __asm__ volatile("li tp, 41" ::: "tp");
                               DPRINT("b\n");
                               __asm__ volatile("mv %0, tp" : "=r"(kept));
                               DPRINT("{}\n", kept);
                           })),
                  "a\nb\n41\n");
}
