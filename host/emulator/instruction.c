#include "host/emulator/instruction.h"

enum opcode {
    OPCODE_LOAD = 0x03,
    OPCODE_FENCE = 0x0F,
    OPCODE_OPERATE_IMMEDIATE = 0x13,
    OPCODE_ADD_UPPER_TO_PC = 0x17,
    OPCODE_STORE = 0x23,
    OPCODE_OPERATE = 0x33,
    OPCODE_LOAD_UPPER = 0x37,
    OPCODE_BRANCH = 0x63,
    OPCODE_JUMP_REGISTER = 0x67,
    OPCODE_JUMP = 0x6F,
};

enum { PLAIN = 0x00, MULTIPLY = 0x01, ALTERNATE = 0x20 };

/* By the function field. */
static const uint8_t loads[8] = {LB, LH, LW, ILLEGAL, LBU, LHU};
static const uint8_t stores[8] = {SB, SH, SW};
static const uint8_t plain_operations[8] = {ADD, SLL, SLT, SLTU, XOR, SRL, OR, AND};
static const uint8_t alternate_operations[8] = {[0] = SUB, [5] = SRA};
static const uint8_t multiplications[8] = {MUL, MULH, MULHSU, MULHU, DIV, DIVU, REM, REMU};
static const uint8_t branches[8] = {BEQ, BNE, ILLEGAL, ILLEGAL, BLT, BGE, BLTU, BGEU};

static uint32_t shift_signed(uint32_t value, uint32_t amount) {
    return (uint32_t)((int32_t)value >> amount);
}

static uint32_t store_offset(uint32_t word) {
    return (shift_signed(word, 20) & ~31u) | (word >> 7 & 31);
}

static uint32_t branch_offset(uint32_t word) {
    return (shift_signed(word, 19) & ~0xFFFu) | (word << 4 & 0x800) | (word >> 20 & 0x7E0) | (word >> 7 & 0x1E);
}

static uint32_t jump_offset(uint32_t word) {
    return (shift_signed(word, 11) & ~0xFFFFFu) | (word & 0xFF000) | (word >> 9 & 0x800) | (word >> 20 & 0x7FE);
}

static uint8_t arithmetic(uint32_t variant, uint32_t function) {
    return variant == PLAIN       ? plain_operations[function]
           : variant == ALTERNATE ? alternate_operations[function]
                                  : ILLEGAL;
}

struct instruction instruction_decode(uint32_t word) {
    const uint32_t function = word >> 12 & 7;
    const uint32_t variant = word >> 25;
    const uint32_t immediate = shift_signed(word, 20);
    const uint8_t rd = (word >> 7 & 31) != 0 ? word >> 7 & 31 : DISCARD_REGISTER;
    const uint8_t rs1 = word >> 15 & 31;
    const uint8_t rs2 = word >> 20 & 31;
    switch (word & 0x7F) {
    case OPCODE_LOAD:
        return (struct instruction){word, immediate, loads[function], rd, rs1, 0};
    case OPCODE_STORE:
        return (struct instruction){word, store_offset(word), stores[function], 0, rs1, rs2};
    case OPCODE_OPERATE_IMMEDIATE: /* only shifts have a variant */
        return (struct instruction){word, immediate, arithmetic(function % 4 == 1 ? variant : PLAIN, function),
                                    rd,   rs1,       0};
    case OPCODE_OPERATE:
        return (struct instruction){
            word, 0, variant == MULTIPLY ? multiplications[function] : arithmetic(variant, function), rd, rs1, rs2};
    case OPCODE_LOAD_UPPER:
        return (struct instruction){word, word & 0xFFFFF000u, ADD, rd, 0, 0};
    case OPCODE_ADD_UPPER_TO_PC:
        return (struct instruction){word, word & 0xFFFFF000u, AUIPC, rd, 0, 0};
    case OPCODE_BRANCH:
        return (struct instruction){word, branch_offset(word), branches[function], 0, rs1, rs2};
    case OPCODE_JUMP:
        return (struct instruction){word, jump_offset(word), JAL, rd, 0, 0};
    case OPCODE_JUMP_REGISTER:
        return (struct instruction){word, immediate, function == 0 ? JALR : ILLEGAL, rd, rs1, 0};
    case OPCODE_FENCE:
        return (struct instruction){.word = word, .operation = function == 0 ? FENCE : ILLEGAL};
    default:
        return (struct instruction){.word = word};
    }
}
