add_executable(metal-host host.cpp simulator.cpp)
set_target_properties(metal-host PROPERTIES CXX_STANDARD 20 CXX_VISIBILITY_PRESET default ENABLE_EXPORTS ON)
target_compile_definitions(metal-host PRIVATE FMT_HEADER_ONLY SPDLOG_FMT_EXTERNAL)
target_compile_options(metal-host PRIVATE -O0 -g0)
target_include_directories(metal-host SYSTEM PRIVATE ${TT_METALIUM_PREFIX}/include ${TT_METALIUM_PREFIX}/include/metalium-thirdparty)
target_link_libraries(metal-host PRIVATE ${TT_METALIUM_PREFIX}/lib/libtt_metal.so ${TT_METALIUM_PREFIX}/lib/libdevice.so
  ${TT_METALIUM_PREFIX}/lib/libstdc++.so)

add_custom_command(OUTPUT install/ready DEPENDS usable_root.py
  COMMAND ${DPRINT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/usable_root.py ${TT_METALIUM_PREFIX} install)
add_custom_target(metal-install ALL DEPENDS install/ready)

# The package has the very {fmt} that tt-metal formats with, which is a witness for more specs than Debian's.
add_executable(format-tests ../decoder/format_test.c ../decoder/fmt_oracle.cpp ../support/feed.c
  ../support/messages.c)
set_source_files_properties(../decoder/fmt_oracle.cpp PROPERTIES COMPILE_OPTIONS
  "${oracle_options};-isystem${TT_METALIUM_PREFIX}/include")
target_link_libraries(format-tests PRIVATE checked PkgConfig::TEST_NEEDS)
add_test(NAME format-11 COMMAND format-tests)
