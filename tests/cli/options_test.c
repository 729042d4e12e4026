/* The command line, as the commands get it. */
#include <dprint/wire.h>
#include <getopt.h>

#include "host/cli/parse.h"
#include "tests/support/shell.h"

static struct options options;
static struct dprint_error error;

/* `words` starts with the command's name, and ends with null. */
static bool parse(enum command command, char **words) {
    int count = 0;
    while (words[count] != NULL) {
        count++;
    }
    options_free(&options);
    optind = 0;
    return options_parse(&options, command, count, words, &error);
}

#define PARSE(command, ...) parse(command, (char *[]){"command", __VA_ARGS__, NULL})

Test(options, finds_add_up) {
    cr_assert(PARSE(COMMAND_EXEC, "--find", "nan", "--find", " Inf "));
    cr_expect_eq(options.exec.finds, DPRINT_FOUND_NAN | DPRINT_FOUND_INFINITY);
}

Test(options, tapped_buffers_add_up) {
    const struct given_numbers *tapped = &options.exec.tapped_buffers;
    cr_assert(PARSE(COMMAND_EXEC, "--tap", "2", "--tap", "16-17"));
    cr_expect(!tapped->all && number_list_has(&tapped->list, 2) && number_list_has(&tapped->list, 17));
    cr_expect_not(number_list_has(&tapped->list, 3));
    cr_expect(PARSE(COMMAND_EXEC, "--tap", "all", "--tap", "2") && tapped->all);
    cr_expect(PARSE(COMMAND_EXEC, "--tap", "2", "--tap", "all") && tapped->all);
}

Test(options, cores_and_riscs_add_up) {
    expect_output(run_c("--on 0,0 --on 1,0 --riscs BR --riscs NC", "DPRINT(\"x\\n\");"), "x\nx\nx\nx\n");
}

Test(options, arguments_add_up) {
    const char *body = CODE(DPRINT("{} {}\n", get_arg_val(0), get_arg_val(1)););
    expect_output(run_c("--args 1 --args 2", body), "1 2\n");
}

Test(options, what_follows_the_command_of_exec_is_its_own) {
    cr_assert(PARSE(COMMAND_EXEC, "--context", "python", "--time"));
    cr_expect(options.show.context && !options.show.time && options.operand_count == 2);
}
