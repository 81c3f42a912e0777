# Makes a shared library take the functions of `header` from an archive, and export those alone.
function(repsel_export_header_functions target header)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  file(READ "${header}" text)
  string(REGEX REPLACE "//[^\n]*" "" text "${text}")
  string(REGEX MATCHALL "repsel_[a-z0-9_]+\\(" names "${text}")
  list(TRANSFORM names REPLACE "\\(" "")

  # A linker takes from an archive only what is referred to.
  set(stem "${PROJECT_BINARY_DIR}/exports")
  list(JOIN names ",\n    (function)" references)
  file(CONFIGURE OUTPUT "${stem}.c" CONTENT [[
#include "repsel.h"
typedef void (*function)(void);
const function referenced_exports[] = {
    (function)${references}};
]])
  target_sources(${target} PRIVATE "${stem}.c")

  if(WIN32)
    list(JOIN names "\n" lines)
    file(CONFIGURE OUTPUT "${stem}.def" CONTENT "EXPORTS\n${lines}\n")
    target_sources(${target} PRIVATE "${stem}.def")
  elseif(APPLE)
    target_link_options(${target} PRIVATE "LINKER:-exported_symbol,_repsel_*" "LINKER:-dead_strip")
  else()
    file(CONFIGURE OUTPUT "${stem}.map" CONTENT "{ global: repsel_*; local: *; };\n")
    target_link_options(${target} PRIVATE "LINKER:--version-script=${stem}.map" "LINKER:--gc-sections"
                        "LINKER:--strip-debug")
  endif()
endfunction()
