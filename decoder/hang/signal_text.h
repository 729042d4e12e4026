/* Sentences about waits that another core or chip should end: semaphores, and the responses of a NoC. */
#pragma once

#include "decoder/hang/telling.h"

void tell_signal(const struct telling *telling);
void tell_overshoot(const struct telling *telling);
void tell_responses(const struct telling *telling);
