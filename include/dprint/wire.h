/* What a kernel leaves in L1 and in its ELF file. docs/wire-format.md explains it; these headers define it. */
#ifndef DPRINT_WIRE_H
#define DPRINT_WIRE_H

#include <dprint/arch.h>
#include <dprint/wire/arguments.h>
#include <dprint/wire/block.h>
#include <dprint/wire/records.h>
#include <dprint/wire/section.h>
#include <dprint/wire/sites.h>

#endif
