/* Has the compiler wrapper make smaller builds: see host/exec/wrapper/program.h. */
#pragma once

/* Takes and returns paths with a line end between them. The answer is the caller's to free, and may be null. */
char *shrink_by_wrapper(const char *paths, unsigned long excess_bytes);
