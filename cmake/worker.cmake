# The worker, a program that compiles and tries users' kernels. The tuner carries it as data.
latune_glob(sources tuner/program/main.c tuner/compile/compilers/*.c tuner/worker/session.c
  tuner/process/channel.c)
add_executable(latune_worker ${sources} ${latune_cuda_worker_sources})
set_target_properties(latune_worker PROPERTIES OUTPUT_NAME latune-worker LINKER_LANGUAGE C)
target_link_libraries(latune_worker PRIVATE latune_measure latune_compile)
latune_embed(latune_worker header_files tuner/compile/compilers/cuda/headers/*)
latune_embed(latune_worker wrapper_files tuner/compile/compilers/*.hpp
  tuner/compile/compilers/cuda/*.hpp)
# It sees which files NVRTC reads by standing in for fopen, which NVRTC must therefore find in it.
target_link_options(latune_worker PRIVATE -rdynamic LINKER:--as-needed)

add_library(latune_worker_data OBJECT tuner/process/executable.S)
if(NOT LATUNE_BROUGHT)
  latune_carry(latune_worker_data tuner/process/executable.S latune_worker LATUNE_WORKER_FILE)
endif()
