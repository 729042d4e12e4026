/* The interpreter against Unicorn, and its strictness where a chip is treacherous. */
#include <unicorn/unicorn.h>

#include "tests/support/rig.h"
#include "util/random.h"

#define CODE_ADDRESS 0x1000u
#define DATA_ADDRESS 0x8000u
#define DATA_BYTES 0x800u
#define INSTRUCTIONS 400u
#define BASE_REGISTER 31u
#define JUMP_TO_SELF 0x6Fu
#define NO_OPERATION 0x13u

static uint32_t memory_instruction(uint64_t *random, uint32_t rd, uint32_t source) {
    static const uint32_t loads[] = {0, 1, 2, 4, 5};
    bool is_store = random_below(random, 2) == 0;
    uint32_t width = is_store ? random_below(random, 3) : loads[random_below(random, 5)];
    uint32_t offset = random_below(random, DATA_BYTES) & -(1u << width % 4);
    return BASE_REGISTER << 15 | width << 12 |
           (is_store ? offset >> 5 << 25 | source << 20 | (offset & 31) << 7 | 0x23 : offset << 20 | rd | 0x03);
}

/* Any of RV32IM. Jumps and branches skip one instruction. */
static uint32_t random_instruction(uint64_t *random) {
    static const uint32_t branches[] = {0, 1, 4, 5, 6, 7};
    uint32_t rd = random_below(random, BASE_REGISTER) << 7;
    uint32_t rs1 = random_below(random, 32) << 15;
    uint32_t rs2 = random_below(random, 32);
    uint32_t function = random_below(random, 8);
    uint32_t alternate = random_below(random, 2) << 30;
    uint32_t bits = (uint32_t)random_next(random);
    switch (random_below(random, 8)) {
    case 0:
        return (function == 0 || function == 5 ? alternate : 0) | rs2 << 20 | rs1 | function << 12 | rd | 0x33;
    case 1:
    case 2:
        return 1 << 25 | rs2 << 20 | rs1 | function << 12 | rd | 0x33;
    case 3:
        return (function == 1   ? rs2 << 20
                : function == 5 ? alternate | rs2 << 20
                                : bits << 20) |
               rs1 | function << 12 | rd | 0x13;
    case 4:
        return bits << 12 | rd | (alternate != 0 ? 0x37 : 0x17);
    case 5:
        return memory_instruction(random, rd, rs2);
    case 6:
        return rs2 << 20 | rs1 | branches[function % 6] << 12 | 8 << 7 | 0x63;
    default:
        return 8 << 20 | rd | 0x6F;
    }
}

static void run_unicorn(const uint32_t *program, size_t size, uint32_t *registers, uint8_t *data) {
    uc_engine *unicorn = NULL;
    cr_assert_eq(uc_open(UC_ARCH_RISCV, UC_MODE_RISCV32, &unicorn), UC_ERR_OK);
    uc_mem_map(unicorn, 0, 0x10000, UC_PROT_ALL);
    uc_mem_write(unicorn, CODE_ADDRESS, program, size);
    for (int i = 1; i < 32; i++) {
        uc_reg_write(unicorn, UC_RISCV_REG_X0 + i, &registers[i]);
    }
    cr_assert_eq(uc_emu_start(unicorn, CODE_ADDRESS, CODE_ADDRESS + size - 4, 0, 0), UC_ERR_OK);
    for (int i = 1; i < 32; i++) {
        uc_reg_read(unicorn, UC_RISCV_REG_X0 + i, &registers[i]);
    }
    uc_mem_read(unicorn, DATA_ADDRESS, data, DATA_BYTES);
    uc_close(unicorn);
}

Test(emulator, random_programs_end_as_they_do_on_unicorn) {
    static const uint32_t notable[] = {0, 1, UINT32_MAX, 0x80000000, 0x7FFFFFFF};
    static struct emulator_shared shared;
    uint64_t random = 1;
    for (uint32_t round = 0; round < 200; round++) {
        struct emulated_core *core =
            emulated_core_create(FIRST_CORE, round % 2 == 0 ? DPRINT_WORMHOLE : DPRINT_BLACKHOLE, &shared);
        uint32_t program[INSTRUCTIONS + 2] = {[INSTRUCTIONS] = NO_OPERATION, JUMP_TO_SELF};
        uint32_t registers[32] = {[BASE_REGISTER] = DATA_ADDRESS};
        uint8_t data[DATA_BYTES];
        for (uint32_t i = 0; i < INSTRUCTIONS; i++) {
            program[i] = i < 4 + 2 * round ? random_instruction(&random) : NO_OPERATION;
            registers[1 + i % (BASE_REGISTER - 1)] =
                random_below(&random, 2) == 0 ? notable[random_below(&random, 5)] : (uint32_t)random_next(&random);
        }
        memcpy(core->l1 + CODE_ADDRESS, program, sizeof program);
        memcpy(core->harts->x, registers, sizeof registers);
        hart_start(core, core->harts, CODE_ADDRESS);
        hart_run(core, core->harts, 2 * INSTRUCTIONS);
        run_unicorn(program, sizeof program, registers, data);
        cr_assert(core->harts->state == HART_PARKED && memcmp(core->harts->x, registers, sizeof registers) == 0 &&
                      memcmp(core->l1 + DATA_ADDRESS, data, sizeof data) == 0,
                  "round %u", round);
        emulated_core_destroy(core);
    }
}

Test(emulator, a_fault_has_core_risc_address_and_function_and_follows_the_output) {
    put_kernel("k.c", CODE(__attribute__((noinline)) static void poke(uint32_t address) {
                   *(volatile uint32_t *)address = 1;
               }),
               "DPRINT(\"before\\n\"); poke(get_arg_val(0));");
    struct result result = sh("tt-dprint run --on 2,1 --riscs NC --args 0x200000 k.c");
    expect_result(result, 1, "0:2-1:NC: before\n", "0:2-1:NC: fault: ");
    expect_has(result.err, "0x200000");
    expect_has(result.err, " in poke (");
    expect_failure(sh("tt-dprint run --args 0x20002 k.c"), 1, "misaligned");
}

Test(emulator, a_trap_and_a_stack_overflow_are_faults) {
    expect_failure(run_c("", "__builtin_trap();"), 1, "ebreak");
    expect_failure(run_c("--riscs TR0", "volatile char large[3000]; large[0] = 1;"), 1, "stack");
}

Test(emulator, a_wormholes_load_must_not_overtake_a_store) {
    const char *body = "volatile union { uint32_t word; uint8_t bytes[4]; } v; v.word = 0; %s; DPRINT(\"{}\\n\", %s);";
    const char *byte_then_word = text_of(body, "v.bytes[1] = 1", "v.word");
    expect_failure(run_c("", byte_then_word), 1, "which on the chip may overtake the 1-byte store at");
    expect_failure(run_c("", text_of(body, "v.word = 256", "v.bytes[1]")), 1, "may overtake the 4-byte store at");
    expect_output(run_c("--device emu:blackhole", byte_then_word), "256\n");
    /* A load of the store's own address waits for it, and three more stores push it out. */
    expect_output(run_c("", text_of(body, "v.bytes[1] = 1; (void)v.bytes[1]", "v.word")), "256\n");
    expect_output(run_c("", text_of(body, "v.bytes[1] = 1; v.bytes[0] = 0; v.bytes[0] = 0; v.bytes[0] = 0", "v.word")),
                  "256\n");
}

Test(emulator, a_seed_fixes_the_schedule) {
    allow_message("waited for room");
    put_kernel("k.c", "", "for (int i = 0; i < 200; i++) { DPRINT(\"{}\\n\", i); }");
    const char *command = "tt-dprint run --riscs all --time --seed %d k.c";
    cr_expect_str_eq(sh_ok(command, 1), sh_ok(command, 1));
    cr_expect_str_neq(sh_ok(command, 1), sh_ok(command, 2));
}

Test(emulator, the_systems_have_their_grids) {
    static const char *const cases[][2] = {{"n150", "Chip 0: 8 x 9 Tensix cores, 16 Eth"},
                                           {"N300", "Chip 1: 8 x 8 "},
                                           {"t3000", "Chip 7: 8 x 8 "},
                                           {"galaxy", "Chip 31: 8 x 10 "},
                                           {"p150", "Chip 0: 12 x 10 Tensix cores, 12 Eth"},
                                           {"p300", "Chip 1: 12 x 10 "},
                                           {"grayskull", "Chip 0: 12 x 10 Tensix cores, 0 Eth"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_has(sh_ok("tt-dprint info --device emu:%s", cases[i][0]), cases[i][1]);
    }
    cr_expect_eq(count_of(sh_ok("TT_VISIBLE_DEVICES='1, 3' tt-dprint info --device emu:t3000"), "\nChip "), 4);
    expect_failure(sh("TT_VISIBLE_DEVICES=4 tt-dprint info --device emu:t3000"), 2,
                   "TT_VISIBLE_DEVICES='4': expected a number up to 3");
}

Test(emulator, ethernet_cores_print_when_their_variable_selects_them) {
    put_kernel("k.c", "", "DPRINT(\"{}\\n\", get_absolute_logical_y());");
    expect_output(sh("TT_METAL_DPRINT_ETH_CORES=0,9 tt-dprint run --device emu:n300 --on-eth all BR=k.c ER=k.c | sort"),
                  "0:0-9:ER: 9\n1:0-9:ER: 9\n");
    expect_output(sh("tt-dprint run --device emu:p150 --on-eth 0,11 --riscs 'ER*' k.c | sort"),
                  "0:0-11:ER0: 11\n0:0-11:ER1: 11\n");
}
