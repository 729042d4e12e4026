/* The instructions of the wait marks, as the compiler wrapper leaves them, on the emulator. */
#include "tests/metal/install.h"

#define SOURCE SOURCE_FOLDER "/tests/metal/hooks/marks.cpp"
#define NEAR "-DSLOT=0x80 "
#define WITH_ROOM "-DSAVED=0x907C0 " /* across the reach of one `lui` */
#define SHORT "-DMORE_WORK=0 "

TestSuite(wait_marks, .init = make_install);

/* Returns the instruction before the call of the routine. */
static const char *check_marks(const char *flags) {
    put_file("build.sh", text_of("build() { " COMPILER " $(tt-dprint cflags --riscs BR,NC $1) -std=c++17 %s "
                                 "-I$SOURCE/kernel/overlay " SOURCE " -o $1.elf "
                                 "-Wl,--no-gc-sections,--just-symbols=none.o,--defsym=dprint_load_address=$2; }\n"
                                 "riscv64-unknown-elf-as -march=rv32i -o none.o /dev/null && build BR 0x10000 && "
                                 "build NC 0x30000\n",
                                 flags));
    allow_message("the command built no kernel"); /* it has no firmware */
    sh_ok(EXEC "-- sh build.sh");
    expect_output(sh("tt-dprint run --prefix none BR=BR.elf NC=NC.elf | sort"),
                  "2 waits have ended, slot 0\nwait 1: key true, wanted true\nwait 2: key true, wanted true\n");
    return sh_ok("riscv64-unknown-elf-objdump -d BR.elf | grep -B1 'jal.*<dprint_wait' | sed -n 1p | cut -f3");
}

static bool is_branch(const char *instruction) {
    return instruction[0] == 'b';
}

Test(wait_marks, a_short_loop_calls_only_when_it_blocks) {
    cr_expect(is_branch(check_marks(NEAR WITH_ROOM SHORT)));
}

Test(wait_marks, a_long_loop_calls_in_each_round) {
    cr_expect_not(is_branch(check_marks(NEAR WITH_ROOM "'-DMORE_WORK=words[4]+words[4]+words[4]+words[4]+words[4]'")));
}

Test(wait_marks, without_optimisation) {
    check_marks(NEAR WITH_ROOM SHORT "-O0");
}

Test(wait_marks, without_room_for_registers_the_values_are_in_the_slot) {
    check_marks(NEAR "-DSAVED=0 " SHORT);
}

Test(wait_marks, a_slot_beyond_the_reach_of_one_instruction) {
    check_marks("-DSLOT=0x91800 " WITH_ROOM SHORT);
}
