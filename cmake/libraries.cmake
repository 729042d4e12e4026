# libdprint, shared and static. Each has only the dprint_ symbols.

add_library(dprint SHARED $<TARGET_OBJECTS:dprint_objects>)
set_target_properties(dprint PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINKER_LANGUAGE CXX)
target_link_options(dprint PRIVATE LINKER:--no-undefined)
target_link_libraries(dprint PRIVATE PkgConfig::DPRINT_NEEDS m)

# An archive shows every object's symbols to the linker, hidden or not. So the objects become one first.
set(joined ${PROJECT_BINARY_DIR}/dprint.o)
add_custom_command(OUTPUT ${joined} DEPENDS dprint_objects $<TARGET_OBJECTS:dprint_objects> COMMAND_EXPAND_LISTS
  COMMAND ${CMAKE_LINKER} -r --force-group-allocation $<TARGET_OBJECTS:dprint_objects> -o ${joined}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${joined})
add_library(dprint_static STATIC ${joined})
set_target_properties(dprint_static PROPERTIES OUTPUT_NAME dprint EXPORT_NAME static LINKER_LANGUAGE C)
target_link_libraries(dprint_static INTERFACE ${DPRINT_NEEDS_LIBRARIES} stdc++ m)

foreach(library dprint dprint_static)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(dprint::dprint ALIAS dprint)
add_library(dprint::static ALIAS dprint_static)

if(SKBUILD OR (BUILD_TESTING AND NOT DPRINT_FUZZ))
  include(cmake/python.cmake)
endif()
