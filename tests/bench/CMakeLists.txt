# `dprint-bench` gives every figure of docs/performance.md. The tests use its exact counts, and none of its times.

dprint_add_kernel(costs-c RISC BR SOURCES kernels/costs.c)
dprint_add_kernel(costs-cpp RISC BR SOURCES kernels/costs.cpp)
dprint_add_kernel(costs-mailbox RISC BR RISCS all SOURCES kernels/costs.cpp DPRINT_OPTIONS --buffer-size=1020
  COMPILE_OPTIONS "-DDPRINT_WAIT_HOOK()=(DPRINT_HEADER_->read = dprint_read_word(DPRINT_WRITE_WORD_ >> 16, (DPRINT_WRITE_WORD_ - DPRINT_RINGS_ADDRESS) & 0xFFFF))")
foreach(prints 0 1 11)
  dprint_add_kernel(size-${prints} RISC BR SOURCES kernels/size.c COMPILE_OPTIONS -DPRINTS=${prints})
endforeach()
dprint_add_kernel(workloads RISC BR SOURCES kernels/workloads.c)
# With the 10,240 bytes of rings that `exec` has, and the ids that its marks carry.
set(id 0)
foreach(risc BR NC TR0 TR1 TR2)
  math(EXPR id "${id} + 1")
  dprint_add_kernel(paced-${risc} RISC ${risc} RISCS all SOURCES kernels/paced.c DPRINT_OPTIONS --buffer-size=10400
    COMPILE_OPTIONS "-DDPRINT_OP_ID_()=7" "-DDPRINT_KERNEL_ID_()=${id}" -Wl,--defsym=dprint_kernel_id=${id})
  list(APPEND bench_kernels paced-${risc})
endforeach()
dprint_add_kernel(soak RISC BR SOURCES kernels/soak.c)

add_executable(fmt-loop fmt_loop.cpp)
target_compile_definitions(fmt-loop PRIVATE FMT_HEADER_ONLY)
target_link_libraries(fmt-loop PRIVATE dprint_settings)

add_executable(dprint-bench card.c card_model.c costs.c decoding.c main.c measure.c served.c serving.c soak.c
  stock_model.c tape.c)
set_target_properties(dprint-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${DPRINT_BIN_DIR})
target_compile_definitions(dprint-bench PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}")
target_link_libraries(dprint-bench PRIVATE dprint_objects)
add_dependencies(dprint-bench fmt-loop tt-dprint workloads soak ${bench_kernels})
