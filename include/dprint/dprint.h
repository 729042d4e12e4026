/* The host library. A kernel includes <dprint/kernel.h> instead. */
#ifndef DPRINT_H
#define DPRINT_H

#include <dprint/diff.h>
#include <dprint/elf_search.h>
#include <dprint/filter.h>
#include <dprint/find.h>
#include <dprint/printer.h>
#include <dprint/reader.h>
#include <dprint/server.h>
#include <dprint/tensor.h>

#endif
