/*
 * regcomp() writes every repeat out, so nested repeats multiply: "((a{200}){200}){200}" takes it gigabytes. It also
 * copies, for each anchor, all that may follow it without a character between, which doubles with each further anchor.
 * This file counts both before regcomp() sees the pattern.
 */
#include "decoder/output/pattern.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/scanner.h"

#define MAX_DEPTH 64u
#define MAX_ANCHORS_IN_A_ROW 8u
#define SATURATED (1ull << 20)

/* What a piece of a pattern becomes when its repeats are written out. */
struct extent {
    uint64_t parts;
    uint64_t anchors;     /* the most on any one way through it */
    uint64_t all_anchors; /* on all ways together */
    bool needs_text;      /* it cannot match the empty text */
};

/* An open pair of parentheses. */
struct group {
    struct extent branches; /* the finished ones */
    struct extent branch;   /* the current one, without its last piece */
    struct extent piece;    /* what a repeat would apply to */
};

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* For a piece that gains a way to match nothing. A second such way costs as much as an anchor. */
static void count_if_ambiguous(struct extent *piece) {
    if (!piece->needs_text && piece->anchors == 0) {
        piece->anchors = piece->all_anchors = 1;
    }
}

static void begin_piece(struct group *group, struct extent piece) {
    group->branch.parts += group->piece.parts;
    group->branch.anchors += group->piece.anchors;
    group->branch.all_anchors += group->piece.all_anchors;
    group->branch.needs_text = group->branch.needs_text || group->piece.needs_text;
    group->piece = piece;
}

static struct extent end_branch(struct group *group) {
    begin_piece(group, (struct extent){0});
    bool is_first = group->branches.parts == 0;
    if (!is_first && !group->branches.needs_text) {
        count_if_ambiguous(&group->branch);
    }
    group->branches.needs_text = group->branch.needs_text && (is_first || group->branches.needs_text);
    group->branches.parts += larger(group->branch.parts, 1);
    group->branches.anchors = larger(group->branches.anchors, group->branch.anchors);
    group->branches.all_anchors += group->branch.all_anchors;
    group->branch = (struct extent){0};
    return group->branches;
}

static void repeat_piece(struct group *group, uint64_t times) {
    times = larger(min_u64(times, SATURATED), 1);
    group->piece.parts = min_u64(group->piece.parts * times, SATURATED);
    group->piece.anchors = min_u64(group->piece.anchors * times, SATURATED);
    group->piece.all_anchors = min_u64(group->piece.all_anchors * times, SATURATED);
}

/* In a loop, each anchor can follow each other one. */
static void loop_piece(struct group *group) {
    const uint64_t weight = 4;
    group->piece.anchors = group->piece.all_anchors = min_u64(group->piece.all_anchors * weight, SATURATED);
    count_if_ambiguous(&group->piece);
}

/* `at` is after the opening bracket. Returns the place after the closing one. */
static const char *skip_bracket(const char *at) {
    if (*at == '^') {
        at++;
    }
    if (*at == ']') {
        at++;
    }
    while (*at != 0 && *at != ']') {
        const char *class_end = NULL;
        if (at[0] == '[' && at[1] != 0 && strchr(":.=", at[1]) != NULL) {
            class_end = strstr(at + 2, (const char[]){at[1], ']', 0});
        }
        at = class_end != NULL ? class_end + 2 : at + 1;
    }
    return *at == 0 ? at : at + 1;
}

/* `at` is after the opening brace of {n}, {n,} or {n,m}. Returns the place after the closing one. */
static const char *take_interval(struct group *group, const char *at) {
    char *end = NULL;
    uint64_t times = min_u64(strtoull(at, &end, 10), SATURATED);
    bool optional = times == 0;
    if (end[0] == ',' && isdigit((unsigned char)end[1])) {
        count_if_ambiguous(&group->piece);
        times = strtoull(end + 1, &end, 10);
    } else if (end[0] == ',') {
        loop_piece(group);
        times++;
    }
    repeat_piece(group, times);
    if (optional) {
        group->piece.needs_text = false;
    }
    at = strchrnul(end, '}');
    return *at == 0 ? at : at + 1;
}

/* Takes anything but a parenthesis, and returns the place after it. */
static const char *take_token(struct group *group, const char *at) {
    const struct extent character = {.parts = 1, .needs_text = true};
    const struct extent anchor = {.parts = 1, .anchors = 1, .all_anchors = 1};
    switch (*at) {
    case '|':
        end_branch(group);
        return at + 1;
    case '*':
        loop_piece(group);
        group->piece.parts++;
        group->piece.needs_text = false;
        return at + 1;
    case '?':
        count_if_ambiguous(&group->piece);
        group->piece.parts++;
        group->piece.needs_text = false;
        return at + 1;
    case '+':
        group->piece.parts = min_u64(2 * group->piece.parts, SATURATED);
        loop_piece(group);
        return at + 1;
    case '{':
        return take_interval(group, at + 1);
    case '[':
        begin_piece(group, character);
        return skip_bracket(at + 1);
    case '^':
    case '$':
        begin_piece(group, anchor);
        return at + 1;
    case '\\':
        if (at[1] == 0) {
            return at + 1;
        }
        begin_piece(group, strchr("bB<>`'", at[1]) != NULL ? anchor : character);
        return at + 2;
    default:
        begin_piece(group, character);
        return at + 1;
    }
}

static void close_group(struct group *group) {
    begin_piece(group - 1, end_branch(group));
}

/* A malformed pattern passes here, so that regcomp() names its fault. */
static bool check_extent(const char *pattern, struct dprint_error *error) {
    struct group groups[MAX_DEPTH + 1] = {0};
    struct group *group = groups;
    for (const char *at = pattern; *at != 0;) {
        if (*at == '(') {
            if (group == groups + MAX_DEPTH) {
                return dprint_fail(error, DPRINT_ERROR_USAGE,
                                   "the pattern nests its parentheses deeper than the limit of %u", MAX_DEPTH);
            }
            *++group = (struct group){0};
            at++;
        } else if (*at == ')' && group != groups) {
            close_group(group--);
            at++;
        } else {
            at = take_token(group, at);
        }
    }
    while (group != groups) {
        close_group(group--);
    }
    struct extent whole = end_branch(groups);
    if (whole.parts > MAX_PATTERN_PARTS) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "the pattern has more than the limit of %u parts when its repeats are written out",
                           MAX_PATTERN_PARTS);
    }
    if (whole.anchors > MAX_ANCHORS_IN_A_ROW) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "the pattern has more than the limit of %u anchors in one alternative. Besides ^, $ and "
                           "\\b, a group with two ways to match nothing is one, and an anchor in a loop is four",
                           MAX_ANCHORS_IN_A_ROW);
    }
    return true;
}

bool pattern_compile(regex_t *compiled, const char *pattern, struct dprint_error *error) {
    if (strnlen(pattern, MAX_VALUE_BYTES + 1) > MAX_VALUE_BYTES) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "the pattern is longer than the limit of %u bytes",
                           MAX_VALUE_BYTES);
    }
    if (!check_extent(pattern, error)) {
        return false;
    }
    int fault = regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE);
    if (fault == 0) {
        return true;
    }
    char cause[128];
    regerror(fault, compiled, cause, sizeof cause);
    return dprint_fail(error, DPRINT_ERROR_USAGE, "the pattern '%.200s' is no extended regular expression: %s", pattern,
                       cause);
}
