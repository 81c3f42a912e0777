# Builds the crate with cargo and gives two targets, each with repsel.h and repsel.hpp:
# repsel::repsel (shared) and repsel::static.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml crate_version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" crate_version "${crate_version}")
project(repsel VERSION ${crate_version} LANGUAGES C
        DESCRIPTION "Certified selection of representatives, keyframes and bag instances")

# Releases share an ABI as docs/c.md says: before 1.0 within a minor version, then within a major one.
if(PROJECT_VERSION_MAJOR EQUAL 0)
  set(abi_version 0.${PROJECT_VERSION_MINOR})
  set(package_compatibility SameMinorVersion)
else()
  set(abi_version ${PROJECT_VERSION_MAJOR})
  set(package_compatibility SameMajorVersion)
endif()

include(GNUInstallDirs)
include(cmake/crate.cmake)
include(cmake/exports.cmake)

set(header_dirs "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/bindings/cpp>"
                "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

set(installed_archive_path "${CMAKE_INSTALL_LIBDIR}/${installed_archive}")
if(NOT IS_ABSOLUTE "${installed_archive_path}")
  string(PREPEND installed_archive_path "$<INSTALL_PREFIX>/")
endif()

add_library(repsel_static INTERFACE)
add_library(repsel::static ALIAS repsel_static)
add_dependencies(repsel_static repsel_crate)
set_target_properties(repsel_static PROPERTIES EXPORT_NAME static)
target_include_directories(repsel_static INTERFACE ${header_dirs})
target_link_libraries(repsel_static INTERFACE
                      "$<BUILD_INTERFACE:${crate_archive}>"
                      "$<INSTALL_INTERFACE:${installed_archive_path}>"
                      ${system_libraries})

# Linked here from cargo's archive, because cargo gives its own shared library no soname.
add_library(repsel SHARED)
add_library(repsel::repsel ALIAS repsel)
repsel_export_header_functions(repsel "${PROJECT_SOURCE_DIR}/include/repsel.h")
target_link_libraries(repsel PRIVATE "$<BUILD_INTERFACE:repsel_static>")
target_include_directories(repsel PUBLIC ${header_dirs})
set_target_properties(repsel PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${abi_version})
if(MINGW)
  # The DLL has the name that MSVC gives it, and needs none of MinGW's own DLLs.
  set_target_properties(repsel PROPERTIES PREFIX "")
  target_link_options(repsel PRIVATE -static "LINKER:--gc-sections" "LINKER:--strip-debug")
endif()

option(REPSEL_INSTALL "Install repsel's libraries, headers and package files" ${PROJECT_IS_TOP_LEVEL})
if(REPSEL_INSTALL)
  include(cmake/install.cmake)
endif()
