# The target repsel_crate runs cargo, always as a release build, and makes ${crate_archive}.

find_program(REPSEL_CARGO cargo NO_CMAKE_FIND_ROOT_PATH
             PATHS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin")
if(NOT REPSEL_CARGO)
  message(FATAL_ERROR "Building repsel needs cargo; install Rust from https://rustup.rs")
endif()

set(private_target_dir "${PROJECT_BINARY_DIR}/cargo")
set(default_target_dir "${private_target_dir}")
if(DEFINED ENV{CARGO_TARGET_DIR})
  set(default_target_dir "$ENV{CARGO_TARGET_DIR}")
endif()
set(REPSEL_CARGO_TARGET_DIR "${default_target_dir}" CACHE PATH "Where cargo builds")
get_filename_component(target_dir "${REPSEL_CARGO_TARGET_DIR}" ABSOLUTE BASE_DIR "${PROJECT_SOURCE_DIR}")

set(REPSEL_RUST_TARGET "$ENV{CARGO_BUILD_TARGET}" CACHE STRING "Rust's target; if empty, that of the C compiler")
execute_process(COMMAND "${REPSEL_CARGO}" --version --verbose OUTPUT_VARIABLE about_cargo COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE ".*host: ([^\r\n]+).*" "\\1" rust_host "${about_cargo}")
include(cmake/rust_target.cmake)
repsel_rust_targets(rust_targets "${rust_host}")
message(STATUS "Rust's target for repsel: ${rust_targets}")

if(rust_targets MATCHES "-msvc$")
  set(archive_name repsel.lib)
  set(installed_archive repsel_static.lib) # repsel.lib is the import library.
else()
  set(archive_name librepsel.a)
  set(installed_archive librepsel.a)
endif()

# What Rust's standard library links to.
if(WIN32)
  set(system_libraries advapi32 bcrypt dbghelp ntdll userenv ws2_32)
elseif(APPLE)
  set(system_libraries m)
elseif(ANDROID)
  set(system_libraries m ${CMAKE_DL_LIBS})
else()
  set(system_libraries pthread m ${CMAKE_DL_LIBS})
endif()

set(cargo "${REPSEL_CARGO}")
if(CMAKE_OSX_DEPLOYMENT_TARGET)
  list(PREPEND cargo "${CMAKE_COMMAND}" -E env "MACOSX_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
endif()

set(steps "")
set(archives "")
if(rust_targets STREQUAL rust_host AND NOT REPSEL_RUST_TARGET AND NOT target_dir STREQUAL private_target_dir)
  # The folder is shared with plain builds, and any other command would compile the crate anew.
  list(APPEND steps COMMAND ${cargo} build --release --target-dir "${target_dir}")
  list(APPEND archives "${target_dir}/release/${archive_name}")
else()
  # For an archive alone, cargo needs no linker for the target.
  foreach(target IN LISTS rust_targets)
    list(APPEND steps COMMAND ${cargo} rustc --release --lib --crate-type staticlib --target ${target}
                              --target-dir "${target_dir}")
    list(APPEND archives "${target_dir}/${target}/release/${archive_name}")
  endforeach()
endif()

list(LENGTH archives archive_count)
if(archive_count EQUAL 1)
  set(crate_archive "${archives}")
else()
  set(crate_archive "${PROJECT_BINARY_DIR}/${archive_name}")
  list(APPEND steps COMMAND lipo -create ${archives} -output "${crate_archive}")
endif()

add_custom_target(repsel_crate ALL ${steps}
                  BYPRODUCTS "${crate_archive}"
                  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                  USES_TERMINAL VERBATIM)
