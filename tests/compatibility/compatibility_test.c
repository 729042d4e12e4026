/* What an earlier release has stored still opens, whole. */
#include "tests/support/shell.h"

#define STORED SOURCE_FOLDER "/tests/compatibility"

Test(compatibility, every_capture_decodes_to_its_text) {
    expect_output(sh("for capture in $SOURCE/tests/compatibility/*/*.dplog; do "
                     "tt-dprint decode --time --location $capture 2> /dev/null | diff -a - ${capture%%dplog}txt; done"),
                  "");
}

Test(compatibility, every_member_of_the_json_is_still_there) {
    put_file("contains.py", "import json, sys\n"
                            "def has(new, old):\n"
                            "    if isinstance(old, dict): return all(has(new[key], old[key]) for key in old)\n"
                            "    if isinstance(old, list): return len(new) == len(old) and all(map(has, new, old))\n"
                            "    return new == old\n"
                            "old = [json.loads(line) for line in open(sys.argv[1])]\n"
                            "new = [r for r in map(json.loads, sys.stdin) if r['type'] in {o['type'] for o in old}]\n"
                            "for o in old: o['type'] == 'notice' and o.pop('text')\n"
                            "assert old and has(new, old), (old, new)\n");
    sh_ok("for capture in $SOURCE/tests/compatibility/*/*.dplog; do "
          "{ tt-dprint decode --format json $capture 2> /dev/null || true; } | " PYTHON
          " contains.py ${capture%%dplog}jsonl || exit; done");
}

static struct result dump_image(const char *release) {
    return sh("folder=" STORED "/%s && zcat $folder/hang.l1.gz > l1 && "
              "tt-dprint dump --image l1 --location $folder/elf/hang.elf | diff - $folder/hang.txt",
              release);
}

Test(compatibility, every_l1_image_is_dumped_as_it_was) {
    allow_message("prints lost");
    expect_result(dump_image("1"), 0, "", "0:0-0:BR: its kernel has not returned");
    expect_result(dump_image("2"), 0, "", "its kernel has not returned");
    expect_result(dump_image("3"), 0, "", "BR waits at count.c:8 for 1 page of CB 0");
}

Test(compatibility, a_kernel_of_an_earlier_wire_format_is_not_run) {
    expect_result(sh("tt-dprint run " STORED "/1/elf/hang.elf"), 2, "", "(wire format 1). Build it again");
}
