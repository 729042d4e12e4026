/* tt-metal's LLK sanitizer reports through prints alone. An error among them must fail the run all the same. */
#pragma once

#include "decoder/records/decoder_state.h"

/* For the decoder's present print, whose site `opens_sanitizer_report`. The notice comes once for each op. */
void sanitizer_judge_report(struct decoder *decoder, struct site *site);
