cmake_minimum_required(VERSION 3.22)
file(STRINGS include/latune/latune.h version REGEX "^#define LATUNE_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(latune VERSION ${version} LANGUAGES C CXX ASM
  DESCRIPTION "An autotuner for CUDA kernels and C functions, which checks every candidate")

option(LATUNE_CUDA "Use the CUDA toolkit if there is one" ON)
option(LATUNE_TESTS "Build the tests if cmocka is installed" ${PROJECT_IS_TOP_LEVEL})
option(LATUNE_EXAMPLES "Build the examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LATUNE_INSTALL "Add the rules to install and package latune" ${PROJECT_IS_TOP_LEVEL})
option(LATUNE_WERROR "Treat warnings as errors" OFF)
set(LATUNE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(cmake/helpers.cmake)
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(SQLite3 3.34 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET json-c>=0.13)

# A version does not say how SQLite was built, so the function that could be left out is looked for.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ${SQLite3_INCLUDE_DIRS})
set(CMAKE_REQUIRED_LIBRARIES ${SQLite3_LIBRARIES})
check_symbol_exists(sqlite3_create_window_function sqlite3.h LATUNE_HAS_WINDOW_FUNCTIONS)
unset(CMAKE_REQUIRED_INCLUDES)
unset(CMAKE_REQUIRED_LIBRARIES)
if(NOT LATUNE_HAS_WINDOW_FUNCTIONS)
  message(FATAL_ERROR "latune needs an SQLite with window functions; environment.yml gives one")
endif()

# What all of the project's own code is compiled with. Contraction is off so that the CPU device
# rounds as the GPU does.
add_library(latune_settings INTERFACE)
target_include_directories(latune_settings INTERFACE
  "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/generated")
target_compile_definitions(latune_settings INTERFACE _GNU_SOURCE
  LATUNE_VERSION_TEXT="${PROJECT_VERSION}"
  LATUNE_HOST_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
set(latune_warnings -Wall -Wextra -Wconversion $<$<BOOL:${LATUNE_WERROR}>:-Werror>)
target_compile_options(latune_settings INTERFACE ${latune_warnings} -ffp-contract=off
  -fvisibility=hidden -fno-common $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
# Newer versions of CMake give SQLite's target another name, and warn about the old one.
target_link_libraries(latune_settings INTERFACE
  $<IF:$<TARGET_EXISTS:SQLite3::SQLite3>,SQLite3::SQLite3,SQLite::SQLite3> PkgConfig::JSONC OpenMP::OpenMP_C Threads::Threads
  ${CMAKE_DL_LIBS} m)
if(LATUNE_SANITIZE)
  # A sanitizer's report needs only line numbers, and this compiles in half the time of -O2 -g.
  if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-O1;-g1>")
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${LATUNE_SANITIZE}>"
    $<$<COMPILE_LANGUAGE:C,CXX>:-fno-sanitize-recover=all>)
  add_link_options(-fsanitize=${LATUNE_SANITIZE})
endif()
include(cmake/cuda.cmake)

include(cmake/layers.cmake)
include(cmake/libraries.cmake)

add_executable(latune_cli cli/main.c)
set_target_properties(latune_cli PROPERTIES OUTPUT_NAME latune)
target_link_libraries(latune_cli PRIVATE latune_commands)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/python.cmake)
endif()
if(LATUNE_INSTALL)
  include(cmake/install.cmake)
endif()
if(LATUNE_EXAMPLES OR LATUNE_TESTS)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
if(LATUNE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
