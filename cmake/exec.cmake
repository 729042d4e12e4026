# What `exec` puts into the command's tt-metal.

add_library(dprint_proxy MODULE host/exec/proxy/libttsim.c host/chips/sim_wire.c)
set_target_properties(dprint_proxy PROPERTIES OUTPUT_NAME ttsim LIBRARY_OUTPUT_DIRECTORY ${private_dir})
target_link_libraries(dprint_proxy PRIVATE $<BUILD_INTERFACE:dprint_settings>)
target_link_options(dprint_proxy PRIVATE LINKER:--as-needed)
add_dependencies(tt-dprint dprint_proxy)

# An archive, of which the small programs below take only what they call.
file(GLOB parts CONFIGURE_DEPENDS util/*.c)
add_library(dprint_parts STATIC ${parts} decoder/elf/sections.c decoder/elf/stack_depth.c
  host/exec/ask/ask.c host/exec/build/cache_files.c
  host/exec/build/dialect.c)
set_target_properties(dprint_parts PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(dprint_parts PUBLIC dprint_settings)

file(GLOB wrapper_sources CONFIGURE_DEPENDS host/exec/wrapper/*.c)
add_executable(dprint_wrapper ${wrapper_sources})
set_target_properties(dprint_wrapper PROPERTIES OUTPUT_NAME compiler RUNTIME_OUTPUT_DIRECTORY ${private_dir})
target_link_libraries(dprint_wrapper PRIVATE $<BUILD_INTERFACE:dprint_parts>)
target_link_options(dprint_wrapper PRIVATE LINKER:--as-needed)
add_dependencies(tt-dprint dprint_wrapper)
list(APPEND DPRINT_PRIVATE_TARGETS dprint_wrapper)

# The preloaded library loads it into a process that has tt-metal, and so has libstdc++ already.
add_library(dprint_refit MODULE host/exec/refit/refit.cpp host/exec/refit/shrink.c)
set_target_properties(dprint_refit PROPERTIES OUTPUT_NAME refit LIBRARY_OUTPUT_DIRECTORY ${private_dir})
target_link_libraries(dprint_refit PRIVATE $<BUILD_INTERFACE:dprint_parts> ${CMAKE_DL_LIBS})
target_link_options(dprint_refit PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
add_dependencies(tt-dprint dprint_refit)
list(APPEND DPRINT_PRIVATE_TARGETS dprint_refit)

include(cmake/command.cmake)
