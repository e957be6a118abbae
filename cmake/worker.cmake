# The worker, a program that compiles and tries users' kernels. The tuner carries it as data.
latune_glob(sources tuner/worker/program/*.c tuner/worker/channel.c
  tuner/problem/binding.c tuner/problem/attach.c)
add_executable(latune_worker ${sources} ${latune_cuda_worker_sources})
set_target_properties(latune_worker PROPERTIES OUTPUT_NAME latune-worker LINKER_LANGUAGE C)
target_link_libraries(latune_worker PRIVATE latune_measure latune_compile)
latune_embed(latune_worker header_files tuner/worker/program/cuda/headers/*)
latune_embed(latune_worker wrapper_files tuner/worker/program/*.hpp)
# It sees which files NVRTC reads by standing in for fopen, which NVRTC must therefore find in it.
target_link_options(latune_worker PRIVATE -rdynamic LINKER:--as-needed)

add_library(latune_worker_data OBJECT tuner/worker/executable.S)
add_dependencies(latune_worker_data latune_worker)
set(worker_file "${PROJECT_BINARY_DIR}/generated/latune-worker")
add_custom_command(OUTPUT "${worker_file}" DEPENDS latune_worker VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:latune_worker> "${worker_file}")
target_sources(latune_worker_data PRIVATE "${worker_file}")
set_source_files_properties(tuner/worker/executable.S PROPERTIES OBJECT_DEPENDS "${worker_file}")
target_compile_definitions(latune_worker_data PRIVATE LATUNE_WORKER_FILE="${worker_file}")
