pkg_check_modules(TEST_NEEDS REQUIRED IMPORTED_TARGET criterion unicorn fmt)
find_program(DPRINT_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python that has NumPy")
set(TT_METALIUM_PREFIX "" CACHE PATH "conda-forge's tt-metalium, for the tests of `exec`")
set(checked_dir ${PROJECT_BINARY_DIR}/checked)

# The product once more, with sanitizers, and with a model in place of the kernel driver.
set(sources ${DPRINT_LIBRARY_SOURCES} ${DPRINT_PROGRAM_SOURCES} support/driver_model.c support/firmware_model.c)
list(FILTER sources EXCLUDE REGEX "/(driver|main)\\.c$")
add_library(checked OBJECT ${sources})
target_link_libraries(checked PUBLIC dprint_settings)
# Line tables are enough for a sanitizer's report. Full debug information and -O2 would slow the build.
target_compile_options(checked PUBLIC -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
target_link_options(checked PUBLIC -fsanitize=address,undefined)

add_executable(checked-program ../host/cli/main.c)
set_target_properties(checked-program PROPERTIES OUTPUT_NAME tt-dprint RUNTIME_OUTPUT_DIRECTORY ${checked_dir})
target_link_libraries(checked-program PRIVATE checked)

file(GLOB suites CONFIGURE_DEPENDS */*_test.c)
add_executable(dprint-tests ${suites} bench/costs.c decoder/fmt_oracle.cpp support/feed.c support/messages.c
  support/rig.c support/sequence.c support/shell.c ttnn/ttnn.c)
target_link_libraries(dprint-tests PRIVATE checked PkgConfig::TEST_NEEDS)
target_compile_definitions(dprint-tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}"
  CHECKED_FOLDER="${checked_dir}" PYTHON="${DPRINT_PYTHON}")
# It is not our code that is tested there, and {fmt} takes half a minute to compile with our usual flags.
set(oracle_options -O0 -g0 -fno-sanitize=all)
set_source_files_properties(decoder/fmt_oracle.cpp PROPERTIES COMPILE_OPTIONS "${oracle_options}")
add_dependencies(dprint-tests checked-program tt-dprint dprint dprint_static)

# A file is a suite. One that needs something from outside skips all of its tests, or none.
foreach(file IN LISTS suites)
  string(REGEX REPLACE ".*/(.*)_test\\.c" "\\1" suite ${file})
  add_test(NAME ${suite} COMMAND dprint-tests --jobs 1 --filter "${suite}/*")
  set_tests_properties(${suite} PROPERTIES FAIL_REGULAR_EXPRESSION "Tested: 0 |Sanitizer"
    SKIP_REGULAR_EXPRESSION "Skipped: it needs")
endforeach()

# The suites that need no particular device run on Tenstorrent's simulator too.
foreach(variant wh bh wh_x2)
  add_test(NAME ttsim-${variant} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/on-ttsim ${variant}
    $<TARGET_FILE:dprint-tests> --jobs 1 --filter "@(print|stream|tiles|buffers|cases)/*")
  set_tests_properties(ttsim-${variant} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_test(NAME ring-model COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/model/check.sh)
add_test(NAME fuzz COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/fuzz
  --build-generator ${CMAKE_GENERATOR} --build-target fuzzers --build-noclean
  --build-options -DDPRINT_FUZZ=ON -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
  --test-command ${CMAKE_CTEST_COMMAND} --output-on-failure)

# The longest start first, so that no core is idle at the end.
set_tests_properties(fuzz cases flood metal_build ring-model PROPERTIES COST 100)

if(TT_METALIUM_PREFIX)
  add_subdirectory(metal)
endif()
add_subdirectory(guest)
set_tests_properties(guest PROPERTIES COST 10000 TIMEOUT 3600)
add_subdirectory(bench)
add_dependencies(dprint-tests costs-c costs-cpp costs-mailbox size-0 size-1 size-11)
