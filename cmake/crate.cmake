# The target repsel_crate runs cargo, always as a release build, and makes ${crate_archive}.

find_program(REPSEL_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
if(NOT REPSEL_CARGO)
  message(FATAL_ERROR "Building repsel needs cargo; install Rust from https://rustup.rs")
endif()

set(default_target_dir "${PROJECT_BINARY_DIR}/cargo")
if(DEFINED ENV{CARGO_TARGET_DIR})
  set(default_target_dir "$ENV{CARGO_TARGET_DIR}")
endif()
set(REPSEL_CARGO_TARGET_DIR "${default_target_dir}" CACHE PATH "Where cargo builds")
get_filename_component(target_dir "${REPSEL_CARGO_TARGET_DIR}" ABSOLUTE BASE_DIR "${PROJECT_SOURCE_DIR}")

if(MSVC)
  set(crate_archive "${target_dir}/release/repsel.lib")
  set(installed_archive repsel_static.lib) # repsel.lib is the import library.
else()
  set(crate_archive "${target_dir}/release/librepsel.a")
  set(installed_archive librepsel.a)
endif()

# What Rust's standard library links to.
if(WIN32)
  set(system_libraries advapi32 bcrypt dbghelp ntdll userenv ws2_32)
elseif(APPLE)
  set(system_libraries m)
else()
  set(system_libraries pthread m ${CMAKE_DL_LIBS})
endif()

add_custom_target(repsel_crate ALL
                  COMMAND "${REPSEL_CARGO}" build --release --target-dir "${target_dir}"
                  BYPRODUCTS "${crate_archive}"
                  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                  USES_TERMINAL VERBATIM)
