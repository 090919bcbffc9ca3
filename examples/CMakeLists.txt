# Builds compile.c against an installed loomc:
#   cmake -S examples -B build/example -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/example
cmake_minimum_required(VERSION 3.16)
project(loomc_example LANGUAGES C)

find_package(loomc 0.1 REQUIRED)
add_executable(compile compile.c)
target_link_libraries(compile PRIVATE loomc::target_wasm)
