/*
 * tt-metal's releases disagree on what a print is, and no one set of macros takes every kernel that either takes.
 * DPRINT_DIALECT chooses a set. `run` and `exec` try another one when a kernel does not compile.
 */
#ifndef DPRINT_KERNEL_DIALECT_H
#define DPRINT_KERNEL_DIALECT_H

#define DPRINT_MIXED 0      /* both styles and all names. A print is an expression, and needs its semicolon */
#define DPRINT_STREAMS 59   /* tt-metal 0.59: DPRINT_MATH(x) is the bare statement x */
#define DPRINT_FORMATS 2026 /* tt-metal since mid-2026: a print is a block, and there is no stream style */

#ifndef DPRINT_DIALECT
#ifdef DPRINT_METAL_TREE_
#define DPRINT_DIALECT DPRINT_METAL_TREE_
#else
#define DPRINT_DIALECT DPRINT_MIXED
#endif
#endif

#if DPRINT_DIALECT != DPRINT_MIXED && DPRINT_DIALECT != DPRINT_STREAMS && DPRINT_DIALECT != DPRINT_FORMATS
#error "DPRINT_DIALECT is DPRINT_MIXED, DPRINT_STREAMS or DPRINT_FORMATS"
#endif

#endif
