#include "host/exec/build/wait_patches.h"

#define INCLUDES "tt_metal/hw/inc/"
#define DATAFLOW INCLUDES "{api/dataflow/,}dataflow_api.h"
#define SEMAPHORE_OBJECT INCLUDES "api/dataflow/{noc_semaphore,semaphore_dm_impl}.h"
#define REMOTE_BUFFER INCLUDES "api/remote_circular_buffer.h"
#define ASSERTS INCLUDES "{debug/assert,api/debug/assert,internal/debug/assert_common}.h"
#define COMPUTE_IO "tt_metal/hw/ckernels/{wormhole_b0,blackhole}/metal/llk_io/llk_io_{unpack,pack}.h"
#define COMPUTE_REGISTERS INCLUDES "api/compute/reg_api.h"
#define LLK "tt_metal/tt-llk/tt_llk_{wormhole_b0,blackhole}/"
#define FABRIC_SENDER "tt_metal/fabric/hw/inc/edm_fabric/edm_fabric_worker_adapters.hpp"

#define BLANK "[[:space:]]*"
#define BLOCK "\\{[^{}]*\\}"

/*
 * A loop with this condition. `mark` is the kind, the key and the wanted value, and may use the condition's groups,
 * which start at \3.
 */
#define DO_WHILE(condition, mark) \
    "do (" BLOCK ") while \\((" condition ")\\);", "DPRINT_DO_WHILE_(" mark ", (\\2), \\1)"
#define WHILE(condition, mark) "while \\(()(" condition ")\\)(;|" BLANK BLOCK ")", "DPRINT_WHILE_(" mark ", (\\2), \\4)"

/* Puts a statement at the start of a function. */
#define AT_START(signature, statement) signature "\\([^{};]*\\)" BLANK "\\{", "\\0 " statement ";"

#define NOC_IS_BUSY(counter) "!ncrisc_noc_" counter "\\((noc|noc_idx)\\)"

static const struct patch patches[] = {
    /* Circular buffers. The buffer objects call the same functions. */
    {DATAFLOW, DO_WHILE("pages_received < num_pages", "PAGES, operand, num_pages")},
    {DATAFLOW, DO_WHILE("free_space_pages < num_pages", "ROOM, operand, num_pages")},
    {COMPUTE_IO, DO_WHILE("num_tiles_recv < num_tiles_u", "PAGES, operand, num_tiles_u")},
    {COMPUTE_IO, DO_WHILE("free_tiles < num_tiles", "ROOM, operand, num_tiles")},
    {DATAFLOW, AT_START("void cb_push_back", "DPRINT_NOTE_USE_(PUSH, operand)")},
    {DATAFLOW, AT_START("void cb_pop_front", "DPRINT_NOTE_USE_(POP, operand)")},
    {COMPUTE_IO, AT_START("void llk_push_tiles", "DPRINT_NOTE_USE_(PUSH, operand)")},
    {COMPUTE_IO, AT_START("void llk_pop_tiles", "DPRINT_NOTE_USE_(POP, operand)")},

    /* Semaphores. */
    {DATAFLOW, DO_WHILE("\\(\\*sem_addr\\) != val", "SEMAPHORE_EQUAL, sem_addr, val")},
    {DATAFLOW, DO_WHILE("\\(\\*sem_addr\\) < val", "SEMAPHORE_LEAST, sem_addr, val")},
    {SEMAPHORE_OBJECT, DO_WHILE("\\(?\\*sem_addr\\)? < value", "SEMAPHORE_LEAST, sem_addr, value")},
    {DATAFLOW, AT_START("_t get_semaphore", "DPRINT_NOTE_USE_(SEMAPHORE, semaphore_id)")},
    {DATAFLOW, AT_START("void noc_(semaphore_(inc|set_)[a-z_]*|inline_dw_write)", "DPRINT_NOTE_USE_(SIGNAL, 0)")},
    {DATAFLOW, AT_START("void noc_semaphore_set", "DPRINT_NOTE_USE_(LOCAL_SIGNAL, 0)")},
    {SEMAPHORE_OBJECT, AT_START("void up", "DPRINT_NOTE_USE_(LOCAL_SIGNAL, 0)")},

    /* NoC barriers. Where two RISCs share a NoC, or a transaction has an id, there is no one count to wait for. */
    {DATAFLOW, WHILE(NOC_IS_BUSY("reads_flushed"), "NOC_READS, \\3, noc_reads_num_issued[\\3]")},
    {DATAFLOW, WHILE(NOC_IS_BUSY("nonposted_writes_flushed"), "NOC_WRITES, \\3, noc_nonposted_writes_acked[\\3]")},
    {DATAFLOW, WHILE(NOC_IS_BUSY("nonposted_atomics_flushed"), "NOC_ATOMICS, \\3, noc_nonposted_atomics_acked[\\3]")},
    {DATAFLOW, WHILE(NOC_IS_BUSY("[a-z]*_writes_sent"), "NOC, \\3, 0")},
    {DATAFLOW, WHILE("!ncrisc_noc_[a-z_]*_transaction_id_[a-z]*\\((noc), trid\\)", "NOC, \\3, 0")},
    {DATAFLOW, DO_WHILE("!ncrisc_dynamic_noc_[a-z_]*\\((noc|noc_idx)\\)", "NOC, \\3, 0")},
    {DATAFLOW, WHILE("!ncrisc_dynamic_noc_[a-z_]*\\((noc|noc_idx)\\)", "NOC, \\3, 0")},

    /* Waits for another core or chip, whose side cannot be read here. */
    {REMOTE_BUFFER, DO_WHILE("num_pages_recv < num_pages_wait", "REMOTE_PAGES, cb_id, num_pages")},
    {REMOTE_BUFFER, DO_WHILE("free_pages < num_pages_wait", "REMOTE_ROOM, cb_id, num_pages")},
    {FABRIC_SENDER, WHILE("!this->edm_has_space_for_packet(<1>)?\\(\\)", "FABRIC, 0, 0")},

    /* The compute side. */
    {LLK "{common/inc/cunpack_common,common/inc/cmath_common,llk_lib/llk_math_common}.h",
     WHILE("semaphore_read\\(semaphore::([A-Z_]*)\\) [<=>]+ [a-z_0-9]+", "COPROCESSOR, 0, 0")},
    {LLK "common/inc/ckernel.h", AT_START("void tensix_sync", "DPRINT_MARK_SCOPE_(COPROCESSOR)")},
    {LLK "common/inc/ckernel.h", AT_START("_t mailbox_read", "DPRINT_MARK_SCOPE_(MAILBOX)")},
    {COMPUTE_REGISTERS, "MATH\\(\\(llk_math_wait_for_dest_available\\(\\)\\)\\);", "MATH(DPRINT_MARK_QUEUED_()); \\0"},
    {COMPUTE_REGISTERS, "PACK\\(\\(llk_packer_wait_for_math_done\\(\\)\\)\\);", "PACK(DPRINT_MARK_QUEUED_()); \\0"},

    /* Assertions: the watcher's, the lightweight form, and the LLK's own. */
    {ASSERTS, "assert_and_hang\\(__LINE__", "DPRINT_MARK_ASSERT_(), \\0"},
    {ASSERTS, "\\? (lightweight_assert_trap\\(\\)|\\(\\{ asm\\(\"ebreak\"\\); \\}\\))", "? DPRINT_TRAP_(\\1)"},
    {ASSERTS, "if defined\\(LIGHTWEIGHT_KERNEL_ASSERTS\\)", "\\0 || DPRINT_TURNS_ASSERTS_ON_"},
    {ASSERTS, "(#define ASSERT\\(condition, \\.\\.\\.\\))\n", "\\1 DPRINT_OPTIONAL_ASSERT_(condition)"},
    {"tt_metal/tt-llk/common/llk_assert.h", "asm volatile\\(\"ebreak\"\\);", "DPRINT_TRAP_(({ \\0 }));"},
};

const struct patch_set wait_patches = {"dprint/tt_metal_waits.hpp", patches, COUNT_OF(patches), NULL, 0};
