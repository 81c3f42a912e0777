# A user's project. It takes repsel in the way that VIA names, and builds tests against it.
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES C CXX)

get_filename_component(checkout "${CHECKOUT}" ABSOLUTE)
if(VIA STREQUAL "find_package")
  find_package(repsel ${VERSION} REQUIRED)
elseif(VIA STREQUAL "add_subdirectory")
  add_subdirectory("${checkout}" repsel)
else()
  include(FetchContent)
  FetchContent_Declare(repsel SOURCE_DIR "${checkout}")
  FetchContent_MakeAvailable(repsel)
endif()

add_executable(shared "${checkout}/tests/c/blocks.c")
target_link_libraries(shared repsel::repsel m)

add_executable(static "${checkout}/tests/c/blocks.c")
target_link_libraries(static repsel::static)

add_executable(cpp "${checkout}/tests/cpp/blocks.cpp")
target_link_libraries(cpp repsel::repsel)

if(EXTRAS)
  find_package(Eigen3 REQUIRED NO_MODULE)
  find_package(OpenCV REQUIRED COMPONENTS core)
  add_executable(libraries "${checkout}/tests/cpp/libraries.cpp")
  target_link_libraries(libraries repsel::repsel Eigen3::Eigen opencv_core)
endif()
