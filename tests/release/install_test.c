/* The product as others get it. */
#include "tests/support/shell.h"

#define HELLO "hello from (0,0): mask 0x002a, scale 0.50\n"

/* Builds the examples as a project of their own, and uses them and the tool. */
static void check_examples(const char *cmake_options, const char *tool) {
    sh_ok("cmake -G Ninja -S examples -B built %s && cmake --build built", cmake_options);
    expect_output(sh("built/embed built/hello.elf 2>&1"), "BR, line 7: " HELLO);
    expect_output(
        sh("%s run --capture c.dplog examples/hello.c && %s decode c.dplog && built/largest c.dplog", tool, tool),
        "0:0-0:BR: " HELLO "0:0-0:BR: " HELLO "0.5, on core (0,0) at examples/hello.c:7\n");
}

/* Debug information names the sources, and nothing else may. */
static void check_names_no_checkout(const char *folder) {
    expect_output(sh("find %s -type l -lname '/*'; grep -rlF -e $SOURCE -e $BUILD %s || true", folder, folder), "");
}

Test(install, works_after_a_move_and_names_no_checkout) {
    sh_ok("cmake --install $BUILD --prefix $PWD/first --strip && mv first moved && cp -r "
          "moved/share/doc/tt-dprint/examples . && "
          "strip --strip-debug $(find moved -name '*.a')");
    check_names_no_checkout("moved");
    check_examples("-DCMAKE_PREFIX_PATH=$PWD/moved", "moved/bin/tt-dprint");
    expect_lacks(sh_ok("moved/bin/tt-dprint cflags"), SOURCE_FOLDER);
    sh_ok("export PKG_CONFIG_PATH=$(dirname $PWD/$(find moved -name dprint.pc)); "
          "c++ -std=c++17 -Wall -Wextra -Werror -fsyntax-only -include dprint/dprint.h -x c++ /dev/null $(pkg-config "
          "--cflags dprint) && "
          "cc examples/largest.c $(pkg-config --cflags --libs dprint) -o largest && "
          "LD_LIBRARY_PATH=$(pkg-config --variable libdir dprint) ./largest c.dplog");
}

Test(install, fetch_content_builds_it_from_a_git_url) {
    sh_ok("mkdir origin && tar -C $SOURCE -c CMakeLists.txt cmake decoder docs host include kernel util | tar -C "
          "origin -x "
          "&& cd "
          "origin && "
          "git init -q -b main && git add . && git -c user.name=test -c user.email=test@localhost commit -qm all && "
          "cp -r $SOURCE/examples ..");
    put_file("fetch.cmake",
             "include_guard(GLOBAL)\ninclude(FetchContent)\n"
             "FetchContent_Declare(dprint GIT_REPOSITORY file://${CMAKE_SOURCE_DIR}/../origin GIT_TAG main)\n"
             "FetchContent_MakeAvailable(dprint)\n");
    check_examples("-DCMAKE_PROJECT_dprint-examples_INCLUDE=$PWD/fetch.cmake",
                   "built/_deps/dprint-build/bin/tt-dprint");
}

Test(install, the_deb_has_every_part_and_its_dependencies) {
    static const char *const parts[] = {"bin/tt-dprint",           "/libdprint.so.3",       "/libdprint.a",
                                        "include/dprint/server.h", "print/dprint/kernel.h", "pkgconfig/dprint.pc",
                                        "/dprint-config.cmake",    "man1/tt-dprint.1",      "completions/tt-dprint",
                                        "tt-dprint/libttsim.so"};
    sh_ok("cpack --config $BUILD/CPackConfig.cmake -B . && dpkg-deb -x *.deb root");
    const char *contents = sh_ok("dpkg-deb -c *.deb");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        expect_has(contents, parts[i]);
    }
    expect_has(sh_ok("dpkg-deb -f *.deb Depends"), "libzstd1");
    expect_output(sh("root/usr/bin/tt-dprint run $SOURCE/examples/hello.c"), "0:0-0:BR: " HELLO);
}

Test(install, the_libraries_export_what_the_headers_declare_and_no_more) {
    const char *declared =
        sh_ok("cat $SOURCE/include/dprint/*.h | grep '^DPRINT_API' | grep -o 'dprint_[a-z_]*(' | tr -d '(' | sort");
    cr_expect_gt(count_of(declared, "\n"), 30);
    expect_output(sh("nm -D --defined-only -j $BUILD/libdprint.so | sort"), declared);
    expect_output(sh("nm -g --defined-only -j $BUILD/libdprint.a | sort"), declared);
    expect_has(sh_ok("readelf -d $BUILD/libdprint.so"), "soname: [libdprint.so.3]");
}

/* Whatever these do, a binding in another language can do too. */
#define CLIENT_FILES "cli/decode cli/diff cli/info_capture show/filter show/show show/tally show/tile_files"

Test(install, the_commands_that_show_filter_and_compare_use_only_exported_calls) {
    sh_ok("nm -D --defined-only -j $BUILD/libdprint.so | sort > exported && "
          "cd $BUILD/CMakeFiles && nm -g --defined-only -j $(find dprint_objects.dir -name '*.o' ! -path '*/util/*') | "
          "sort -u | comm -23 - $OLDPWD/exported > $OLDPWD/private && "
          "nm -u -j $(printf 'tt-dprint.dir/host/%%s.c.o ' " CLIENT_FILES ") | sort -u > $OLDPWD/used");
    expect_has(sh_ok("cat private"), "\nrender_record\n");
    expect_has(sh_ok("comm -12 used exported"), "\ndprint_filter_keeps\n");
    expect_output(sh("comm -12 used private"), "");
    /* An inline function would leave no symbol. */
    expect_output(sh("cd $SOURCE/host && for name in " CLIENT_FILES "; do cat $name.[ch]; done | "
                     "sed -n '/^#include \"/{/\"util\\//d; /\"host\\/\\(cli\\|show\\|tool\\)\\//d; p}'"),
                  "");
}
