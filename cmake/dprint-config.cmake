# Gives dprint::dprint, dprint::static, dprint::tt-dprint and dprint_add_kernel().
include(${CMAKE_CURRENT_LIST_DIR}/dprint-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/add_kernel.cmake)
