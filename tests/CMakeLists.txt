# The tests' labels:
#   cpu      needs no GPU
#   gpu      the RUN_ON_DEVICE tests again, and scripts named for it; some use compute-sanitizer
#   nvrtc    only compiles for GPUs; $OLD_NVRTC names the library from scripts/old-nvrtc
#   python   the package, under $KERNEL_TUNER_PYTHON, which scripts/test-python makes
#   install  the last commit as it is installed, and the manual's code blocks
#   slow     CI does not run it under the sanitizers; scripts/soak does
#   long     CI leaves it to scripts/soak

# It holds MILC's gauge/lat.sample.l4448.gf, and recorded spaces/ and QUDA tunecaches/ whose row
# counts are in a SOURCES.tsv.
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
  # Processes that share the CPU spoil each other's timing, and these check which launch wins.
  if(name MATCHES "^(accumulators|checking|checking_again|cli_rejections|tune|callbacks|in_place|forks|surroundings|never_wrong|cli_advise|cli_advise_code|cli_awkward_sizes|cli_header|cli_hints|cli_source|cli_objectives|cli_long_sweeps|cli_problem_files|cli_ranges|python_(c_set|hints|kernel|research|callables|tune_kernel|scripts|host_code|directives|work_knobs|pace|observers|isolation|torch|dlpack|triton|triton_compiling))$")
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  endif()
  # The longest start first, so that no core waits for one at the end.
  if(name MATCHES "^(nvrtc|nvrtc_source|injection|cli_(install|manual|sizes)|python_(checks|install))$")
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
  if(name MATCHES "^(hashes|injection|kernels|milc|never_wrong|sizes)$" OR name MATCHES
      "^cli_(advise|awkward_sizes|bench|cluster|compile_cache|crashes|examples|halos|hashes|header|hints|locks|long_sweeps|objectives|ranges|rejections|report|report_knobs|sizes|source|suspension)$")
    set_property(TEST ${name} APPEND PROPERTY LABELS slow)
  endif()
  if(name MATCHES "^cli_(crashes|install|long_sweeps|suspension)$")
    set_property(TEST ${name} APPEND PROPERTY LABELS long)
  endif()
endfunction()

# Processes share a card by time slices, which spoils only timing and counters. So a program's tests
# run on a GPU in parts, and $TEST_PART tells it which: `alone` is the tests with that mark, and K/N
# is every Nth of the others from the Kth. Without the variable it runs them all.
set(wholly_alone cli_advise_code_gpu cli_hints_gpu checking_gpu checking_again_gpu faults_gpu histogram_gpu
  later_data_gpu tune_gpu cli_objectives_gpu
  python_cuda_set_gpu python_triton_set_gpu python_triton_gpu python_scripts_gpu)
set(parts_of_kernels_gpu 2)
set(parts_of_cli_advise_gpu 2)
set(parts_of_cli_cuda_features_gpu 2)
set(parts_of_cli_examples_gpu 3)
set(parts_of_cli_gpu 4)
set(parts_of_cli_halos_gpu 3)
set(parts_of_cli_manual_gpu 2)

function(latune_add_part name part)
  latune_add_test(${name} gpu ${ARGN})
  if(part STREQUAL alone OR part STREQUAL all)
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  elseif(name MATCHES "^(kernels|cli|python)_") # the longest, which start first
    set_tests_properties(${name} PROPERTIES COST 50)
  else() # before those that run alone, which then find the built-in kernels compiled
    set_tests_properties(${name} PROPERTIES COST 10)
  endif()
  if(NOT part STREQUAL all)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT TEST_PART=${part})
  endif()
endfunction()

function(latune_add_gpu_tests name source)
  if(name IN_LIST wholly_alone)
    latune_add_part(${name} all ${ARGN})
    return()
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${source}")
  file(STRINGS "${PROJECT_SOURCE_DIR}/${source}" marks REGEX "@alone$|ALONE\\(")
  if(marks)
    latune_add_part(${name}_alone alone ${ARGN})
  endif()
  if(DEFINED parts_of_${name})
    foreach(number RANGE 1 ${parts_of_${name}})
      latune_add_part(${name}_${number} ${number}/${parts_of_${name}} ${ARGN})
    endforeach()
  else()
    latune_add_part(${name} 1/1 ${ARGN})
  endif()
endfunction()

function(latune_add_script name label script)
  if(label STREQUAL gpu)
    latune_add_gpu_tests(${name} ${script} ${ARGN} "${PROJECT_SOURCE_DIR}/${script}")
  else()
    latune_add_test(${name} ${label} ${ARGN} "${PROJECT_SOURCE_DIR}/${script}")
  endif()
endfunction()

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
list(FILTER programs EXCLUDE REGEX "^tests/(cli|mpi|support)/")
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
    latune_add_gpu_tests(${name}_gpu ${source} test_${name} gpu)
  elseif(name MATCHES "nvrtc|cupti")
    latune_add_test(${name} nvrtc test_${name})
  else()
    latune_add_test(${name} cpu test_${name})
  endif()
endforeach()

find_package(MPI COMPONENTS C QUIET)
if(MPI_C_FOUND)
  add_executable(mpi_halos mpi/halos.c)
  target_link_libraries(mpi_halos PRIVATE latune_test_support MPI::MPI_C)
endif()

set(library ../advise/capture/library)
if(latune_has_cupti)
  set(parts allocations calls choice cubin_symbols fingerprints keeping launch pieces pump regions store tally)
  list(TRANSFORM parts REPLACE ".+" "${library}/\\0.c")
  target_sources(test_cupti_capture PRIVATE ${parts})
endif()
target_sources(test_choosing PRIVATE ${library}/choice.c ${library}/keeping.c ${library}/pieces.c ${library}/store.c ${library}/tally.c)
target_sources(test_overlaps PRIVATE ${library}/overlaps.c)
target_sources(test_holders PRIVATE ${library}/holders.c ${library}/store.c)
if(TARGET test_nvrtc_editing)
  target_compile_definitions(test_nvrtc_editing PRIVATE TEST_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/advise")
endif()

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
  latune_add_script(${name} ${label} ${script} Python3::Interpreter)
endforeach()

# The sanitizers' library cannot be loaded into Python, so these have a label of their own.
latune_glob(scripts tests/python/test_*.py tests/checking/test_*.py)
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
  latune_add_script(${name} ${label} ${script}
    env "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/cli"
    sh -c [[exec "${KERNEL_TUNER_PYTHON:-$0}" "$1"]] ${Python3_EXECUTABLE})
endforeach()
