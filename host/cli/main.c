#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "host/cli/commands.h"
#include "host/cli/say.h"
#include "host/cli/stop.h"

static const struct command {
    const char *name;
    enum command_bit bit;
    int (*run)(const struct arguments *arguments);
    size_t fewest_operands, most_operands;
    const char *operands, *summary, *details;
} commands[] = {
    {"run", RUN, command_run, 1, SIZE_MAX, "[RISC=]KERNEL...", "build kernels, run them and show their prints",
     "A KERNEL is a .c, .cpp or ELF file with `void kernel_main(void)`. NC=reader.cpp places it on one RISC.\n"
     "The default device is emu:wormhole.\n"},
    {"exec", EXEC, command_exec, 1, SIZE_MAX, "-- COMMAND...", "serve the prints of an unmodified tt-metal program",
     "It finds the tt-metal that the command would use, such as its Python's ttnn. The exit status is the command's.\n"
     "The default device is pcie, or the libttsim.so that TT_METAL_SIMULATOR names.\n"},
    {"attach", ATTACH, command_attach, 1, SIZE_MAX, "ELF...", "serve kernels that something else started",
     "An ELF may be a folder of them. It ends at Ctrl-C or --timeout. The default device is pcie.\n"},
    {"dump", DUMP, command_dump, 1, SIZE_MAX, "ELF...", "show what is still in the rings; writes nothing to the chip",
     "An ELF may be a folder of them. The default device is pcie.\n"},
    {"decode", DECODE, command_decode, 1, SIZE_MAX, "CAPTURE...", "show captures",
     "`-` is standard input. Several captures are merged.\n"},
    {"diff", DIFF, command_diff, 2, 2, "A B", "compare two captures, or a capture's tiles with a .npy file",
     "The exit status is 1 if they differ.\n"},
    {"info", INFO, command_info, 0, SIZE_MAX, "[CAPTURE...]",
     "show the grid, address ranges and selection; or what a capture holds", "The default device is emu:wormhole.\n"},
    {"cflags", CFLAGS, command_cflags, 0, 1, "[RISC]", "print the compiler flags for a kernel in your own build",
     "RISC is the one to build for, by default the first of --riscs. The default device is emu:wormhole.\n"},
};

static void print_overview(FILE *out) {
    fputs("usage: tt-dprint COMMAND [OPTION]... [OPERAND]...\n\nA debug print server and decoder for Tenstorrent "
          "chips.\n\n",
          out);
    for (const struct command *command = commands; command < commands + COUNT_OF(commands); command++) {
        fprintf(out, "  %-7s %-17s %s\n", command->name, command->operands, command->summary);
    }
    fputs("\nTT_METAL_DPRINT_CORES, _ETH_CORES, _CHIPS and _RISCVS choose whose prints are shown; by default, all.\n"
          "`tt-dprint COMMAND --help` lists a command's options, and `tt-dprint --version` gives the version.\n"
          "Exit status: 0 done; 1 the run or the data failed; 2 bad usage, environment or kernel source.\n",
          out);
}

static int print_help(const struct command *command) {
    printf("usage: tt-dprint %s [OPTION]... %s\n\n%c%s.\n%s\n", command->name, command->operands,
           command->summary[0] - 'a' + 'A', command->summary + 1, command->details);
    arguments_print_help(stdout, command->bit);
    return STATUS_DONE;
}

static int run_command(const struct command *command, int argc, char **argv) {
    struct arguments arguments;
    struct dprint_error error;
    int status = STATUS_USAGE;
    if (!arguments_parse(&arguments, command->bit, argc, argv, &error)) {
        status = say_failure(&error);
    } else if (option_value(&arguments, OPTION_HELP) != NULL) {
        status = print_help(command);
    } else if (arguments.operand_count < command->fewest_operands || arguments.operand_count > command->most_operands) {
        say(DPRINT_RUN_FAILED, "too %s operands. Usage: tt-dprint %s [OPTION]... %s",
            arguments.operand_count < command->fewest_operands ? "few" : "many", command->name, command->operands);
    } else {
        status = command->run(&arguments);
    }
    arguments_free(&arguments);
    return status;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_USAGE;
    }
    bool wants_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0;
    for (const struct command *command = commands; command < commands + COUNT_OF(commands); command++) {
        if (argc > 1 + wants_help && strcmp(argv[1 + wants_help], command->name) == 0) {
            return wants_help ? print_help(command) : run_command(command, argc - 1, argv + 1);
        }
    }
    if (wants_help) {
        print_overview(stdout);
    } else if (strcmp(argv[1], "--version") == 0) {
        printf("tt-dprint %s\n", dprint_version());
    } else {
        say(DPRINT_RUN_FAILED, "there is no command `%s`. `tt-dprint --help` lists the commands", argv[1]);
        return STATUS_USAGE;
    }
    return STATUS_DONE;
}

/* Or the next file that we open would take a closed stream's number, and its text. Using the stream still fails. */
static void occupy_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

int main(int argc, char **argv) {
    struct dprint_error error;
    occupy_closed_streams();
    signal(SIGCHLD, SIG_DFL); /* while it is ignored, no child has an exit status */
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail_system(&error, "cannot write standard output");
        status = say_failure(&error);
    }
    stop_raise_unanswered();
    say_raise_closed_pipe();
    return status;
}
