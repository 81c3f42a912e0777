# With repsel installed in PREFIX:
#     cmake -S examples/cpp -B build/storyboard -DCMAKE_PREFIX_PATH=PREFIX
#     cmake --build build/storyboard
cmake_minimum_required(VERSION 3.21)
project(storyboard LANGUAGES CXX)

find_package(repsel REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS core imgcodecs imgproc videoio)

add_executable(storyboard storyboard.cpp)
target_compile_features(storyboard PRIVATE cxx_std_17)
target_link_libraries(storyboard PRIVATE repsel::repsel ${OpenCV_LIBS})
