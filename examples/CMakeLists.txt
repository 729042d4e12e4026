# Builds by itself too, against an install: cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(dprint-examples LANGUAGES C)

if(NOT TARGET dprint::dprint)
  find_package(dprint 3 REQUIRED)
endif()

dprint_add_kernel(hello RISC BR SOURCES hello.c)

add_executable(embed embed.c)
target_link_libraries(embed PRIVATE dprint::dprint)

add_executable(largest largest.c)
target_link_libraries(largest PRIVATE dprint::static)
