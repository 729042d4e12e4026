/* --check and --check-ignore. */
#pragma once

#include "host/tool/option_values.h"

struct check_options {
    bool is_on;
    text_vector ignored;
};
