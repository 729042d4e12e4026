/* Parts of real models give plain tt-metal's bits under each way of watching them. Each takes minutes when cold. */
#include <stdlib.h>

#include "tests/ttnn/ttnn.h"

#define MODELS TTNN_TESTS "/models.py "

TestSuite(ttnn_models, .init = require_ttnn);

static void check_beside_plain(const char *chip, const char *names) {
    static const char *const ways[] = {"", "--tap all --tiles stats", "--find nan,inf"};
    const char *script = text_of(MODELS "%s", names);
    if (chip != NULL) {
        use_chip(chip);
    }
    const char *plain = sh_ok("\"$TTNN_PYTHON\" %s | grep checksum", script);
    /* A kernel at the limit does without taps, and a tapped one waits for the host. */
    allow_message("did not fit");
    allow_message("waited for room");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        expect_output(sh("%s > out && grep checksum out", ttnn_command("", ways[i], script)), plain);
        cr_expect_eq(atoi(sh("grep -c -m1 ' tile #' out").out), strstr(ways[i], "--tap") != NULL);
    }
}

#define ATTENTION "attention attention_bfloat16 attention_float32"

Test(ttnn_models, an_encoder_layer_on_wormhole) {
    check_beside_plain("wh", "encoder");
}

Test(ttnn_models, an_encoder_layer_on_blackhole) {
    check_beside_plain("bh", "encoder");
}

Test(ttnn_models, causal_attention_on_wormhole) {
    check_beside_plain("wh", ATTENTION);
}

Test(ttnn_models, causal_attention_on_blackhole) {
    check_beside_plain("bh", ATTENTION);
}

Test(ttnn_models, a_convolution_stem_on_wormhole) {
    check_beside_plain("wh", "stem");
}

Test(ttnn_models, a_convolution_stem_on_blackhole) {
    check_beside_plain("bh", "stem");
}

/* ttsim 1.10 starts a Blackhole's Ethernet kernels itself, at the addresses of an older firmware. */
Test(ttnn_models, a_collective_on_two_blackholes) {
    if (getenv("TTSIM_FABRIC") == NULL) {
        skip_without("TTSIM_FABRIC, a ttsim of two Blackholes that leaves the go signal of Ethernet cores to tt-metal");
    }
    use_chip("bh");
    sh_ok("ln -sf \"$TTSIM_FABRIC\" bh/libttsim.so && cp " TTNN_TESTS
          "/two_blackholes.yaml bh/cluster_descriptor.yaml");
    check_beside_plain(NULL, "all_gather");
}
