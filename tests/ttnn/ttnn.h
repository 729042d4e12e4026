/* Runs scripts that use the real ttnn wheel, on Tenstorrent's simulator. */
#pragma once

#include "tests/support/shell.h"

#define TTNN_TESTS SOURCE_FOLDER "/tests/ttnn"

/* A suite's `.init`. It skips the test without TTNN_PYTHON and TTSIM_DIR. */
void require_ttnn(void);

/*
 * Sets the variables with which ttnn runs on a simulated "wh" or "bh", for the rest of the test. require_ttnn() has
 * chosen "wh". All tests share one kernel cache: $TTNN_CACHE, or else a folder in the build tree.
 */
void use_chip(const char *chip);

/*
 * Runs `tt-dprint exec OPTIONS -- $TTNN_PYTHON SCRIPT`. `variables` is as "TT_METAL_DPRINT_CORES=0,0", and `script`
 * may have arguments. A script can import tests/ttnn/programs.py.
 */
struct result run_ttnn(const char *variables, const char *options, const char *script);

/* The same command, for child_start() or a pipeline. */
const char *ttnn_command(const char *variables, const char *options, const char *script);

/* Writes script.py, in which `device` is open and programs.py is imported, and returns its name. */
const char *put_script(const char *body);
