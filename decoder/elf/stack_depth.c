#include "decoder/elf/stack_depth.h"

#include "decoder/elf/sections.h"
#include "util/error.h"
#include "util/map.h"

#define MAX_NESTING 64u
#define MAX_FUNCTIONS 1024u

enum { ZERO = 0, RA = 1, SP = 2, REGISTERS = 32 };

/* An instruction's bits without its operands. */
#define IS_LUI(word) (((word)&0x7Fu) == 0x37u)
#define IS_JAL(word) (((word)&0x7Fu) == 0x6Fu)
#define IS_ADDI(word) (((word)&0x707Fu) == 0x13u)
#define IS_ADD(word) (((word)&0xFE00707Fu) == 0x33u)

struct walk {
    Elf *elf;
    struct cursor code;
    uint64_t code_address;
    struct map uses; /* by a function's address. One that is being walked has zeros, which ends a recursion */
};

static uint32_t bits(uint32_t word, uint32_t first, uint32_t count) {
    return word >> first & ((1u << count) - 1);
}

static uint32_t immediate(uint32_t word) {
    return bits(word, 20, 11) - (bits(word, 31, 1) << 11);
}

static uint32_t jal_distance(uint32_t word) {
    return (bits(word, 21, 10) << 1 | bits(word, 20, 1) << 11 | bits(word, 12, 8) << 12) - (bits(word, 31, 1) << 20);
}

/* A frame beyond the reach of `addi` is made by adding a constant that was loaded just before. */
static uint64_t measure_frame(struct cursor code) {
    uint32_t constants[REGISTERS] = {0};
    int64_t depth = 0;
    uint64_t most = 0;
    while (cursor_left(&code) >= sizeof(uint32_t)) {
        const uint32_t word = cursor_take_u32(&code);
        const uint32_t target = bits(word, 7, 5);
        const uint32_t source = bits(word, 15, 5);
        if (target == SP && source == SP && (IS_ADDI(word) || IS_ADD(word))) {
            depth -= (int32_t)(IS_ADDI(word) ? immediate(word) : constants[bits(word, 20, 5)]);
            depth = depth < 0 ? 0 : depth; /* a function may have several ends */
            most = max_u64(most, (uint64_t)depth);
        } else if (IS_LUI(word)) {
            constants[target] = word & 0xFFFFF000u;
        } else if (IS_ADDI(word) && source == target && constants[target] != 0) {
            constants[target] += immediate(word);
        } else if (target != SP) {
            constants[target] = 0;
        }
    }
    return most;
}

static struct cursor code_of(const struct walk *walk, const GElf_Sym *function) {
    struct cursor rest = walk->code;
    cursor_take(&rest, function->st_value - walk->code_address);
    const void *start = cursor_take(&rest, function->st_size);
    return rest.failed ? cursor_over(NULL, 0) : cursor_over(start, function->st_size);
}

static void add_callee(struct stack_use *use, struct stack_use callee, uint64_t held) {
    use->deepest = max_u64(use->deepest, held + callee.deepest);
    if (callee.largest_frame > use->largest_frame) {
        use->largest_frame = callee.largest_frame;
        use->largest_at = callee.largest_at;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): `nesting` bounds it */
static struct stack_use walk_function(struct walk *walk, uint32_t address, uint32_t nesting) {
    struct stack_use *known = MAP_FIND(&walk->uses, &address);
    if (known != NULL) {
        return *known;
    }
    struct stack_use use = {0};
    GElf_Sym function;
    if (nesting == MAX_NESTING || map_count(&walk->uses) == MAX_FUNCTIONS ||
        (known = MAP_SLOT(&walk->uses, &address, struct stack_use)) == NULL ||
        elf_find_function(walk->elf, address, &function) == NULL) {
        return use;
    }
    struct cursor code = code_of(walk, &function);
    use.largest_frame = use.deepest = use.frame = measure_frame(code);
    use.largest_at = (uint32_t)function.st_value;
    for (uint32_t at = (uint32_t)function.st_value; cursor_left(&code) >= sizeof(uint32_t); at += 4) {
        const uint32_t word = cursor_take_u32(&code);
        const uint32_t link = bits(word, 7, 5);
        const uint32_t target = at + jal_distance(word);
        /* A jump out of the function comes after its frame is gone. Other links are those of marks and taps. */
        if (IS_JAL(word) && (link == RA || link == ZERO) && target - function.st_value >= function.st_size) {
            add_callee(&use, walk_function(walk, target, nesting + 1), link == RA ? use.frame : 0);
        }
    }
    *known = use;
    return use;
}

struct stack_use stack_use_of(Elf *elf, uint32_t address) {
    struct walk walk = {.elf = elf};
    for (struct elf_section section = {0}; elf_next_section(elf, &section);) {
        if (strcmp(section.name, ".text") == 0) {
            walk.code = elf_section_bytes(&section);
            walk.code_address = section.header.sh_addr;
        }
    }
    const struct stack_use use = walk_function(&walk, address, 0);
    map_free(&walk.uses);
    return use;
}
