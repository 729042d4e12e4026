/* Runs scripts under `exec` with a make-believe ttnn, so that all but the chip is real. */
#pragma once

#include <stdlib.h>

#include "tests/metal/process_support.h"

static inline void prepare_scripts(void) {
    make_install_with_library();
    setenv("PYTHONPATH", SOURCE_FOLDER "/tests/tensor/fake", 1);
    setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
}

/*
 * The body begins in line 10. `put(fill, at, value)` makes a tensor of 3x40 with one odd element, and `each(a, b)` one
 * that is filled differently on two chips.
 */
static inline void put_model(const char *name, uint32_t chips, const char *body) {
    put_file(name, text_of("import numpy as np, ttnn\n"
                           "from numpy import inf, nan\n"
                           "mesh = ttnn.MeshDevice(%u)\n"
                           "def put(fill=1, at=(), value=None, shape=(3, 40)):\n"
                           "    array = np.full(shape, float(fill))\n"
                           "    array[at] = fill if value is None else value\n"
                           "    return ttnn.from_torch(array, mesh)\n"
                           "def each(*fills): return ttnn.from_torch([np.full((3, 40), f) for f in fills], mesh)\n"
                           "BIG = 3e38\n"
                           "%s\n",
                           chips, body));
}

static inline struct result run_model(const char *options, const char *body) {
    put_model("model.py", 1, body);
    return sh(EXEC "%s -- " PYTHON " model.py", options);
}
