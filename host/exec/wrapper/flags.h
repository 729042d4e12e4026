/* The flags that the wrapper adds to a compilation. */
#pragma once

#include "host/exec/wrapper/call.h"

/* Adds the overlay's, and those that tell our headers which kernel this is. */
void flags_add(struct call *call);
