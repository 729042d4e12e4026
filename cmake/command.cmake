# What `exec` starts its command through, and what it loads into each of the command's processes. Both need only libc.

add_executable(dprint_keeper host/exec/keeper/keeper.c)
set_target_properties(dprint_keeper PROPERTIES OUTPUT_NAME dprint-keeper RUNTIME_OUTPUT_DIRECTORY ${private_dir})

file(GLOB preload_sources CONFIGURE_DEPENDS host/exec/preload/*.c)
add_library(dprint_preload MODULE ${preload_sources})
set_target_properties(dprint_preload PROPERTIES OUTPUT_NAME dprint-preload LIBRARY_OUTPUT_DIRECTORY ${private_dir})
# The checked forms of libc's calls are glibc's own, and a process may have another libc.
target_compile_options(dprint_preload PRIVATE -U_FORTIFY_SOURCE)
target_link_libraries(dprint_preload PRIVATE ${CMAKE_DL_LIBS})

foreach(target dprint_keeper dprint_preload)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:dprint_parts>)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  add_dependencies(tt-dprint ${target})
  list(APPEND DPRINT_PRIVATE_TARGETS ${target})
endforeach()
