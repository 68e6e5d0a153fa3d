cmake_minimum_required(VERSION 3.25)
project(traverse-tidy VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(TT_LLVM_VERSION 22 CACHE STRING "The LLVM major version to build against")
set(TT_LLVM_PREFIX /usr/lib/llvm-${TT_LLVM_VERSION})

add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)
add_compile_definitions(_GNU_SOURCE TT_VERSION="${PROJECT_VERSION}")
include_directories(include ${PROJECT_BINARY_DIR}/include)

add_subdirectory(src)
