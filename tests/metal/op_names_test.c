/* Op names from a log in the inspector's form. */
#include <fcntl.h>
#include <unistd.h>

#include "host/exec/op_names.h"
#include "tests/support/shell.h"

#define LOG "mesh_workloads_log.yaml"
#define ENTRY(id, name) "- runtime_entry:\n    runtime_id: " #id "\n    name: " name "\n    timestamp_ns: 10" #id "\n"

static struct op_names names;

static void follow(const char *text) {
    put_file(LOG, text);
    op_names_follow(&names, LOG);
}

Test(op_names, a_log_is_followed_as_it_grows_and_when_it_starts_anew) {
    follow(ENTRY(1, "Add") "- runtime_entry:\n    runtime_id: 2\n    name: Mat");
    cr_expect_str_eq(op_names_find(&names, 1), "Add");
    cr_expect_null(op_names_find(&names, 2));
    sh_ok("echo mul >> " LOG);
    cr_expect_str_eq(op_names_find(&names, 2), "Matmul");
    sh_ok("printf '%%s' '" ENTRY(6, "Last") "' >> " LOG " && rm " LOG);
    follow(ENTRY(3, "Sum") ENTRY(4, "Max") ENTRY(5, "Min") ENTRY(4294967295, "Huge"));
    cr_expect_str_eq(op_names_find(&names, 3), "Sum");
    cr_expect_str_eq(op_names_find(&names, 6), "Last");
    cr_expect_null(op_names_find(&names, 1024)); /* which is op 1 in the other numbering */
    cr_expect_null(op_names_find(&names, UINT32_MAX));
}

Test(op_names, ids_that_carry_the_chip_are_known_by_the_first) {
    follow(ENTRY(1, "Add") ENTRY(2, "Sum") ENTRY(2048, "Late"));
    cr_expect_str_eq(op_names_find(&names, 1025), "Add");
    cr_expect_str_eq(op_names_find(&names, 2048), "Sum");
}

Test(op_names, a_log_that_another_run_has_replaced_is_still_the_one_that_is_read) {
    put_file(LOG, ENTRY(1, "Ours"));
    const int writer = open(LOG, O_WRONLY | O_APPEND | O_CLOEXEC);
    op_names_follow(&names, LOG);
    cr_assert_eq(unlink(LOG), 0);
    put_file(LOG, ENTRY(1, "Theirs") ENTRY(2, "Theirs"));
    dprintf(writer, ENTRY(2, "Later"));
    cr_expect_str_eq(op_names_find(&names, 1), "Ours");
    cr_expect_str_eq(op_names_find(&names, 2), "Later");
    close(writer);
}

Test(op_names, a_log_is_unreadable_only_if_it_has_ops_and_gives_no_name) {
    follow("- mesh_workload_created:\n    mesh_workload_id: 0\n");
    cr_expect_null(op_names_find(&names, 1));
    cr_expect_not(op_names_are_unreadable(&names));
    follow("- runtime_entry: {runtime_id: 1, name: Add}\n");
    cr_expect_null(op_names_find(&names, 1));
    cr_expect(op_names_are_unreadable(&names));
}
