#include "host/exec/build/patch_table.h"

#include "util/error.h"

#define INCLUDES "tt_metal/hw/inc/"
#define DATAFLOW INCLUDES "{api/dataflow/,}dataflow_api.h"
#define SEMAPHORE_CLASS INCLUDES "api/dataflow/{noc_semaphore,semaphore_dm_impl}.h"
#define REMOTE_BUFFER INCLUDES "{api/remote_circular_buffer,remote_circular_buffer_api}.h"
#define CIRCULAR_BUFFER_CLASS INCLUDES "api/dataflow/circular_buffer.h"
#define DATAFLOW_BUFFER_CLASS INCLUDES "api/dataflow/dataflow_buffer.h"
#define DATAFLOW_BUFFER_METHODS INCLUDES "internal/tt-1xx/dataflow_buffer.inl"
#define ASSERTS INCLUDES "{debug/assert,api/debug/assert,internal/debug/assert_common}.h"
#define COMPUTE_BUFFERS "tt_metal/{hw/inc/api/compute,include/compute_kernel_api}/cb_api.h"
#define COMPUTE_REGISTERS INCLUDES "api/compute/reg_api.h"
#define PACKER "tt_metal/hw/ckernels/%s*/metal/llk_io/llk_io_pack.h"
#define UNPACKER "tt_metal/hw/ckernels/%s*/metal/llk_io/llk_io_unpack.h"
#define LLK "tt_metal/tt-llk/tt_llk_%s*/"
#define FABRIC_SENDER "tt_metal/fabric/hw/inc/edm_fabric/edm_fabric_worker_adapters.hpp"
#define FABRIC "tt_metal/fabric/hw/inc/"
#define MUX_INTERFACE FABRIC "tt_fabric_mux_interface.hpp"
#define MUX_SENDER FABRIC "tt_fabric_mux_v2_sender.hpp"
#define PACKET_HEADER "tt_metal/{hw/inc/hostdev,fabric}/fabric_edm_packet_header.hpp"
#define RAW_DATAFLOW INCLUDES "{internal/dataflow/dataflow_api_raw,api/dataflow/dataflow_api}.h"
#define TRANSFERS INCLUDES "{internal/dataflow/dataflow_api_raw,api/dataflow/{dataflow_api,noc}}.h"
#define NOC_COMMANDS INCLUDES "internal/tt-1xx/%s/noc_nonblocking_api.h"
#define SOCKETS INCLUDES "api/socket_api.h"
#define PIPES INCLUDES "api/dataflow/{prefetcher_pipe,cross_node_dfb}.h"

#define BLANK "[[:space:]]*"
#define NAME "[[:alnum:]_]+"

/* The start of a function, with a group for the name of each of its first parameters. */
#define PARAMETER "[^,()]*[[:space:]*&](" NAME ")" BLANK
#define TAKES_ONE "^[^(]*\\(" PARAMETER "[,)]"
#define TAKES_TWO "^[^(]*\\(" PARAMETER "," PARAMETER "[,)]"

/* Each of these is the rest of a row: a function's name, and what to do in it. */
#define IN_FUNCTION(function, pattern_, group_, before, after) \
    function, .group = group_, before, after, .pattern = pattern_
#define IN_FILE(name, pattern_, before, after) name, true, .group = 1, before, after, .pattern = pattern_
#define OPTIONAL .is_optional = true
#define AT_START(function, call) IN_FUNCTION(function, "^[^{]*(\\{)", 1, "", " " call ";")
#define AT_START_WITH_ONE(function, call) IN_FUNCTION(function, TAKES_ONE "[^{]*(\\{)", 2, "", " " call ";")
#define AT_START_WITH_TWO(function, call) IN_FUNCTION(function, TAKES_TWO "[^{]*(\\{)", 3, "", " " call ";")

/* These are whole rows, for loops with this condition. It is the first group after those of `lead`. */
#define WHILE(condition) "while" BLANK "\\(" BLANK "(" condition ")" BLANK "\\)"
#define LOOP(kind, tree, files, function, lead, group, condition, key_and_wanted) \
    DPRINT_WAIT_##kind, tree, files, \
        IN_FUNCTION(function, lead WHILE(condition), group, "DPRINT_HOOK_WAIT_(" #kind ", " key_and_wanted ", ", ")")
#define BUFFER_LOOP(kind, files, function) \
    LOOP(kind, ANY_TREE, files, function, TAKES_ONE ".*", 2, NAME " < (" NAME ")", "\\1, \\3")
#define REMOTE_LOOP(kind, function) \
    LOOP(kind, ANY_TREE, REMOTE_BUFFER, function, TAKES_TWO ".*", 3, NAME " < " NAME, "\\1, \\2")
#define SEMAPHORE_LOOP(kind, tree, files, function, comparison) \
    LOOP(kind, tree, files, function, "", 1, "\\(?\\*(" NAME ")\\)? " comparison " (" NAME ")", "\\2, \\3")
#define NOC_LOOP(kind, function, test, wanted) \
    LOOP(kind, ANY_TREE, DATAFLOW, "noc_async_" function, "", 1, "!ncrisc_" test "\\((" NAME ")(, " NAME ")?\\)", \
         "\\2, " wanted)
#define PLAIN_LOOP(kind, files, name, condition) \
    DPRINT_WAIT_##kind, NEW_TREE, files, IN_FILE(name, WHILE(condition), "DPRINT_HOOK_WAIT_(" #kind ", 0, 0, ", ")")
#define FINAL_LOOP(kind, files, name, condition) \
    DPRINT_WAIT_##kind, NEW_TREE, files, IN_FILE(name, "(" WHILE(condition) ")", "DPRINT_HOOK_STALL_(" #kind "); ", "")
#define STALL(kind, files, function) \
    DPRINT_WAIT_##kind, NEW_TREE, files, AT_START(function, "DPRINT_HOOK_STALL_(" #kind ")")
#define POLL(kind, files, function) \
    DPRINT_WAIT_##kind, NEW_TREE, files, \
        IN_FUNCTION(function, "(noc_async_read_barrier\\([^()]*\\))", 1, "DPRINT_HOOK_POLL_(" #kind ", ", ")")
#define USE(use, tree, files, function) \
    DPRINT_USE_##use, tree, files, AT_START(function, "DPRINT_HOOK_USE_(" #use ", 0)")

#define TAKES_SITE(function, parameter) \
    IN_FUNCTION(function, "^([^)]*)\\)", 1, "DPRINT_HOOK_INLINE_ ", " DPRINT_HOOK_" parameter "_")
#define PASSES_SITE(function, callee) \
    IN_FUNCTION(function, "[ ({](" callee "\\([^()]*)\\)", 1, "", " DPRINT_HOOK_SITE_ARGUMENT_")
/* For --check. The watcher has a macro at each transfer, whose arguments are those that a hook needs. */
#define CHECK(files, function, call) HOOK_CHECKS, NEW_TREE, files, AT_START_WITH_TWO(function, call)
#define CHECK_POLL(function, produces) \
    HOOK_CHECKS, NEW_TREE, DATAFLOW, \
        IN_FUNCTION(function, TAKES_TWO ".*return ([^;]*);", 3, "DPRINT_HOOK_GRANT_(" produces ", \\1, \\2, ", ")")
#define CHECK_POINTER(function, produces) \
    HOOK_CHECKS, NEW_TREE, DATAFLOW, AT_START_WITH_ONE(function, "DPRINT_HOOK_POINTER_(" produces ", \\1)")
#define CHECK_TRANSFER(macro, start_of_call) \
    HOOK_CHECKS, NEW_TREE, TRANSFERS, \
        IN_FILE("DEBUG_SANITIZE_NOC_" macro, "(DEBUG_SANITIZE_NOC_" macro ")\\(([^;]*)\\);", start_of_call "\\2); ", \
                "")
#define PACKERS_PUSH "llk_push_tiles<false, false>"

const struct patch patch_table[] = {
    /* Circular buffers. Every other way to wait, push or pop ends in these functions. */
    {BUFFER_LOOP(PAGES, DATAFLOW, "cb_wait_front")},
    {BUFFER_LOOP(PAGES, UNPACKER, "llk_wait_tiles")},
    {BUFFER_LOOP(ROOM, DATAFLOW, "cb_reserve_back")},
    {BUFFER_LOOP(ROOM, PACKER, "llk_wait_for_free_tiles")},
    {DPRINT_USE_PUSH, ANY_TREE, DATAFLOW, AT_START_WITH_TWO("cb_push_back", "DPRINT_HOOK_PUSH_(\\1, \\2)")},
    {DPRINT_USE_PUSH, ANY_TREE, PACKER, AT_START_WITH_TWO("llk_push_tiles", "DPRINT_HOOK_PUSH_(\\1, \\2)")},
    {DPRINT_USE_POP, ANY_TREE, DATAFLOW, AT_START_WITH_TWO("cb_pop_front", "DPRINT_HOOK_POP_(\\1, \\2)")},
    {DPRINT_USE_POP, ANY_TREE, UNPACKER, AT_START_WITH_TWO("llk_pop_tiles", "DPRINT_HOOK_POP_(\\1, \\2)")},

    /* Each function on the way to a push hands its caller's site down. */
    {HOOK_PUSH_SITE, ANY_TREE, DATAFLOW, TAKES_SITE("cb_push_back", "CALLERS_SITE")},
    {HOOK_PUSH_SITE, ANY_TREE, PACKER, TAKES_SITE("llk_push_tiles", "CALLERS_SITE")},
    {HOOK_PUSH_SITE, ANY_TREE, COMPUTE_BUFFERS, TAKES_SITE("cb_push_back", "CALLERS_SITE")},
    {HOOK_PUSH_SITE, ANY_TREE, COMPUTE_BUFFERS, PASSES_SITE("cb_push_back", PACKERS_PUSH)},
    {HOOK_PUSH_SITE, NEW_TREE, CIRCULAR_BUFFER_CLASS, TAKES_SITE("push_back", "CALLERS_SITE")},
    {HOOK_PUSH_SITE, NEW_TREE, CIRCULAR_BUFFER_CLASS, PASSES_SITE("push_back", PACKERS_PUSH)},
    {HOOK_PUSH_SITE, NEW_TREE, CIRCULAR_BUFFER_CLASS, PASSES_SITE("push_back", "cb_push_back")},
    {HOOK_PUSH_SITE, NEW_TREE, DATAFLOW_BUFFER_CLASS, TAKES_SITE("push_back", "CALLERS_SITE")},
    {HOOK_PUSH_SITE, NEW_TREE, DATAFLOW_BUFFER_CLASS, PASSES_SITE("push_back", "push_back_impl")},
    {HOOK_PUSH_SITE, NEW_TREE, DATAFLOW_BUFFER_CLASS,
     IN_FILE("push_back_impl", "void (push_back_impl\\([^()]*)\\)", "DPRINT_HOOK_INLINE_ ",
             " DPRINT_HOOK_GIVEN_SITE_")},
    {HOOK_PUSH_SITE, NEW_TREE, DATAFLOW_BUFFER_METHODS, TAKES_SITE("DataflowBuffer::push_back_impl", "GIVEN_SITE")},
    {HOOK_PUSH_SITE, NEW_TREE, DATAFLOW_BUFFER_METHODS, PASSES_SITE("DataflowBuffer::push_back_impl", PACKERS_PUSH)},
    {HOOK_PUSH_SITE, NEW_TREE, DATAFLOW_BUFFER_METHODS, PASSES_SITE("DataflowBuffer::push_back_impl", "cb_push_back")},

    /* Semaphores. */
    {SEMAPHORE_LOOP(SEMAPHORE_EQUAL, ANY_TREE, DATAFLOW, "noc_semaphore_wait", "!=")},
    {SEMAPHORE_LOOP(SEMAPHORE_LEAST, ANY_TREE, DATAFLOW, "noc_semaphore_wait_min", "<")},
    {DPRINT_WAIT_SEMAPHORE_LEAST, NEW_TREE, SEMAPHORE_CLASS,
     IN_FILE("Semaphore::down", WHILE("\\(?\\*sem_addr\\)? < value"),
             "DPRINT_HOOK_WAIT_(SEMAPHORE_LEAST, sem_addr, value, ", ")")},
    {DPRINT_USE_SEMAPHORE, ANY_TREE, DATAFLOW, AT_START_WITH_ONE("get_semaphore", "DPRINT_HOOK_USE_(SEMAPHORE, \\1)")},
    {DPRINT_USE_SIGNAL, ANY_TREE, DATAFLOW, AT_START("noc_semaphore_@(inc|set_)*", "DPRINT_HOOK_USE_(SIGNAL, 0)")},
    {DPRINT_USE_SIGNAL, ANY_TREE, DATAFLOW, AT_START("noc_inline_dw_write", "DPRINT_HOOK_USE_(SIGNAL, 0)")},
    {DPRINT_USE_LOCAL_SIGNAL, ANY_TREE, DATAFLOW, AT_START("noc_semaphore_set", "DPRINT_HOOK_USE_(LOCAL_SIGNAL, 0)")},
    {DPRINT_USE_LOCAL_SIGNAL, NEW_TREE, SEMAPHORE_CLASS, AT_START("up", "DPRINT_HOOK_USE_(LOCAL_SIGNAL, 0)")},
    {USE(FABRIC_SIGNAL, NEW_TREE, PACKET_HEADER, "to_noc_*@(atomic_inc|inline_write)")},
    {USE(FABRIC_SIGNAL, NEW_TREE, FABRIC "{linear,mesh}/api.h", "fabric_*@(atomic_inc|inline_write)?(_with_state)")},
    {USE(MULTICAST, ANY_TREE, DATAFLOW, "noc_semaphore_*_multicast*")},
    {USE(MULTICAST, NEW_TREE, RAW_DATAFLOW, "noc_@(async_write_multicast|inline_mcast_dw_write)*")},

    /* NoC barriers. Where two RISCs share a NoC, or a transaction has an id, there is no one count to wait for. */
    {NOC_LOOP(NOC_READS, "@(read|full)_barrier", "noc_reads_flushed", "noc_reads_num_issued[\\2]")},
    {NOC_LOOP(NOC_WRITES, "@(write|full)_barrier", "noc_nonposted_writes_flushed", "noc_nonposted_writes_acked[\\2]")},
    {NOC_LOOP(NOC_ATOMICS, "@(atomic|full)_barrier", "noc_nonposted_atomics_flushed",
              "noc_nonposted_atomics_acked[\\2]")},
    {NOC_LOOP(NOC, "@(*writes_flushed|full_barrier)", "noc_[a-z]*_writes_sent", "0")},
    {NOC_LOOP(NOC, "@(*writes_flushed|*_barrier)", "dynamic_noc_[a-z_]*", "0")},
    {NOC_LOOP(NOC, "*_@(barrier|flushed)_with_trid", "noc_[a-z_]*_transaction_id_[a-z]*", "0")},

    /* Waits for another core or chip, whose side cannot be read here. */
    {REMOTE_LOOP(REMOTE_PAGES, "remote_cb_wait_front")},
    {REMOTE_LOOP(REMOTE_ROOM, "remote_cb_reserve_back")},
    {DPRINT_WAIT_FABRIC, ANY_TREE, FABRIC_SENDER, AT_START("wait_for_empty_write_slot", "DPRINT_HOOK_STALL_(FABRIC)")},
    {STALL(FABRIC, MUX_SENDER, "wait_for_empty_write_slot"), OPTIONAL},
    {FINAL_LOOP(FABRIC_CLOSE, FABRIC_SENDER, "close_finish", "\\*this->worker_teardown_addr != 1")},
    {FINAL_LOOP(FABRIC_CLOSE, MUX_SENDER, "close", "\\*teardown_ptr != 1"), OPTIONAL},
    {STALL(FABRIC_READY, MUX_INTERFACE, "wait_for_fabric_endpoint_ready")},
    {POLL(FABRIC_READY, MUX_INTERFACE, "wait_for_fabric_endpoint_ready")},
    {STALL(FABRIC_READY, MUX_SENDER, "wait_until_ready_blocking"), OPTIONAL},
    {POLL(FABRIC_READY, MUX_SENDER, "wait_until_ready_blocking"), OPTIONAL},
    {USE(MUX_END, NEW_TREE, MUX_INTERFACE, "fabric_endpoint_terminate")},
    {DPRINT_WAIT_HEADER_POOL, NEW_TREE, FABRIC "packet_header_pool.h",
     IN_FILE("PacketHeaderPool", "(while \\(1\\))", "DPRINT_HOOK_GIVE_UP_(HEADER_POOL); ", "")},
    {STALL(SOCKET_PAGES, SOCKETS, "socket_wait_for_pages"), OPTIONAL},
    {PLAIN_LOOP(SOCKET_PAGES, SOCKETS, "set_receiver_socket_page_size", "bytes_recv < bytes_adjustment"), OPTIONAL},
    {PLAIN_LOOP(SOCKET_ROOM, SOCKETS, "socket_reserve_pages", "bytes_free < num_bytes"), OPTIONAL},
    {PLAIN_LOOP(SOCKET_ROOM, SOCKETS, "socket_barrier", "socket.bytes_sent != \\*bytes_acked_ptr"), OPTIONAL},
    {PLAIN_LOOP(PIPE_PAGES, PIPES, "wait_front", "[^;{}]* < units_needed|num_pages_recv < adjustment"), OPTIONAL},
    {PLAIN_LOOP(PIPE_ROOM, PIPES, "reserve_back", "(\\((num_units|cap) -|static_cast)[^;{}]*[^;{} ]"), OPTIONAL},
    {STALL(PIPE_ROOM, PIPES, "barrier"), OPTIONAL},
    {LOOP(REMOTE_ROOM, NEW_TREE, REMOTE_BUFFER, "remote_cb_sender_barrier", TAKES_ONE ".*", 2,
          "\\*" NAME " != \\*" NAME, "\\1, 0")},

    /* The compute side. */
    {DPRINT_WAIT_COPROCESSOR, NEW_TREE, LLK "{common/inc/c{unpack,math}_common,llk_lib/llk_math_common}.h",
     IN_FILE("semaphore_read", WHILE("semaphore_read\\(semaphore::" NAME "\\) [<=>]+ " NAME),
             "DPRINT_HOOK_WAIT_(COPROCESSOR, 0, 0, ", ")")},
    {DPRINT_WAIT_COPROCESSOR, NEW_TREE, LLK "common/inc/ckernel.h",
     AT_START("tensix_sync", "DPRINT_HOOK_STALL_(COPROCESSOR)")},
    {DPRINT_WAIT_MAILBOX, NEW_TREE, LLK "common/inc/ckernel.h",
     AT_START("mailbox_read", "DPRINT_HOOK_STALL_(MAILBOX)")},
    {DPRINT_WAIT_QUEUED, NEW_TREE, COMPUTE_REGISTERS, AT_START("tile_regs_acquire", "MATH(DPRINT_HOOK_QUEUED_())")},
    {DPRINT_WAIT_QUEUED, NEW_TREE, COMPUTE_REGISTERS, AT_START("tile_regs_wait", "PACK(DPRINT_HOOK_QUEUED_())")},

    /* Assertions: the watcher's, the lightweight form, the switch for that, and the LLK's own. */
    {DPRINT_WAIT_ASSERT, ANY_TREE, ASSERTS,
     IN_FILE("ASSERT", "(assert_and_hang)\\(__LINE__", "DPRINT_HOOK_FAILURE_(), ", "")},
    {DPRINT_WAIT_ASSERT, NEW_TREE, ASSERTS,
     IN_FILE("ASSERT", "\\? (lightweight_assert_trap\\(\\)|\\(\\{ asm\\(\"ebreak\"\\); \\}\\))", "DPRINT_HOOK_TRAP_(",
             ")")},
    {DPRINT_WAIT_ASSERT, NEW_TREE, ASSERTS,
     IN_FILE("ASSERT", "if (defined\\(LIGHTWEIGHT_KERNEL_ASSERTS\\))", "", " || DPRINT_HOOK_TURNS_ASSERTS_ON_")},
    {DPRINT_WAIT_ASSERT, OLD_TREE, ASSERTS,
     IN_FILE("ASSERT", "(#define ASSERT\\(condition, \\.\\.\\.\\))\n", "", " DPRINT_HOOK_ASSERT_(condition)")},
    {DPRINT_WAIT_ASSERT, NEW_TREE, "tt_metal/tt-llk/common/llk_assert.h",
     IN_FILE("LLK_ASSERT", "(asm volatile\\(\"ebreak\"\\);)", "DPRINT_HOOK_TRAP_(({ ", " }));")},

    /* A shorter start-up pays for the code that all of a kernel's marks share. */
    {HOOK_START_UP, NEW_TREE, INCLUDES "internal/firmware_common.h",
     AT_START_WITH_ONE("do_crt1", "DPRINT_HOOK_START_UP_(\\1)")},

    /* --check. Pushes and pops have their hooks above. */
    {HOOK_CHECKS, NEW_TREE, INCLUDES "internal/firmware_common.h",
     AT_START("wait_for_go_message", "DPRINT_HOOK_BEFORE_GO_()")},
    {HOOK_EARLY_CHECKS, NEW_TREE, "tt_metal/hw/firmware/src/tt-1xx/{br,ncr,tr}isck.cc",
     IN_FILE("WAYPOINT", "(WAYPOINT\\(\"KD\"\\))", "DPRINT_HOOK_RETURN_(); ", "")},
    {CHECK(DATAFLOW, "cb_reserve_back", "DPRINT_HOOK_CLAIM_(true, \\1, \\2)")},
    {CHECK(PACKER, "llk_wait_for_free_tiles", "DPRINT_HOOK_CLAIM_(true, \\1, \\2)")},
    {CHECK(DATAFLOW, "cb_wait_front", "DPRINT_HOOK_CLAIM_(false, \\1, \\2)")},
    {CHECK(UNPACKER, "llk_wait_tiles", "DPRINT_HOOK_CLAIM_(false, \\1, \\2)")},
    {CHECK_POLL("cb_pages_reservable_at_back", "true")},
    {CHECK_POLL("cb_pages_available_at_front", "false")},
    {CHECK_POINTER("get_write_ptr", "true")},
    {CHECK_POINTER("get_read_ptr", "false")},
    {CHECK_TRANSFER("READ_TRANSACTION", "DPRINT_HOOK_READ_(")},
    {CHECK_TRANSFER("READ_TRANSACTION_WITH_ADDR_STATE", "DPRINT_HOOK_READ_WITH_ADDR_STATE_(")},
    {CHECK_TRANSFER("READ_TRANSACTION_WITH_ADDR_AND_SIZE_STATE", "DPRINT_HOOK_READ_WITH_ADDR_AND_SIZE_STATE_(")},
    {CHECK_TRANSFER("WRITE_TRANSACTION", "DPRINT_HOOK_WRITE_(")},
    {CHECK_TRANSFER("WRITE_TRANSACTION_WITH_ADDR_STATE", "DPRINT_HOOK_WRITE_WITH_ADDR_STATE_("), OPTIONAL},
    {CHECK_TRANSFER("WRITE_TRANSACTION_WITH_ADDR_STATE_ON", "DPRINT_HOOK_WRITE_WITH_ADDR_STATE_ON_("), OPTIONAL},
    {CHECK_TRANSFER("WRITE_TRANSACTION_WITH_ADDR_AND_SIZE_STATE", "DPRINT_HOOK_WRITE_WITH_ADDR_AND_SIZE_STATE_(")},
    {CHECK_TRANSFER("MULTI_WRITE_TRANSACTION", "DPRINT_HOOK_MULTICAST_(num_dests, ")},
    {HOOK_CHECKS, NEW_TREE, DATAFLOW,
     AT_START("noc_async_read_one_packet_with_state_with_trid",
              "DPRINT_HOOK_READ_WITH_ADDR_AND_SIZE_STATE_(noc, src_base_addr + src_addr, dest_addr)")},
    {HOOK_CHECKS, NEW_TREE, DATAFLOW, AT_START("noc_semaphore_inc", "DPRINT_HOOK_ATOMIC_(addr, posted)")},
    {HOOK_CHECKS, NEW_TREE, DATAFLOW,
     AT_START("noc_semaphore_inc_multicast", "DPRINT_HOOK_MULTICAST_ATOMIC_(noc_id, addr, num_dests)"), OPTIONAL},
    {HOOK_CHECKS, NEW_TREE, DATAFLOW, AT_START("noc_semaphore_wait?(_min)", "DPRINT_HOOK_SEMAPHORE_WAIT_()")},
    {HOOK_CHECKS, NEW_TREE, SEMAPHORE_CLASS, AT_START("wait?(_min)", "DPRINT_HOOK_SEMAPHORE_WAIT_()")},
    {HOOK_CHECKS, NEW_TREE, SEMAPHORE_CLASS, AT_START("down", "DPRINT_HOOK_SEMAPHORE_WAIT_()")},
    {HOOK_EARLY_CHECKS, NEW_TREE, NOC_COMMANDS,
     AT_START_WITH_TWO("NOC_STATUS_READ_REG", "DPRINT_HOOK_STATUS_READ_(\\2)")},
    {HOOK_EARLY_CHECKS, NEW_TREE, NOC_COMMANDS,
     AT_START_WITH_TWO("ncrisc_noc_*_with_transaction_id_@(flushed|sent)", "DPRINT_HOOK_ID_WAIT_(\\2)")},
    {HOOK_EARLY_CHECKS, NEW_TREE, NOC_COMMANDS,
     AT_START("ncrisc_noc_set_transaction_id", "DPRINT_HOOK_SET_ID_(cmd_buf, trid)")},
};

const size_t patch_count = COUNT_OF(patch_table);

const char *hook_header(uint32_t hook) {
    bool needs_print_header =
        hook == DPRINT_USE_PUSH || hook == DPRINT_USE_POP || hook == HOOK_PUSH_SITE || hook == HOOK_CHECKS;
    return needs_print_header ? "dprint/tt_metal_buffer_hooks.hpp" : "dprint/tt_metal_hooks.hpp";
}
