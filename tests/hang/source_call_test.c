/* The names that a kernel's source gives its buffers and semaphores. */
#include "host/watch/source_call.h"
#include "tests/support/shell.h"

static const char *subject(const char *text, uint32_t line, const char *function) {
    return text_of("%s", source_call_parse(text, line, function).subject);
}

Test(source_call, an_object_or_a_plain_argument_is_a_name) {
    cr_expect_str_eq(subject("int x;\n  ready_sem.wait(VALID);\n", 2, "wait"), "ready_sem");
    cr_expect_str_eq(subject("cb_wait_front( dfb::in0 , 1);", 1, "cb_wait_front"), "dfb::in0");
    cr_expect_str_eq(
        subject("noc_semaphore_wait(\n reinterpret_cast<volatile uint32_t*>(done),\n 1);", 3, "noc_semaphore_wait"),
        "done");
    cr_expect_str_eq(subject("noc_semaphore_set((volatile uint32_t*)get_semaphore(id), 0);", 1, "noc_semaphore_set"),
                     "id");
    cr_expect_str_eq(
        subject("noc_semaphore_inc<true>(get_noc_addr(x, y, done_sem, noc), 1);", 1, "noc_semaphore_inc<true>"),
        "done_sem");
}

Test(source_call, a_number_an_expression_or_another_call_is_none) {
    static const char *const texts[] = {
        "cb_wait_front(0, 1);",
        "cb_wait_front(tt::CBIndex::c_0, 1);",
        "cb_wait_front(first + i, 1);",
        "cb_wait_front(pick(i), 1);",
        "my_cb_wait_front(cb, 1);",
        "cb_wait_front(a, 1); cb_wait_front(b, 1);",
        "cb_wait_front(",
        "cb_wait_front<",
        "cb_wait_front(((",
        "cb_wait_front(static_cast<",
        "",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        cr_expect_str_empty(subject(texts[i], 1, "cb_wait_front"), "%s", texts[i]);
    }
}

Test(source_call, an_increment_by_a_negative_number_subtracts) {
    cr_expect(
        source_call_parse("noc_semaphore_inc(f(x, y), (uint32_t)(-(int32_t)n));", 1, "noc_semaphore_inc").subtracts);
    cr_expect_not(source_call_parse("noc_semaphore_inc(f(x, -y), n - 1);", 1, "noc_semaphore_inc").subtracts);
}
