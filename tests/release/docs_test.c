/* The manual tells the truth: its commands give the output that it shows, its links lead somewhere, and it is whole. */
#include <glob.h>
#include <stdlib.h>

#include "host/cli/table.h"
#include "tests/support/shell.h"

/* "..." in the pattern stands for anything. */
static bool matches(const char *pattern, const char *text) {
    const char *gap = strstr(pattern, "...");
    if (gap == NULL) {
        return strcmp(pattern, text) == 0;
    }
    if (strncmp(pattern, text, (size_t)(gap - pattern)) != 0) {
        return false;
    }
    text += gap - pattern;
    for (pattern = gap + 3; (gap = strstr(pattern, "...")) != NULL; pattern = gap + 3) {
        if ((text = memmem(text, strlen(text), pattern, (size_t)(gap - pattern))) == NULL) {
            return false;
        }
        text += gap - pattern;
    }
    return strlen(text) >= strlen(pattern) && strcmp(text + strlen(text) - strlen(pattern), pattern) == 0;
}

/* A page's `console` blocks are one session in a fresh folder. The script echoes each command, as the page does. */
static bool check_page(const char *page) {
    const char *shown = sh_ok("sed -n '/^```console/,/^```$/p' %s | sed '/^```/d'", page);
    put_file("shown", shown);
    const char *given =
        sh("rm -rf session && mkdir session && cp -r $SOURCE/examples session && cd session && "
           "while IFS= read -r line <&3; do echo \"$line\"; eval \"${line#$ }\" 2>&1; done 3< <(grep '^\\$ ' ../shown)")
            .out;
    cr_expect(matches(shown, given), "%s shows:\n%s\nbut its commands give:\n%s", page, shown, given);
    return *shown != 0;
}

Test(docs, commands_give_what_is_shown) {
    glob_t pages;
    size_t with_commands = check_page(SOURCE_FOLDER "/README.md");
    cr_assert_eq(glob(SOURCE_FOLDER "/docs/*.md", 0, NULL, &pages), 0);
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        with_commands += check_page(pages.gl_pathv[i]);
    }
    globfree(&pages);
    cr_expect_gt(with_commands, 5);
}

Test(docs, links_lead_somewhere_and_the_readme_lists_every_page) {
    put_file(
        "links.py",
        "import pathlib, re, sys\nroot = pathlib.Path(sys.argv[1])\n"
        "for page in [*root.glob('*.md'), *root.glob('docs/*.md')]:\n"
        "    if page.name != 'README.md' and f'({page.relative_to(root)})' not in (root / 'README.md').read_text(): "
        "print(page)\n"
        "    for path, anchor in re.findall(r'\\]\\((?!http)([^)#]*)#?([^)]*)\\)', page.read_text()):\n"
        "        target = page.parent / path if path else page\n"
        "        headings = re.findall(r'^#+ (.*)', target.read_text(), re.M) if anchor else []\n"
        "        anchors = [re.sub(r'[^\\w-]', '', h.lower().replace(' ', '-')) for h in headings]\n"
        "        if not target.exists() or anchor and anchor not in anchors: print(page, path, anchor)\n");
    expect_output(sh(PYTHON " links.py $SOURCE"), "");
}

Test(docs, the_manual_stays_short) {
    cr_expect_lt(strtoul(sh_ok("cat $SOURCE/docs/*.md | wc -w"), NULL, 10), 23700);
}

Test(docs, the_help_the_man_page_and_the_manual_have_every_option) {
    const char *help = sh_ok("for command in exec run dump decode diff; do tt-dprint $command --help; done");
    const char *page = sh_ok("tr -d '\\\\' < $BUILD/tt-dprint.1");
    const char *manual = sh_ok("tr '`' ' ' < $SOURCE/docs/command-line.md");
    FOR_EACH_OPTION(option) {
        expect_has(help, text_of(" %s ", option->name));
        expect_has(page, text_of(".BI %s ", option->name));
        expect_has(manual, text_of(" %s ", option->name));
    }
}

Test(docs, bash_completes_commands_options_and_choices) {
    put_file("complete.sh",
             ". $BUILD/completion.bash\nCOMP_WORDS=(tt-dprint \"$@\") COMP_CWORD=$#\n"
             "_tt_dprint tt-dprint \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"\necho \"${COMPREPLY[*]}\"\n");
    expect_output(sh("bash complete.sh d; bash complete.sh decode --fo; bash complete.sh run --tiles h; bash "
                     "complete.sh run --cb ''; bash complete.sh run --device emu:p; bash complete.sh exec --find n"),
                  "dump decode diff\n--format --follow\nheatmap\n\nemu:p150 emu:p300\nnan nan,inf\n");
}
