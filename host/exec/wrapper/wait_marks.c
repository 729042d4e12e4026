/*
 *     as compiled                 a short loop                    a longer one
 *     start: lw   a5, 0(a4)       start: lw   a5, 0(a4)           start: ...
 *     mark:  jal  tp, routine            sub  a5, a5, a3                 jal  tp, routine
 *            sw   zero, slot             bgeu a5, a2, end                sub  a5, a5, a3
 *            sub  a5, a5, a3             jal  tp, routine + n            bltu a5, a2, start
 *     branch: bltu a5, a2, start  end:   sw   zero, slot                 sw   zero, slot
 */
#include "host/exec/wrapper/wait_marks.h"

#include <dprint/wire/waits.h>

#include "decoder/elf/sections.h"
#include "util/file.h"

#define MAX_FILE_BYTES (256u << 20)
#define MARK_BYTES 8u
#define REGISTER_RA 1u

enum {
    LOAD = 0x03,
    FENCE = 0x0F,
    ARITHMETIC_IMMEDIATE = 0x13,
    ARITHMETIC = 0x33,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6F
};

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

static bool has_distance(uint32_t instruction) {
    return opcode(instruction) == BRANCH || opcode(instruction) == JAL;
}

static uint32_t with_distance(uint32_t jump, uint32_t distance) {
    if (opcode(jump) == BRANCH) {
        return BRANCH | bits(distance, 11, 1) << 7 | bits(distance, 1, 4) << 8 | bits(jump, 12, 13) << 12 |
               bits(distance, 5, 6) << 25 | bits(distance, 12, 1) << 31;
    }
    return bits(jump, 0, 12) | bits(distance, 12, 8) << 12 | bits(distance, 11, 1) << 20 | bits(distance, 1, 10) << 21 |
           bits(distance, 20, 1) << 31;
}

/* The instruction at `from`, as it must be to do the same at `to`. */
static uint32_t moved(struct area code, uint32_t from, uint32_t to) {
    const uint32_t instruction = instruction_at(code, from);
    return has_distance(instruction) ? with_distance(instruction, from + jump_distance(instruction) - to) : instruction;
}

static uint32_t opposite(uint32_t branch) {
    return branch ^ 1u << 12;
}

static uint32_t destination(uint32_t instruction) {
    return bits(instruction, 7, 5);
}

/* It goes on to the next instruction, and tt-metal's loader does not change it. */
static bool is_movable(uint32_t instruction) {
    const uint32_t code = opcode(instruction);
    return code == LOAD || code == FENCE || code == ARITHMETIC_IMMEDIATE || code == ARITHMETIC;
}

static bool leaves_the_line(uint32_t instruction) {
    const uint32_t code = opcode(instruction);
    return code == BRANCH || ((code == JAL || code == JALR) && destination(instruction) != REGISTER_RA);
}

struct loop {
    uint32_t start, mark, branch;
};

/* A jump to the middle from behind shows that this is an outer loop, whose branch the wait takes when it ends. */
static bool has_other_entrance(struct area code, struct loop loop) {
    for (uint32_t at = 0; at < code.size; at += 4) {
        const uint32_t instruction = instruction_at(code, at);
        const uint32_t target = at + jump_distance(instruction);
        if (has_distance(instruction) && target > (at > loop.branch ? loop.start : loop.mark) &&
            target <= loop.branch) {
            return true;
        }
    }
    return false;
}

static uint32_t find_branch(struct area code, uint32_t mark) {
    uint32_t at = mark + MARK_BYTES;
    while (is_movable(instruction_at(code, at))) {
        at += 4;
    }
    return at;
}

/* Takes only a loop that is one straight line, with one branch back at its end. */
static bool find_loop(struct area code, uint32_t mark, struct loop *loop) {
    *loop = (struct loop){.mark = mark, .branch = find_branch(code, mark)};
    const uint32_t branch = instruction_at(code, loop->branch);
    loop->start = loop->branch + jump_distance(branch);
    if (opcode(branch) != BRANCH || loop->start > mark) {
        return false;
    }
    for (uint32_t at = loop->start; at < mark; at += 4) {
        if (leaves_the_line(instruction_at(code, at))) {
            return false;
        }
    }
    return !has_other_entrance(code, *loop);
}

/* Without the mark. */
static uint32_t count_instructions(struct loop loop) {
    return (loop.branch + 4 - loop.start - MARK_BYTES) / 4;
}

static bool can_call_after_branch(struct area code, struct loop loop, const struct dprint_wait_site *site) {
    for (uint32_t at = loop.mark + MARK_BYTES; at < loop.branch; at += 4) {
        const uint32_t changed = destination(instruction_at(code, at));
        if (changed != 0 && (changed == site->key_register || changed == site->wanted_register)) {
            return false;
        }
    }
    return count_instructions(loop) >= DPRINT_LOOP_LEAST_INSTRUCTIONS &&
           count_instructions(loop) <= DPRINT_LOOP_MOST_INSTRUCTIONS;
}

/* Puts these instructions at the loop's end. What lay between the mark and the branch comes before them. */
static void end_loop_with(struct area code, struct loop loop, const uint32_t *instructions, uint32_t bytes) {
    const uint32_t between = loop.branch - loop.mark - MARK_BYTES;
    char *end = code.bytes + loop.branch + 4;
    memmove(end - bytes - between, code.bytes + loop.mark + MARK_BYTES, between);
    memcpy(end - bytes, instructions, bytes);
}

/* The routine starts with one instruction for a call in the loop. Then comes one for each length, the longest first. */
static void call_after_branch(struct area code, struct loop loop, struct dprint_wait_site *site) {
    const uint32_t call = moved(code, loop.mark, loop.branch - 4);
    const uint32_t skipped = 1 + DPRINT_LOOP_MOST_INSTRUCTIONS - count_instructions(loop);
    const uint32_t ending[] = {with_distance(opposite(instruction_at(code, loop.branch)), 8),
                               with_distance(call, jump_distance(call) + 4 * skipped),
                               moved(code, loop.mark + 4, loop.branch)};
    end_loop_with(code, loop, ending, sizeof ending);
    site->distance = (int8_t)(int32_t)(loop.start + DPRINT_LOOP_BEYOND_RETURN - loop.mark);
}

static void call_in_loop(struct area code, struct loop loop, struct dprint_wait_site *site) {
    const uint32_t ending[] = {moved(code, loop.branch, loop.branch - 4), moved(code, loop.mark + 4, loop.branch)};
    end_loop_with(code, loop, ending, sizeof ending);
    site->distance = 4 + DPRINT_LOOP_BEYOND_RETURN;
}

static void place_mark(struct area code, struct dprint_wait_site *site) {
    static const uint32_t nothing[] = {ARITHMETIC_IMMEDIATE, ARITHMETIC_IMMEDIATE};
    const uint32_t mark = site->address - code.address;
    struct loop loop;
    if (opcode(instruction_at(code, mark)) != JAL || instruction_at(code, mark + 4) == 0) {
        return;
    }
    if (!find_loop(code, mark, &loop)) {
        memcpy(code.bytes + mark, nothing, sizeof nothing);
    } else if (can_call_after_branch(code, loop, site)) {
        call_after_branch(code, loop, site);
    } else {
        call_in_loop(code, loop, site);
    }
}

static struct dprint_wait_site site_at(struct area sites, uint32_t offset) {
    struct dprint_wait_site site;
    memcpy(&site, sites.bytes + offset, sizeof site);
    return site;
}

/* The compiler may put a copy of a loop's first round elsewhere. Its branch leads to the loop, which has a mark too. */
static bool is_copy_of_first_round(struct area code, struct area sites, const struct dprint_wait_site *copy) {
    const uint32_t branch = find_branch(code, copy->address - code.address);
    const uint32_t instruction = instruction_at(code, branch);
    for (uint32_t at = 0; opcode(instruction) == BRANCH && at + sizeof *copy <= sites.size; at += sizeof *copy) {
        const struct dprint_wait_site site = site_at(sites, at);
        const uint32_t start = site.address - code.address + (uint32_t)(site.distance - DPRINT_LOOP_BEYOND_RETURN);
        if (site.kind == copy->kind && site.distance != DPRINT_WAIT_UNPLACED &&
            (start == branch + jump_distance(instruction) || start == branch + 4)) {
            return true;
        }
    }
    return false;
}

bool wait_marks_move_in(struct bytes *file) {
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(file->data, file->size);
    const struct area code = find_area(elf, file, ".text");
    const struct area sites = find_area(elf, file, DPRINT_WAITS_SECTION);
    elf_end(elf);
    struct dprint_wait_site site;
    for (uint32_t at = 0; at + sizeof site <= sites.size; at += sizeof site) {
        site = site_at(sites, at);
        if (site.distance == DPRINT_WAIT_UNPLACED) {
            place_mark(code, &site);
            memcpy(sites.bytes + at, &site, sizeof site);
        }
    }
    for (uint32_t at = 0; at + sizeof site <= sites.size; at += sizeof site) {
        site = site_at(sites, at);
        if (site.distance == DPRINT_WAIT_UNPLACED && is_copy_of_first_round(code, sites, &site)) {
            sites.bytes[at + offsetof(struct dprint_wait_site, kind)] = DPRINT_WAIT_NONE;
        }
    }
    return sites.size != 0;
}

bool wait_marks_move(const char *path, struct dprint_error *error) {
    SCOPED(bytes) file = {0};
    return file_load(path, MAX_FILE_BYTES, &file, error) &&
           (!wait_marks_move_in(&file) || file_save(path, &file, error));
}
