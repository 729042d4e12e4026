#include "decoder/elf/debug_calls.h"

#include "decoder/elf/sections.h"

enum { OPCODE_MASK = 0x7F, AUIPC = 0x17, JALR = 0x67, JAL = 0x6F };
enum { REGISTER_ZERO = 0, REGISTER_RA = 1 };

struct function {
    uint32_t start, size;
};

struct code {
    const uint8_t *bytes;
    uint32_t start, size;
};

static bool function_holds(struct function function, uint32_t address) {
    return address - function.start < function.size;
}

/* Of no size if there is none. Gives the section that holds it too. */
static struct function find_function(Elf *elf, uint32_t address, size_t *section_index) {
    GElf_Sym symbol;
    if (elf_find_function(elf, address, &symbol) == NULL) {
        return (struct function){0};
    }
    *section_index = symbol.st_shndx;
    return (struct function){(uint32_t)symbol.st_value, (uint32_t)symbol.st_size};
}

static struct code code_of(Elf *elf, size_t section_index) {
    Elf_Scn *section = elf_getscn(elf, section_index);
    const Elf_Data *data = elf_rawdata(section, NULL);
    GElf_Shdr header;
    if (data == NULL || data->d_buf == NULL || gelf_getshdr(section, &header) == NULL) {
        return (struct code){0};
    }
    return (struct code){data->d_buf, (uint32_t)header.sh_addr, (uint32_t)data->d_size & ~3u};
}

/* Zero outside the code. */
static uint32_t instruction_at(struct code code, uint32_t address) {
    uint32_t instruction = 0;
    if (address - code.start < code.size && (address - code.start) % 4 == 0) {
        memcpy(&instruction, code.bytes + (address - code.start), sizeof instruction);
    }
    return instruction;
}

static uint32_t bits(uint32_t word, uint32_t first, uint32_t count) {
    return word >> first & ((1u << count) - 1);
}

/* Where the call or plain jump at this address goes. Zero if it is neither, or if its target is computed. */
static uint32_t target_of(struct code code, uint32_t address) {
    uint32_t jump = instruction_at(code, address);
    uint32_t before = instruction_at(code, address - 4);
    uint32_t sign = bits(jump, 31, 1);
    if (bits(jump, 7, 5) > REGISTER_RA) {
        return 0;
    }
    if ((jump & OPCODE_MASK) == JAL) {
        return address + (bits(jump, 21, 10) << 1 | bits(jump, 20, 1) << 11 | bits(jump, 12, 8) << 12) - (sign << 20);
    }
    if ((jump & OPCODE_MASK) == JALR && (before & OPCODE_MASK) == AUIPC && bits(before, 7, 5) == bits(jump, 15, 5)) {
        return address - 4 + (before & ~0xFFFu) + bits(jump, 20, 11) - (sign << 11);
    }
    return 0;
}

bool elf_find_call(Elf *elf, uint32_t address, uint32_t ra, struct call *call) {
    size_t section = 0;
    struct function callee = find_function(elf, address, &section);
    if (callee.size == 0) {
        return false;
    }
    struct code code = code_of(elf, section);
    struct function last_called = find_function(elf, target_of(code, ra - 4), &section);
    uint32_t calls = 0;
    uint32_t likely_calls = 0; /* that agree with `ra` */
    for (uint32_t at = code.start; at - code.start < code.size; at += 4) {
        if (target_of(code, at) != callee.start || function_holds(callee, at)) {
            continue;
        }
        bool is_tail = bits(instruction_at(code, at), 7, 5) == REGISTER_ZERO;
        bool agrees = is_tail ? function_holds(last_called, at) : at + 4 == ra;
        if (agrees || likely_calls == 0) {
            *call = (struct call){at, is_tail};
        }
        calls++;
        likely_calls += agrees;
    }
    return calls == 1 || likely_calls == 1;
}

uint32_t elf_next_call(Elf *elf, uint32_t address, uint32_t after) {
    size_t section = 0;
    const struct function callee = find_function(elf, address, &section);
    const struct code code = callee.size == 0 ? (struct code){0} : code_of(elf, section);
    for (uint32_t at = after == 0 ? code.start : after + 4; at - code.start < code.size; at += 4) {
        if (target_of(code, at) == callee.start && !function_holds(callee, at)) {
            return at;
        }
    }
    return 0;
}
