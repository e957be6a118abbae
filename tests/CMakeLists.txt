set(LATUNE_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
  "Public data files that some tests read; they skip without them")
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT CMOCKA_FOUND OR NOT Python3_FOUND)
  message(STATUS "latune: the tests need cmocka and Python 3, and are not built")
  return()
endif()

# A test that cannot run here exits with 77, which ctest reports as skipped.
function(latune_add_test name label)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS ${label} TIMEOUT 900
    ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;LATUNE=$<TARGET_FILE:latune_cli>;\
OMP_WAIT_POLICY=passive;LATUNE_TEST_DATA=${LATUNE_TEST_DATA};PYTHONDONTWRITEBYTECODE=1;\
LATUNE_NO_LOCKS=$<TARGET_FILE:no_locks>;LATUNE_SYNTHETIC_METER=$<TARGET_FILE:synthetic_meter>")
  # Processes that share a card spoil each other's timing, and some tests check which launch wins.
  if(label STREQUAL gpu)
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK card)
  elseif(name MATCHES "^(accumulators|checking|tune|callbacks|in_place|forks|surroundings|never_wrong|cli_advise|cli_header|cli_source|cli_objectives|cli_long_sweeps|cli_problem_files|python_(kernel|research|callables|tune_kernel))$")
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON) # and so do those that share the CPU
  endif()
  # The longest start first, so that no core waits for one at the end.
  if(name MATCHES "^(nvrtc|nvrtc_source|injection|cli_manual|cli_install|python_install)$")
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
  if(name MATCHES "^(kernels|cli_(cluster|crashes|examples|long_sweeps|objectives|releases))$")
    set_property(TEST ${name} APPEND PROPERTY LABELS slow)
  endif()
endfunction()

add_subdirectory(releases/0.1.0/examples)
add_subdirectory(releases/0.2.0/examples)

foreach(module no_locks synthetic_meter)
  add_library(${module} MODULE cli/${module}.c)
  target_compile_definitions(${module} PRIVATE _GNU_SOURCE)
  target_compile_options(${module} PRIVATE ${latune_warnings} -fno-sanitize=all)
endforeach()

latune_glob(support tests/support/*.c)
list(TRANSFORM support PREPEND "${PROJECT_SOURCE_DIR}/")
add_library(latune_test_support STATIC ${support})
target_link_libraries(latune_test_support PUBLIC latune_commands PkgConfig::CMOCKA)
latune_embed(latune_test_support test_files tests/support/*.cuh)

# A test that uses RUN_ON_DEVICE runs on the CPU device, and again on a GPU.
latune_glob(programs tests/*/*.c)
list(FILTER programs EXCLUDE REGEX "^tests/(cli|support)/")
if(NOT latune_has_cuda)
  list(FILTER programs EXCLUDE REGEX "nvrtc")
endif()
if(NOT latune_has_cupti)
  list(FILTER programs EXCLUDE REGEX "cupti")
endif()
foreach(source IN LISTS programs)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(test_${name} "${PROJECT_SOURCE_DIR}/${source}")
  target_link_libraries(test_${name} PRIVATE latune_test_support)
  file(STRINGS "${PROJECT_SOURCE_DIR}/${source}" on_device REGEX RUN_ON_DEVICE)
  if(on_device)
    latune_add_test(${name} cpu test_${name} cpu)
    latune_add_test(${name}_gpu gpu test_${name} gpu)
  elseif(name MATCHES "nvrtc|cupti")
    latune_add_test(${name} nvrtc test_${name})
  else()
    latune_add_test(${name} cpu test_${name})
  endif()
endforeach()

target_sources(test_making_room PRIVATE ../capture/library/kernels.c ../capture/library/store.c)

foreach(call malloc calloc realloc reallocarray aligned_alloc strdup strndup open_memstream vasprintf)
  target_link_options(test_injection PRIVATE "LINKER:--wrap=${call}")
endforeach()

latune_glob(scripts tests/cli/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name "${script}" NAME_WE)
  string(REPLACE "test_" "cli_" name "${name}")
  if(name MATCHES "gpu")
    set(label gpu)
  elseif(name MATCHES "toolkits")
    set(label nvrtc)
  elseif(name MATCHES "install|manual")
    set(label install)
  else()
    set(label cpu)
  endif()
  latune_add_test(${name} ${label} Python3::Interpreter "${PROJECT_SOURCE_DIR}/${script}")
endforeach()

# The sanitizers' library cannot be loaded into Python, so these have a label of their own.
latune_glob(scripts tests/python/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name "${script}" NAME_WE)
  string(REPLACE "test_" "python_" name "${name}")
  if(name MATCHES "gpu")
    set(label gpu)
  elseif(name MATCHES "install")
    set(label install)
  else()
    set(label python)
  endif()
  latune_add_test(${name} ${label}
    env "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/cli"
    sh -c [[exec "${KERNEL_TUNER_PYTHON:-$0}" "$1"]] ${Python3_EXECUTABLE} "${PROJECT_SOURCE_DIR}/${script}")
endforeach()
