/* The types of options whose absence means something of its own. Each starts zeroed, which is "not given". */
#pragma once

#include "decoder/arch/lists.h"

struct chosen {
    bool given;
    uint32_t index; /* among the option's choices */
};

struct given_number {
    bool given;
    uint64_t value;
};

struct given_real {
    bool given;
    double value;
};

/* A list that is given several times adds up. */
struct given_cores {
    bool given;
    struct core_list list;
};

struct given_numbers {
    bool given, all;
    number_list list;
};

struct given_riscs {
    bool given;
    struct risc_list list;
};

typedef VECTOR(const char *) text_vector;
