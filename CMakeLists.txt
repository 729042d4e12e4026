cmake_minimum_required(VERSION 3.25)
project(tt-dprint VERSION 3.0.0 DESCRIPTION "Debug print server and decoder for Tenstorrent chips" LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests, the benchmarks and the examples" ${PROJECT_IS_TOP_LEVEL})
option(DPRINT_FUZZ "Build the fuzz targets instead; needs clang" OFF)
option(DPRINT_WERROR "Make warnings errors" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DPRINT_NEEDS REQUIRED IMPORTED_TARGET libelf libdw libzstd jansson)

# The program finds its files from its own place, so the build tree has the layout of an install.
set(DPRINT_KERNEL_SUBDIR ${CMAKE_INSTALL_DATADIR}/tt-dprint)
set(DPRINT_PRIVATE_SUBDIR ${CMAKE_INSTALL_LIBDIR}/tt-dprint)
file(RELATIVE_PATH KERNEL_FROM_BIN ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/tt-dprint)
file(RELATIVE_PATH LIBRARY_FROM_BIN ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/tt-dprint)
set(DPRINT_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
cmake_path(SET kernel_dir NORMALIZE ${DPRINT_BIN_DIR}/${KERNEL_FROM_BIN})
cmake_path(SET private_dir NORMALIZE ${DPRINT_BIN_DIR}/${LIBRARY_FROM_BIN})
file(MAKE_DIRECTORY ${kernel_dir})
foreach(folder include kernel/print kernel/runtime kernel/overlay)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${kernel_dir}/${name} SYMBOLIC)
endforeach()

add_library(dprint_settings INTERFACE)
target_include_directories(dprint_settings INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(dprint_settings INTERFACE _GNU_SOURCE DPRINT_VERSION="${PROJECT_VERSION}"
  KERNEL_FROM_BIN="${KERNEL_FROM_BIN}" LIBRARY_FROM_BIN="${LIBRARY_FROM_BIN}")
target_compile_options(dprint_settings INTERFACE -Wall -Wextra -Wconversion -Wshadow -Wpedantic
  $<$<BOOL:${DPRINT_WERROR}>:-Werror>)
target_link_libraries(dprint_settings INTERFACE PkgConfig::DPRINT_NEEDS m)

file(GLOB DPRINT_LIBRARY_SOURCES CONFIGURE_DEPENDS util/*.c decoder/*/*.c decoder/*/*/*.c decoder/*/*.cpp
  host/chips/*.c host/device/*.c host/emulator/*.c host/launch/*.c host/server/*.c)
file(GLOB DPRINT_PROGRAM_SOURCES CONFIGURE_DEPENDS host/watch/*.c host/tool/*.c host/show/*.c host/check/*.c
  host/live/*.c host/exec/*.c host/exec/build/*.c host/run/*.c host/cli/*.c)

# Its loops are a third of a decode, and lose a fifth of their speed at an unlucky address.
set_source_files_properties(decoder/capture/column.c PROPERTIES COMPILE_OPTIONS -falign-loops=32)

add_library(dprint_objects OBJECT ${DPRINT_LIBRARY_SOURCES})
set_target_properties(dprint_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(dprint_objects PUBLIC dprint_settings)

add_executable(tt-dprint ${DPRINT_PROGRAM_SOURCES})
set_target_properties(tt-dprint PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${DPRINT_BIN_DIR})
target_link_libraries(tt-dprint PRIVATE dprint_objects)
add_executable(dprint::tt-dprint ALIAS tt-dprint)

set(DPRINT_PRIVATE_TARGETS dprint_proxy) # cmake/exec.cmake adds to them
include(cmake/exec.cmake)
include(cmake/generated.cmake)
include(cmake/libraries.cmake)
include(cmake/add_kernel.cmake)
include(cmake/install.cmake)
include(cmake/inside.cmake)

enable_testing()
if(DPRINT_FUZZ)
  add_subdirectory(tests/fuzz)
elseif(BUILD_TESTING)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
