# dprint_add_kernel(<name> RISC <risc> SOURCES <file>... [RISCS <risc>...] [DEVICE <device>]
#                   [DPRINT_OPTIONS <option of tt-dprint cflags>...] [COMPILE_OPTIONS <flag>...])
#
# Adds the target <name>, which builds <name>.elf in the current binary folder.
# RISCS lists all the RISCs of the core that print; kernels that run together need the same list.
function(dprint_add_kernel name)
  cmake_parse_arguments(PARSE_ARGV 1 kernel "" "RISC;DEVICE" "SOURCES;RISCS;DPRINT_OPTIONS;COMPILE_OPTIONS")
  if(NOT kernel_RISC OR NOT kernel_SOURCES OR kernel_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: dprint_add_kernel(<name> RISC <risc> SOURCES <file>... [...])")
  endif()
  find_program(DPRINT_KERNEL_COMPILER riscv64-unknown-elf-gcc REQUIRED)

  list(TRANSFORM kernel_RISCS PREPEND --riscs=)
  list(TRANSFORM kernel_DEVICE PREPEND --device=)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${stem}.flags DEPENDS dprint::tt-dprint VERBATIM
    COMMAND dprint::tt-dprint cflags ${kernel_DEVICE} ${kernel_RISCS} ${kernel_DPRINT_OPTIONS} ${kernel_RISC}
            > ${stem}.flags)

  set(objects)
  foreach(source IN LISTS kernel_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    list(LENGTH objects index)
    list(APPEND objects ${stem}.${index}.o)
    add_custom_command(OUTPUT ${stem}.${index}.o DEPENDS ${source} ${stem}.flags DEPFILE ${stem}.${index}.d VERBATIM
      COMMAND ${DPRINT_KERNEL_COMPILER} @${stem}.flags ${kernel_COMPILE_OPTIONS} -MD -c ${source} -o ${stem}.${index}.o)
  endforeach()
  add_custom_command(OUTPUT ${stem}.elf DEPENDS ${objects} VERBATIM
    COMMAND ${DPRINT_KERNEL_COMPILER} ${objects} @${stem}.flags ${kernel_COMPILE_OPTIONS} -o ${stem}.elf)
  add_custom_target(${name} ALL DEPENDS ${stem}.elf)
endfunction()
