#include "tests/ttnn/ttnn.h"

#include <stdlib.h>

void require_ttnn(void) {
    if (getenv("TTNN_PYTHON") == NULL || getenv("TTSIM_DIR") == NULL) {
        skip_without("TTNN_PYTHON, a Python with ttnn and its compiler, and TTSIM_DIR");
    }
    enter_test_folder();
    const char *cache = getenv("TTNN_CACHE");
    setenv("TT_METAL_CACHE", cache != NULL ? cache : BUILD_FOLDER "/tests/ttnn-cache", 1);
    setenv("TT_METAL_DISABLE_SFPLOADMACRO", "1", 1); /* ttsim lacks that instruction */
    setenv("TT_METAL_INSPECTOR_RPC", "0", 1);        /* it would open a port */
    setenv("TT_LOGGER_LEVEL", "error", 1);
    setenv("LOGURU_LEVEL", "ERROR", 1);
    setenv("PYTHONPATH", TTNN_TESTS, 1);
    setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
    use_chip("wh");
}

void use_chip(const char *chip) {
    const char *descriptor = strcmp(chip, "wh") == 0 ? "wormhole_b0_80_arch.yaml" : "blackhole_140_arch.yaml";
    sh_ok("mkdir -p %s && ln -sf \"$TTSIM_DIR/libttsim_%s.so\" %s/libttsim.so && "
          "ln -sf \"$(\"$TTNN_PYTHON\" " TTNN_TESTS "/root.py)/tt_metal/soc_descriptors/%s\" %s/soc_descriptor.yaml",
          chip, chip, chip, descriptor, chip);
    char *folder = realpath(chip, NULL);
    setenv("TT_METAL_SIMULATOR", text_of("%s/libttsim.so", folder), 1);
    free(folder);
}

const char *ttnn_command(const char *variables, const char *options, const char *script) {
    return text_of("env %s tt-dprint exec %s -- \"$TTNN_PYTHON\" %s", variables, options, script);
}

struct result run_ttnn(const char *variables, const char *options, const char *script) {
    return sh("%s", ttnn_command(variables, options, script));
}

const char *put_script(const char *body) {
    put_file("script.py", text_of("import ttnn\nfrom programs import *\ndevice = ttnn.open_device(device_id=0)\n%s\n"
                                  "ttnn.close_device(device)\n",
                                  body));
    return "script.py";
}
