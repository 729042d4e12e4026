/*
 * Parts of real models give plain tt-metal's bits under each way of watching them. Each is built four times, so by
 * default only those run that are closest to a limit. DPRINT_TEST_MODELS names others of models.py.
 */
#include <stdlib.h>

#include "tests/ttnn/ttnn.h"

#define MODELS TTNN_TESTS "/models.py "

/* In float32, tt-metal's attention updates two buffers in place, with no reserve and no wait. */
#define CHECK "--check --check-ignore unreserved-push:compute_common.hpp:1203,unwaited-pop:compute_common.hpp:535"

TestSuite(ttnn_models, .init = require_ttnn);

static void check_beside_plain(const char *names) {
    static const char *const ways[] = {"", "--find nan,inf", "--tensors values --capture c.dplog",
                                       "--tap all --tiles stats", CHECK};
    const char *script = text_of(MODELS "%s", names);
    const char *plain = sh_ok("\"$TTNN_PYTHON\" %s | grep checksum", script);
    allow_message("because with them it is too large for tt-metal");
    allow_message("without checks");
    allow_message("--check-ignore");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        expect_output(sh("%s > out && grep '^[a-z_0-9]* checksum' out", ttnn_command("", ways[i], script)), plain);
        cr_expect_eq(sh("grep -qE ' (tile|page) #' out").status == 0, strstr(ways[i], "--tap") != NULL);
    }
}

static const char *chosen_models(const char *usual) {
    return getenv("DPRINT_TEST_MODELS") != NULL ? getenv("DPRINT_TEST_MODELS") : usual;
}

Test(ttnn_models, on_wormhole) {
    check_beside_plain(chosen_models("attention attention_float32"));
}

/* ttsim 1.10 refuses an instruction of the encoder's layer_norm on a Blackhole. */
Test(ttnn_models, on_blackhole) {
    use_chip("bh");
    check_beside_plain(chosen_models("attention"));
}

/* ttsim 1.10 starts a Blackhole's Ethernet kernels itself, at the addresses of an older firmware. */
Test(ttnn_models, a_collective_on_two_blackholes) {
    if (getenv("TTSIM_FABRIC") == NULL) {
        skip_without("TTSIM_FABRIC, a ttsim of two Blackholes that leaves the go signal of Ethernet cores to tt-metal");
    }
    use_chip("bh");
    sh_ok("ln -sf \"$TTSIM_FABRIC\" bh/libttsim.so && cp " TTNN_TESTS
          "/two_blackholes.yaml bh/cluster_descriptor.yaml");
    check_beside_plain("all_gather");
}
