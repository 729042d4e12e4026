# The Python that `exec` loads into its command's interpreters. It lies beside the kernels' headers.

file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/inside ${kernel_dir}/python SYMBOLIC)
set(inside DIRECTORY python/inside/ DESTINATION ${DPRINT_KERNEL_SUBDIR}/python)
install(${inside} PATTERN __pycache__ EXCLUDE)
if(SKBUILD)
  install(${inside} COMPONENT wheel PATTERN __pycache__ EXCLUDE)
endif()
