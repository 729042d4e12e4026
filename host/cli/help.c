#include "host/cli/help.h"

#include <ctype.h>

void help_print_overview(FILE *out) {
    fputs("usage: tt-dprint COMMAND [OPTION]... [OPERAND]...\n\n"
          "A debug print server and decoder for Tenstorrent chips.\n\n",
          out);
    for (const struct command_row *command = command_rows; command < command_rows + COMMAND_COUNT; command++) {
        fprintf(out, "  %-7s %-17s %s\n", command->name, command->operands, command->summary);
    }
    fputs("\nTT_METAL_DPRINT_CORES, _ETH_CORES, _CHIPS and _RISCVS choose whose prints are shown; by default, all.\n"
          "`tt-dprint COMMAND --help` lists a command's options, and `tt-dprint --version` gives the version.\n"
          "Exit status: 0 done; 1 the run or the data failed; 2 bad usage, environment or kernel source.\n",
          out);
}

static void print_option(const struct option_row *option) {
    char letter[4] = "";
    char usage[64];
    if (option->letter != 0) {
        snprintf(letter, sizeof letter, "-%c,", option->letter);
    }
    snprintf(usage, sizeof usage, "%s %s", option->name, option->value != NULL ? option->value : "");
    printf("  %3s %-32s %s\n", letter, usage, option->help);
}

void help_print_command(enum command command) {
    const struct command_row *row = &command_rows[command];
    printf("usage: tt-dprint %s [OPTION]... %s\n\n%c%s.\n%s\n\n", row->name, row->operands, toupper(row->summary[0]),
           row->summary + 1, row->details);
    FOR_EACH_OPTION(option) {
        if (option_is_for(option, command)) {
            print_option(option);
        }
    }
}
