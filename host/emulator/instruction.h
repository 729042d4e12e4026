/* An RV32IM instruction, taken apart once. */
#pragma once

#include <stdint.h>

/* clang-format off */
enum operation {
    ILLEGAL,
    LB, LH, LW, LBU, LHU, SB, SH, SW,
    ADD, SUB, SLL, SLT, SLTU, XOR, SRL, SRA, OR, AND,
    MUL, MULH, MULHSU, MULHU, DIV, DIVU, REM, REMU,
    BEQ, BNE, BLT, BGE, BLTU, BGEU,
    AUIPC, JAL, JALR, FENCE,
};
/* clang-format on */

/* Results for x0 go to this register, which nothing reads. */
#define DISCARD_REGISTER 32u

/* An arithmetic operation's second operand is `rs2` plus `immediate`. One of the two is zero, so ADDI and LUI are ADD.
 */
struct instruction {
    _Alignas(16) uint32_t word;
    uint32_t immediate;
    uint8_t operation, rd, rs1, rs2;
};

struct instruction instruction_decode(uint32_t word);

/* By address. An entry counts only while L1 has its word, so all cores share the table and no store has to clear it. */
#define DECODED_INSTRUCTIONS 8192u
struct decoded_code {
    struct instruction instructions[DECODED_INSTRUCTIONS];
};
