/* The text of --help. */
#pragma once

#include <stdio.h>

#include "host/cli/table.h"

void help_print_overview(FILE *out);
void help_print_command(enum command command);
