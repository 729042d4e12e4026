/*
 *     before                      after
 *     loop: lw   a5, 0(a4)        loop: lw   a5, 0(a4)
 *           jal  tp, routine            sub  a5, a5, a3
 *           sub  a5, a5, a3             bgeu a5, a2, end
 *           bltu a5, a2, loop           jal  tp, routine + n     returns to `loop`
 *     end:                        end:
 */
#include "host/exec/wrapper/wait_marks.h"

#include <dprint/wire/waits.h>

#include "decoder/elf/sections.h"
#include "util/file.h"

#define MAX_FILE_BYTES (256u << 20)
#define UNMOVED_DISTANCE (4 + DPRINT_LOOP_BEYOND_RETURN)

enum { LOAD = 0x03, FENCE = 0x0F, ARITHMETIC_IMMEDIATE = 0x13, ARITHMETIC = 0x33, BRANCH = 0x63, JAL = 0x6F };

/* A section's bytes in the loaded file. Offsets count from its start. */
struct area {
    char *bytes;
    uint32_t address, size;
};

static struct area find_area(Elf *elf, const struct bytes *file, const char *name) {
    for (struct elf_section section = {0}; elf_next_section(elf, &section);) {
        const GElf_Shdr *header = &section.header;
        if (strcmp(section.name, name) == 0 && header->sh_offset <= file->size &&
            header->sh_size <= file->size - header->sh_offset) {
            return (struct area){file->data + header->sh_offset, (uint32_t)header->sh_addr, (uint32_t)header->sh_size};
        }
    }
    return (struct area){0};
}

/* Zero outside the code. */
static uint32_t instruction_at(struct area code, uint32_t offset) {
    uint32_t instruction = 0;
    if (offset % 4 == 0 && offset / 4 < code.size / 4) {
        memcpy(&instruction, code.bytes + offset, sizeof instruction);
    }
    return instruction;
}

static uint32_t bits(uint32_t word, uint32_t first, uint32_t count) {
    return word >> first & ((1u << count) - 1);
}

static uint32_t opcode(uint32_t instruction) {
    return bits(instruction, 0, 7);
}

/* Of a branch or a `jal`. */
static uint32_t jump_distance(uint32_t jump) {
    const uint32_t sign = bits(jump, 31, 1);
    if (opcode(jump) == BRANCH) {
        return (bits(jump, 8, 4) << 1 | bits(jump, 25, 6) << 5 | bits(jump, 7, 1) << 11) - (sign << 12);
    }
    return (bits(jump, 21, 10) << 1 | bits(jump, 20, 1) << 11 | bits(jump, 12, 8) << 12) - (sign << 20);
}

static uint32_t call_with_distance(uint32_t call, uint32_t distance) {
    return bits(call, 0, 12) | bits(distance, 12, 8) << 12 | bits(distance, 11, 1) << 20 | bits(distance, 1, 10) << 21 |
           bits(distance, 20, 1) << 31;
}

/* The same comparison with the other outcome, to the instruction after the next. */
static uint32_t opposite_branch_over_one(uint32_t branch) {
    return (bits(branch, 12, 13) ^ 1) << 12 | 8 << 7 | BRANCH;
}

/* It goes on to the next instruction, stores nothing, and does the same at any address. */
static bool is_plain(uint32_t instruction) {
    const uint32_t code = opcode(instruction);
    return code == LOAD || code == FENCE || code == ARITHMETIC_IMMEDIATE || code == ARITHMETIC;
}

static bool changes_a_value(uint32_t instruction, const struct dprint_wait_site *site) {
    const uint32_t destination = bits(instruction, 7, 5);
    return destination != 0 && (destination == site->key_register || destination == site->wanted_register);
}

struct loop {
    uint32_t start, call, branch;
};

static bool is_entered_after_its_call(struct area code, struct loop loop) {
    for (uint32_t at = 0; at < code.size; at += 4) {
        const uint32_t instruction = instruction_at(code, at);
        const uint32_t target = at + jump_distance(instruction);
        if ((opcode(instruction) == BRANCH || opcode(instruction) == JAL) && target > loop.call &&
            target <= loop.branch) {
            return true;
        }
    }
    return false;
}

/* Takes only a short straight loop, at whose end the wait's values are still in their registers. */
static bool find_loop(struct area code, const struct dprint_wait_site *site, struct loop *loop) {
    loop->call = site->address - code.address;
    loop->branch = loop->call + 4;
    while (is_plain(instruction_at(code, loop->branch)) && !changes_a_value(instruction_at(code, loop->branch), site)) {
        loop->branch += 4;
    }
    const uint32_t branch = instruction_at(code, loop->branch);
    loop->start = loop->branch + jump_distance(branch);
    const uint32_t length = (loop->branch - loop->start) / 4;
    if (opcode(instruction_at(code, loop->call)) != JAL || opcode(branch) != BRANCH || loop->start > loop->call ||
        length < DPRINT_LOOP_LEAST_INSTRUCTIONS || length > DPRINT_LOOP_MOST_INSTRUCTIONS) {
        return false;
    }
    for (uint32_t at = loop->start; at < loop->call; at += 4) {
        if (!is_plain(instruction_at(code, at))) {
            return false;
        }
    }
    return !is_entered_after_its_call(code, *loop);
}

/* The routine starts with one instruction for unmoved calls. Then comes one for each length, the longest first. */
static void move_call(struct area code, struct loop loop, struct dprint_wait_site *site) {
    const uint32_t call = instruction_at(code, loop.call);
    const uint32_t length = (loop.branch - loop.start) / 4;
    const uint32_t entry = loop.call + jump_distance(call) + 4 * (1 + DPRINT_LOOP_MOST_INSTRUCTIONS - length);
    const uint32_t last_two[] = {opposite_branch_over_one(instruction_at(code, loop.branch)),
                                 call_with_distance(call, entry - loop.branch)};
    memmove(code.bytes + loop.call, code.bytes + loop.call + 4, loop.branch - loop.call - 4);
    memcpy(code.bytes + loop.branch - 4, last_two, sizeof last_two);
    site->distance = (int8_t)(int32_t)(loop.start + DPRINT_LOOP_BEYOND_RETURN - loop.call);
}

bool wait_marks_move_in(struct bytes *file) {
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(file->data, file->size);
    const struct area code = find_area(elf, file, ".text");
    const struct area sites = find_area(elf, file, DPRINT_WAITS_SECTION);
    elf_end(elf);
    bool has_moved = false;
    for (uint32_t i = 0; i < sites.size / sizeof(struct dprint_wait_site); i++) {
        struct dprint_wait_site site;
        struct loop loop;
        memcpy(&site, sites.bytes + i * sizeof site, sizeof site);
        if (site.distance == UNMOVED_DISTANCE && find_loop(code, &site, &loop)) {
            move_call(code, loop, &site);
            memcpy(sites.bytes + i * sizeof site, &site, sizeof site);
            has_moved = true;
        }
    }
    return has_moved;
}

bool wait_marks_move(const char *path, struct dprint_error *error) {
    SCOPED(bytes) file = {0};
    return file_load(path, MAX_FILE_BYTES, &file, error) &&
           (!wait_marks_move_in(&file) || file_save(path, &file, error));
}
