#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "host/cli/commands.h"
#include "host/cli/help.h"
#include "host/cli/parse.h"
#include "host/exec/exec.h"
#include "host/run/run.h"
#include "host/tool/say.h"
#include "host/tool/stop.h"

static int start_command(enum command command, const struct options *options) {
    switch (command) {
    case COMMAND_EXEC:
        return exec_serve_command(&options->live, &options->exec);
    case COMMAND_RUN:
        return run_kernels(&options->live, &options->run);
    case COMMAND_ATTACH:
        return command_attach(options);
    case COMMAND_DUMP:
        return command_dump(options);
    case COMMAND_DECODE:
        return command_decode(options);
    case COMMAND_DIFF:
        return command_diff(options);
    case COMMAND_INFO:
        return command_info(options);
    case COMMAND_CFLAGS:
        return command_cflags(options);
    case COMMAND_COUNT:
        break;
    }
    return STATUS_USAGE;
}

static int parse_and_start(enum command command, int argc, char **argv) {
    const struct command_row *row = &command_rows[command];
    SCOPED(options) options = {0};
    struct dprint_error error;
    if (!options_parse(&options, command, argc, argv, &error)) {
        return say_failure(&error);
    }
    if (options.help) {
        help_print_command(command);
        return STATUS_DONE;
    }
    if (options.operand_count < row->fewest_operands || options.operand_count > row->most_operands) {
        say(DPRINT_RUN_FAILED, "too %s operands. Usage: tt-dprint %s [OPTION]... %s",
            options.operand_count < row->fewest_operands ? "few" : "many", row->name, row->operands);
        return STATUS_USAGE;
    }
    return start_command(command, &options);
}

/* COMMAND_COUNT if there is none. */
static enum command find_command(const char *name) {
    enum command command = 0;
    while (command < COMMAND_COUNT && strcmp(name, command_rows[command].name) != 0) {
        command++;
    }
    return command;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        help_print_overview(stderr);
        return STATUS_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0) {
        enum command topic = argc > 2 ? find_command(argv[2]) : COMMAND_COUNT;
        if (topic != COMMAND_COUNT) {
            help_print_command(topic);
        } else {
            help_print_overview(stdout);
        }
        return STATUS_DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("tt-dprint %s\n", dprint_version());
        return STATUS_DONE;
    }
    enum command command = find_command(argv[1]);
    if (command == COMMAND_COUNT && argv[1][0] == '-') {
        say(DPRINT_RUN_FAILED, "a command comes first, as in `tt-dprint exec %s ...`", argv[1]);
        return STATUS_USAGE;
    }
    if (command == COMMAND_COUNT) {
        say(DPRINT_RUN_FAILED, "there is no command `%s`. `tt-dprint --help` lists the commands", argv[1]);
        return STATUS_USAGE;
    }
    return parse_and_start(command, argc - 1, argv + 1);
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
