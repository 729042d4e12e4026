# What `cmake --install` and `cpack` deliver. No installed file names the prefix, so an install can be moved.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/dprint)
file(RELATIVE_PATH INCLUDE_FROM_LIB ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/dprint.pc.in dprint.pc @ONLY)
write_basic_package_version_file(dprint-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS tt-dprint dprint dprint_static EXPORT dprint)
install(TARGETS ${DPRINT_PRIVATE_TARGETS} DESTINATION ${DPRINT_PRIVATE_SUBDIR})
install(EXPORT dprint NAMESPACE dprint:: FILE dprint-targets.cmake DESTINATION ${package_dir})
install(FILES cmake/dprint-config.cmake cmake/add_kernel.cmake ${PROJECT_BINARY_DIR}/dprint-config-version.cmake
  DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/dprint.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY include/dprint TYPE INCLUDE)
# A cross compiler must not see the host's /usr/include, so kernels get their own copy of the shared headers.
install(DIRECTORY include kernel/ DESTINATION ${DPRINT_KERNEL_SUBDIR} USE_SOURCE_PERMISSIONS)
install(FILES ${PROJECT_BINARY_DIR}/tt-dprint.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/completion.bash RENAME tt-dprint
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN *.in EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The tt-dprint developers")
  set(CPACK_PACKAGE_DESCRIPTION "Shows the prints of Tenstorrent kernels, live or from a capture.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS gcc-riscv64-unknown-elf)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libelf-dev, libdw-dev, libzstd-dev, libjansson-dev")
  include(CPack)
endif()
