#include "host/exec/checks.h"

#include "util/file.h"

bool exec_checks_open(struct exec *exec, struct dprint_error *error) {
    SCOPED(bytes) path = {0};
    return !exec->live.checks.is_on ||
           file_make_directory(path_of(&path, "%s/" TENSOR_MAPS_FOLDER, exec->control.folder.data), error);
}

static bool open_kernel(void *context, const struct check_origin *origin, struct kernel_file *file) {
    const struct exec *exec = context;
    SCOPED(bytes) path = {0};
    struct dprint_error ignored; /* the server has said so */
    return kernel_file_open(file, builds_kernel_path(&exec->builds, origin->kernel, &path), &ignored);
}

static pid_t pid_of(void *context, uint32_t number) {
    const struct exec *exec = context;
    VECTOR_FOR(process, &exec->processes.processes) {
        if ((*process)->number == number) {
            return (*process)->pid;
        }
    }
    return 0;
}

void exec_checks_start(struct exec *exec) {
    struct checker *checker = &exec->service.checker;
    exec->news.has_checks = exec->live.checks.is_on;
    checker->kernels = (struct checked_kernels){.open = open_kernel, .context = exec};
    checker->writes = (struct writes){.control_folder = exec->control.folder.data, .pid_of = pid_of, .context = exec};
}
