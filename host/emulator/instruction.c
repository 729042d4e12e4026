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
    if (variant == PLAIN) {
        return plain_operations[function];
    }
    return variant == ALTERNATE ? alternate_operations[function] : ILLEGAL;
}

/* A register that an instruction does not read is x0, so that ADD can serve with a register, an immediate or both. */
struct instruction instruction_decode(uint32_t word) {
    const uint32_t function = word >> 12 & 7;
    const uint32_t variant = word >> 25;
    const uint8_t rd = (word >> 7 & 31) != 0 ? word >> 7 & 31 : DISCARD_REGISTER;
    const uint8_t rs1 = word >> 15 & 31;
    const uint8_t rs2 = word >> 20 & 31;
    struct instruction decoded = {
        .word = word, .immediate = shift_signed(word, 20), .operation = ILLEGAL, .rd = rd, .rs1 = rs1};
    switch (word & 0x7F) {
    case OPCODE_LOAD:
        decoded.operation = loads[function];
        break;
    case OPCODE_STORE:
        decoded.operation = stores[function];
        decoded.immediate = store_offset(word);
        decoded.rs2 = rs2;
        break;
    case OPCODE_OPERATE_IMMEDIATE: /* only shifts have a variant */
        decoded.operation = arithmetic(function % 4 == 1 ? variant : PLAIN, function);
        break;
    case OPCODE_OPERATE:
        decoded.operation = variant == MULTIPLY ? multiplications[function] : arithmetic(variant, function);
        decoded.immediate = 0;
        decoded.rs2 = rs2;
        break;
    case OPCODE_LOAD_UPPER:
        decoded.operation = ADD;
        decoded.immediate = word & 0xFFFFF000u;
        decoded.rs1 = 0;
        break;
    case OPCODE_ADD_UPPER_TO_PC:
        decoded.operation = AUIPC;
        decoded.immediate = word & 0xFFFFF000u;
        break;
    case OPCODE_BRANCH:
        decoded.operation = branches[function];
        decoded.immediate = branch_offset(word);
        decoded.rs2 = rs2;
        break;
    case OPCODE_JUMP:
        decoded.operation = JAL;
        decoded.immediate = jump_offset(word);
        break;
    case OPCODE_JUMP_REGISTER:
        decoded.operation = function == 0 ? JALR : ILLEGAL;
        break;
    case OPCODE_FENCE:
        decoded.operation = function == 0 ? FENCE : ILLEGAL;
        break;
    default:
        break;
    }
    return decoded;
}
