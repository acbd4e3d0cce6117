cmake_minimum_required(VERSION 4.4)
project(Qestrel VERSION 0.1.0 LANGUAGES C CXX)

option(QESTREL_TESTS "Build the tests" ON)
option(QESTREL_FUZZ "Build everything for libFuzzer, with ASan and UBSan; needs Clang" OFF)
set(QESTREL_SANITIZE "" CACHE STRING "As for -fsanitize, such as address,undefined or thread")
option(QESTREL_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH $ORIGIN/../lib ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/dependencies.cmake)

set(oldest_gcc 16)
if(QESTREL_CUDA)
  set(oldest_gcc 15) # The newest that nvcc accepts
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_gcc)
  message(FATAL_ERROR "This build needs GCC ${oldest_gcc}, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

add_library(qestrel_options INTERFACE)
target_include_directories(qestrel_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(qestrel_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${QESTREL_WERROR}>:-Werror>>)

if(QESTREL_FUZZ)
  set(QESTREL_SANITIZE fuzzer-no-link,address,undefined)
  target_link_options(qestrel_options INTERFACE -fsanitize=fuzzer)
endif()
if(QESTREL_SANITIZE)
  target_compile_options(qestrel_options INTERFACE
    -O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=${QESTREL_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(qestrel_options INTERFACE -fsanitize=${QESTREL_SANITIZE})
endif()

# Each folder links only to those above it here, so an include in the wrong direction fails to link.
add_subdirectory(support)
add_subdirectory(shard)
add_subdirectory(cluster)
add_subdirectory(eval)
add_subdirectory(trainer)
add_subdirectory(launch)
include(cmake/install.cmake)

if(QESTREL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
