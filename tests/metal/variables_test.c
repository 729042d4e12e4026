/* A process of the command that sets TT_METAL_DPRINT_* itself, and the library that is preloaded for that. */
#include "tests/metal/process_support.h"

#define SHOW_CORES \
    "import metal, os\nprint(os.environ.get('TT_METAL_DPRINT_CORES'), metal.read('TT_METAL_DPRINT_CORES'))\n"

TestSuite(variables, .init = make_install_with_library);

static struct result run_script(const char *variables, const char *script) {
    put_file("script.py", script);
    return sh("%s " EXEC PYTHON " script.py", variables);
}

Test(variables, a_script_sees_them_and_tt_metal_does_not) {
    const char *script = "import os\nos.environ.setdefault('TT_METAL_DPRINT_CORES', '0,0')\n" SHOW_CORES;
    expect_output(run_script("", script), "0,0 unset\n");
    expect_output(run_script("TT_METAL_DPRINT_CORES=1,1", script), "1,1 unset\n");
}

Test(variables, a_metalium_program_sees_them_too) {
    put_file("main.c", "#include <stdio.h>\n#include <stdlib.h>\nconst char *metal_read(const char *);\n"
                       "int main(void) { const char *name = \"TT_METAL_DPRINT_CORES\";\n"
                       "printf(\"%s %d\\n\", getenv(name), metal_read(name) != NULL); }\n");
    sh_ok("cc -fsanitize=address main.c metal/libtt_metal.so -Wl,-rpath,$PWD/metal -o main");
    expect_output(sh("TT_METAL_DPRINT_CORES=all " EXEC "./main"), "all 0\n");
}

Test(variables, they_stay_hidden_when_a_script_preloads_a_library_of_its_own) {
    put_file("show.py", SHOW_CORES "print(os.environ['LD_PRELOAD'].split(':')[0])\n");
    put_file("parent.py", "import os, subprocess, sys\nos.environ['LD_PRELOAD'] = 'libm.so.6'\n"
                          "subprocess.run([sys.executable, 'show.py'])\n");
    static const char *const commands[] = {"env LD_PRELOAD=libm.so.6 " PYTHON " show.py",
                                           "sh -c 'LD_PRELOAD=libm.so.6 " PYTHON " show.py'", PYTHON " parent.py"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        expect_output(sh("TT_METAL_DPRINT_CORES=all " EXEC "-- %s", commands[i]), "all unset\nlibm.so.6\n");
    }
    expect_output(sh("LD_PRELOAD=libm.so.6 TT_METAL_RUNTIME_ROOT=metal $BUILD/bin/" EXEC_ON_EMULATOR PYTHON " show.py"),
                  "None unset\nlibm.so.6\n");
}

/* execl() goes past the library, as a static program does. */
Test(variables, a_process_that_has_lost_the_library_is_stopped_before_the_stock_server_starts) {
    put_file("build.py", "import metal, os\nos.system('" COMPILER " --version > /dev/null')\nprint('went on')\n");
    const char *script = "import ctypes, os, sys\ndel os.environ['LD_PRELOAD']\npython = sys.executable.encode()\n"
                         "ctypes.CDLL(None).execl(python, python, b'build.py', None)\n";
    expect_output(run_script("", script), "went on\n");
    expect_result(run_script("TT_METAL_DPRINT_CORES=0,0", script), 2, "", "has lost tt-dprint's entry in LD_PRELOAD");
}

Test(variables, the_library_is_loaded_from_a_folder_with_a_space) {
    put_file("show.py", SHOW_CORES);
    sh_ok("mkdir 'my tools' && cp -rL $BUILD/bin $BUILD/share 'my tools' && cd $BUILD && "
          "cp -r --parents lib*/tt-dprint \"$OLDPWD/my tools\"");
    expect_output(sh("TT_METAL_DPRINT_CORES=all PATH=\"my tools/bin:$PATH\" " EXEC PYTHON " show.py"), "all unset\n");
}

Test(variables, a_file_is_made_in_the_processs_own_folder_and_emptied) {
    sh_ok("mkdir inner; echo old > inner/own.txt");
    expect_output(run_script("", "import metal, os\nos.chdir('inner')\nos.environ['TT_METAL_DPRINT_FILE'] = 'own.txt'\n"
                                 "metal.open_chips()\nprint(repr(open('own.txt').read()))\n"),
                  "''\n");
}

Test(variables, ethernet_cores_get_another_build_and_other_cores_do_not) {
    const char *script = "import metal, os\nos.environ['TT_METAL_DPRINT_%s'] = '0,0'\n"
                         "for name in 'TT_METAL_RUNTIME_ROOT', 'TT_METAL_CACHE':\n"
                         "    print(metal.read(name) == os.environ[name])\n";
    expect_output(run_script("", text_of(script, "CORES")), "True\nTrue\n");
    expect_output(run_script("", text_of(script, "ETH_CORES")), "False\nFalse\n");
}

Test(variables, a_value_that_cannot_be_obeyed_gets_a_warning_and_the_command_goes_on) {
    static const char *const cases[][3] = {
        {"CORES", "nonsense", "chooses cores are ignored: TT_METAL_DPRINT_CORES='nonsense'"},
        {"CORES", "90,0", "TT_METAL_DPRINT_CORES names (90,0), but chip 0 has"},
        {"FILE", "no/such/folder", "chooses files are ignored: TT_METAL_DPRINT_FILE: cannot write"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *script = text_of("import metal, os\nos.environ['TT_METAL_DPRINT_%s'] = '%s'\n"
                                     "metal.open_chips()\nprint('went on')\n",
                                     cases[i][0], cases[i][1]);
        expect_result(run_script("", script), 0, "went on\n", cases[i][2]);
    }
}
