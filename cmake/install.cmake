# Installs the libraries, the headers, a CMake package and repsel.pc. The result may be moved.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/repsel")

install(TARGETS repsel repsel_static EXPORT repsel)
install(FILES "${crate_archive}" TYPE LIB RENAME "${installed_archive}")
install(FILES include/repsel.h TYPE INCLUDE)
install(DIRECTORY bindings/cpp/ TYPE INCLUDE FILES_MATCHING PATTERN "*.hpp")
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/repsel")

install(EXPORT repsel NAMESPACE repsel:: FILE repsel-config.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(repsel-config-version.cmake COMPATIBILITY ${package_compatibility})
install(FILES "${PROJECT_BINARY_DIR}/repsel-config-version.cmake" DESTINATION "${package_dir}")

file(RELATIVE_PATH pc_to_includes "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " -l" pc_system_libraries)
configure_file(cmake/repsel.pc.in repsel.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/repsel.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
