# With clang and -DDPRINT_FUZZ=ON. Each target's test replays its seeds and what it once found, and goes on briefly.
add_library(fuzzed OBJECT ${DPRINT_LIBRARY_SOURCES} ../../host/launch/buffers.c ../support/feed.c)
target_link_libraries(fuzzed PUBLIC dprint_settings)
target_compile_options(fuzzed PUBLIC -O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(fuzzed PUBLIC -fsanitize=fuzzer,address,undefined)

add_custom_target(fuzzers)
# Whole ELF files are larger, and take their seeds from the release's fixtures.
add_executable(fuzz-elf elf.c)
target_link_libraries(fuzz-elf PRIVATE fuzzed)
add_dependencies(fuzzers fuzz-elf)
add_test(NAME fuzz-elf COMMAND sh -c "rm -rf elf.new && mkdir elf.new && exec \"$0\" \"$@\""
  $<TARGET_FILE:fuzz-elf> -seed=1 -runs=3000 elf.new ${PROJECT_SOURCE_DIR}/tests/compatibility/1/elf)

foreach(target batch capture finding hang section format selection npy tensor waits)
  add_executable(fuzz-${target} ${target}.c)
  target_link_libraries(fuzz-${target} PRIVATE fuzzed)
  add_dependencies(fuzzers fuzz-${target})
  add_test(NAME fuzz-${target} COMMAND sh -c "rm -rf ${target}.new && mkdir ${target}.new && exec \"$0\" \"$@\""
    $<TARGET_FILE:fuzz-${target}> -seed=1 -runs=10000 -max_len=8192 ${target}.new ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${target})
endforeach()

# These are the command's, and not the library's.
set(watching exec/wrapper/wait_marks.c watch/access.c watch/kernel.c watch/place.c watch/read_metal.c
  watch/source_call.c)
list(TRANSFORM watching PREPEND ${PROJECT_SOURCE_DIR}/host/)
target_sources(fuzzed PRIVATE ${watching})
