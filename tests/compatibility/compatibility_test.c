/* What was written against a release, or by it, still works. */
#include "tests/support/rig.h"

#define FIRST "$SOURCE/tests/compatibility/1"

Test(compatibility, every_capture_decodes_to_its_text) {
    expect_output(sh("for capture in $SOURCE/tests/compatibility/*/*.dplog; do "
                     "tt-dprint decode --time --location $capture 2> /dev/null | diff -a - ${capture%%dplog}txt; done"),
                  "");
}

Test(compatibility, every_member_of_the_json_is_still_there) {
    put_file("contains.py", "import json, sys\nold = [json.loads(line) for line in open(sys.argv[1])]\n"
                            "new = [r for r in map(json.loads, sys.stdin) if r['type'] in {o['type'] for o in old}]\n"
                            "assert len(old) == len(new) != 0\n"
                            "for o, n in zip(old, new): assert all(n[k] == o[k] for k in o if (o['type'], k) != "
                            "('notice', 'text')), (o, n)\n");
    sh_ok("for capture in $SOURCE/tests/compatibility/*/*.dplog; do "
          "{ tt-dprint decode --format json $capture || true; } | " PYTHON
          " contains.py ${capture%%dplog}jsonl || exit; done");
}

Test(compatibility, the_first_releases_kernels) {
    expect_output(sh("cd " FIRST " && tt-dprint run --args 7 $(cat run.args) | sort -s -k1,1 | sed 's/[0-9]* "
                     "cycles/N cycles/' | diff - run.txt"),
                  "");
}

Test(compatibility, the_first_releases_host_program) {
    const char *elf = build_kernel("k.c", "", "DPRINT(\"served {}\\n\", 1);");
    expect_output(sh("cc -std=c11 -Wall -Wextra -Werror -I$SOURCE/include " FIRST
                     "/host.c -L$BUILD -ldprint -o host && "
                     "LD_LIBRARY_PATH=$BUILD ./host %s " FIRST "/kernels.dplog | diff - " FIRST "/host.txt",
                     elf),
                  "");
}
