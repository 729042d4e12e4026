# The Python package: its extension module, and the component `wheel`, which pyproject.toml installs.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(python_package ${PROJECT_BINARY_DIR}/python/tt_dprint)

# It links the static library, which has only the public symbols. Python's stable ABI makes one build serve all versions.
file(GLOB python_module_sources CONFIGURE_DEPENDS python/native/*.c)
add_library(dprint_python MODULE ${python_module_sources})
set_target_properties(dprint_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${python_package})
target_link_libraries(dprint_python PRIVATE dprint_static dprint_settings Python::Module)
target_link_options(dprint_python PRIVATE LINKER:--exclude-libs,ALL)
# Python's tables of slots hold functions as `void *`.
set_source_files_properties(${python_module_sources} PROPERTIES COMPILE_OPTIONS -Wno-pedantic)

if(SKBUILD)
  install(TARGETS dprint_python DESTINATION . COMPONENT wheel)
  install(TARGETS tt-dprint DESTINATION bin COMPONENT wheel)
  install(TARGETS ${DPRINT_PRIVATE_TARGETS} DESTINATION ${DPRINT_PRIVATE_SUBDIR} COMPONENT wheel)
  install(DIRECTORY include kernel/ DESTINATION ${DPRINT_KERNEL_SUBDIR} USE_SOURCE_PERMISSIONS COMPONENT wheel)
else()
  # The tests import the package from the build tree.
  file(GLOB python_files CONFIGURE_DEPENDS python/tt_dprint/*.py)
  file(MAKE_DIRECTORY ${python_package})
  foreach(file IN LISTS python_files DPRINT_BIN_DIR)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${python_package}/${name} SYMBOLIC)
  endforeach()
endif()
