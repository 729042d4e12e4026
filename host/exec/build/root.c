#include "host/exec/build/root.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/exec/build/tree.h"
#include "util/file.h"
#include "util/process.h"
#include "util/processes.h"
#include "util/scanner.h"
#include "util/subprocess.h"

#define OLD_ROOT_VARIABLE "TT_METAL_HOME"
#define PACKAGED_ROOT "/usr/libexec/tt-metalium"
#define LIBRARY "libtt_metal.so"
#define HEAD_BYTES 65536u /* enough for a script's first lines, and for the libraries that a small program names */

/*
 * Importing ttnn would take a second. A wheel holds the root; in a source tree the package is <root>/ttnn/ttnn. The
 * answer follows a NUL, since Python's start may write too. Its slow shutdown is left out.
 */
#define FIND_TTNN \
    "import os, sys\n" \
    "sys.path = [folder for folder in sys.path if folder]\n" \
    "spec = next(filter(None, (finder.find_spec('ttnn', None) for finder in sys.meta_path)))\n" \
    "package = os.path.dirname(os.path.realpath(spec.origin))\n" \
    "root = package if os.path.isdir(package + '/tt_metal') else os.path.dirname(os.path.dirname(package))\n" \
    "os.write(1, b'\\0' + os.fsencode(root))\n" \
    "os._exit(0)\n"

/* As in python, python3 or /opt/venv/bin/python3.12. */
static bool names_python(const char *word) {
    const char *name = basename(word);
    const size_t stem = strlen("python");
    return strncmp(name, "python", stem) == 0 && name[stem + strspn(name + stem, "0123456789.")] == 0;
}

/* When an interpreter's path is too long for "#!", pip writes a shell script whose second line names it. */
static bool find_interpreter(char *script, struct bytes *python) {
    const char *pip_form = "\n'''exec' ";
    char *line_end = script + strcspn(script, "\n");
    char *line =
        strncmp(line_end, pip_form, strlen(pip_form)) == 0 ? line_end + strlen(pip_form) : script + strlen("#!");
    const char *separators = *line == '"' ? "\"" : " \t";
    line[strcspn(line, "\r\n")] = 0;
    for (const char *word = NULL; (word = strsep(&line, separators)) != NULL;) {
        if (names_python(word)) {
            path_of(python, "%s", word);
            return true;
        }
    }
    return false;
}

enum program { PROGRAM_OTHER, PROGRAM_PYTHON, PROGRAM_METALIUM };

/* For PROGRAM_PYTHON, `path` becomes the interpreter's. */
static enum program classify(struct bytes *path) {
    char head[HEAD_BYTES + 1] = "";
    if (names_python(bytes_string(path))) {
        return PROGRAM_PYTHON;
    }
    FILE *file = fopen(bytes_string(path), "re");
    if (file == NULL) {
        return PROGRAM_OTHER;
    }
    size_t size = fread(head, 1, HEAD_BYTES, file);
    fclose(file);
    if (strncmp(head, "#!", 2) == 0) {
        return find_interpreter(head, path) ? PROGRAM_PYTHON : PROGRAM_OTHER;
    }
    return memmem(head, size, LIBRARY, strlen(LIBRARY)) != NULL ? PROGRAM_METALIUM : PROGRAM_OTHER;
}

static bool has_match(const char *pattern) {
    glob_t found;
    const bool any = glob(pattern, 0, NULL, &found) != GLOB_NOMATCH;
    globfree(&found);
    return any;
}

/* Whether Python could find a ttnn before it comes to its environment's own packages. */
static bool may_look_elsewhere(const char *const *environment) {
    SCOPED(bytes) pattern = {0};
    for (const char *folder = environment_get(environment, "PYTHONPATH"); folder != NULL;) {
        const int length = (int)strcspn(folder, ":");
        if (has_match(path_of(&pattern, "%.*s%s/ttnn*", length, folder, length == 0 ? "." : ""))) {
            return true;
        }
        folder = folder[length] == ':' ? folder + length + 1 : NULL;
    }
    const char *home = environment_get(environment, "HOME");
    return home == NULL || environment_get(environment, "PYTHONHOME") != NULL ||
           environment_get(environment, "PYTHONUSERBASE") != NULL ||
           has_match(path_of(&pattern, "%s/.local/lib/python*/site-packages/*ttnn*", home));
}

/* Starting Python is a third of what `exec` costs before its command. A wheel in a venv or in conda needs no asking. */
static bool find_wheel_beside(const char *python, const char *const *environment, struct bytes *root) {
    SCOPED(bytes) pattern = {0};
    const int folder = (int)(basename(python) - python);
    if (folder == 0 || may_look_elsewhere(environment) ||
        !(file_exists("%.*s../pyvenv.cfg", folder, python) || file_exists("%.*s../conda-meta", folder, python))) {
        return false;
    }
    if (has_match(path_of(&pattern, "%.*s../lib/python3*/site-packages/easy-install.pth", folder, python))) {
        return false; /* it may put a checkout first */
    }
    glob_t found;
    bool is_only =
        glob(path_of(&pattern, "%.*s../lib/python3*/site-packages/ttnn", folder, python), 0, NULL, &found) == 0;
    for (size_t i = 1; is_only && i < found.gl_pathc; i++) {
        is_only = file_is_same(found.gl_pathv[0], found.gl_pathv[i]);
    }
    SCOPED_MEMORY char *real = is_only ? realpath(found.gl_pathv[0], NULL) : NULL;
    globfree(&found);
    return real != NULL && file_exists("%s/__init__.py", real) && tree_is_at(path_of(root, "%s", real));
}

static bool ask_python(const char *python, const char *const *environment, struct bytes *root) {
    SCOPED(bytes) output = {0};
    struct subprocess process = {0};
    struct dprint_error ignored;
    const char *argv[] = {python, "-c", FIND_TTNN, NULL};
    if (!subprocess_start(&process, (char *const *)argv, environment, &ignored) ||
        subprocess_finish(&process, &output) != 0) {
        return false;
    }
    const char *answer = memrchr(bytes_string(&output), 0, output.size);
    return answer != NULL && tree_is_at(path_of(root, "%s", answer + 1));
}

/*
 * ttnn takes the root from its own place, whatever TT_METAL_HOME or the current folder is. The interpreter may come
 * late in the command, as in `mpirun -n 2 pytest`. A command that names none, such as a shell script, has PATH's.
 */
static bool find_with_python(char *const *command, const char *const *environment, struct bytes *root) {
    SCOPED(bytes) path = {0};
    enum program program = PROGRAM_OTHER;
    for (char *const *word = command; *word != NULL && program == PROGRAM_OTHER; word++) {
        if (process_find_program(*word, environment, &path)) {
            program = classify(&path);
        }
    }
    if (program == PROGRAM_OTHER && process_find_program("python3", environment, &path)) {
        program = PROGRAM_PYTHON;
    }
    return program == PROGRAM_PYTHON && (find_wheel_beside(bytes_string(&path), environment, root) ||
                                         ask_python(bytes_string(&path), environment, root));
}

static bool take_variable(const char *variable, const char *value, struct bytes *root, struct dprint_error *error) {
    if (!tree_is_at(value)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "%s is '%s', which has no " METAL_HEADERS ". It must name tt-metal's folder", variable,
                           value);
    }
    path_of(root, "%s", value);
    return true;
}

bool root_find(char *const *command, const char *const *environment, struct bytes *root, struct dprint_error *error) {
    const char *named = environment_get(environment, ROOT_VARIABLE);
    if (named != NULL) {
        return take_variable(ROOT_VARIABLE, named, root, error);
    }
    if (find_with_python(command, environment, root)) {
        return true;
    }
    named = environment_get(environment, OLD_ROOT_VARIABLE);
    if (named != NULL) {
        return take_variable(OLD_ROOT_VARIABLE, named, root, error);
    }
    if (tree_is_at(path_of(root, ".")) || tree_is_at(path_of(root, PACKAGED_ROOT))) {
        return true;
    }
    return dprint_fail(error, DPRINT_ERROR_USAGE,
                       "cannot find the tt-metal that `%s` uses: no Python of that command has ttnn, and the current "
                       "folder has no " METAL_HEADERS ". Set " ROOT_VARIABLE " to tt-metal's folder",
                       command[0]);
}

/* In a wheel and in a source tree, the library lies in a folder under the root. */
static bool cut_to_tree(char *path) {
    for (char *slash = NULL; (slash = strrchr(path, '/')) != NULL;) {
        *slash = 0;
        if (tree_is_at(path)) {
            return true;
        }
    }
    return false;
}

bool root_check_process(pid_t process, const char *root, const char *const *environment, struct dprint_error *error) {
    SCOPED(bytes) path = {0};
    bool differs = environment_get(environment, ROOT_VARIABLE) == NULL &&
                   processes_find_library(process, LIBRARY, &path) && !path.failed && cut_to_tree(path.data) &&
                   !file_is_same(path.data, root);
    if (differs) {
        dprint_fail(error, DPRINT_ERROR_USAGE,
                    "the command has loaded the tt-metal in %s, but was given the kernels and firmware of %s. "
                    "Set " ROOT_VARIABLE " to the one that it is to use",
                    path.data, root);
    }
    return !differs;
}
