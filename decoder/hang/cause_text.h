/* Sentences that say why cores do not go on. */
#pragma once

#include "decoder/hang/telling.h"

/* Appends each sentence with a line end. Leave `core` and `risc` null. Some causes have nothing to say. */
void cause_append(struct telling telling);
