# Only the toolkit's headers are needed to build: its libraries are loaded at run time. Sets
# latune_has_cuda and latune_has_cupti, and lists the sources that depend on them.
set(latune_has_cuda OFF)
set(latune_has_cupti OFF)
if(LATUNE_CUDA)
  find_package(CUDAToolkit 12.0 QUIET)
endif()

if(LATUNE_CUDA AND CUDAToolkit_FOUND AND TARGET CUDA::nvrtc)
  set(latune_has_cuda ON)
  get_filename_component(directory "${CUDA_nvrtc_LIBRARY}" DIRECTORY)
  target_include_directories(latune_settings SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
  list(GET CUDAToolkit_INCLUDE_DIRS 0 headers)
  target_compile_definitions(latune_settings INTERFACE LATUNE_NVRTC_DIRECTORY="${directory}"
    LATUNE_CUDA_HEADERS="${headers}")
  find_path(LATUNE_CUPTI_INCLUDE cupti_range_profiler.h
    HINTS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include")
  find_library(LATUNE_CUPTI_LIBRARY cupti
    HINTS "${directory}" "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/lib64")
  if(LATUNE_CUPTI_INCLUDE AND LATUNE_CUPTI_LIBRARY)
    set(latune_has_cupti ON)
    get_filename_component(directory "${LATUNE_CUPTI_LIBRARY}" DIRECTORY)
    target_include_directories(latune_settings SYSTEM INTERFACE "${LATUNE_CUPTI_INCLUDE}")
    target_compile_definitions(latune_settings INTERFACE LATUNE_CUPTI_DIRECTORY="${directory}")
  endif()
endif()

set(latune_has_cuda_worker ${latune_has_cuda})
latune_glob(latune_cuda_sources core/device/cuda/*.c)
latune_glob(latune_cuda_worker_sources tuner/worker/program/cuda/*.c)
latune_glob(latune_cupti_sources tuner/measure/cupti/*.c tuner/measure/cupti/*.cpp)
foreach(part cuda cuda_worker cupti)
  if(latune_has_${part})
    list(FILTER latune_${part}_sources EXCLUDE REGEX absent)
  else()
    list(FILTER latune_${part}_sources INCLUDE REGEX absent)
  endif()
endforeach()
message(STATUS "latune: CUDA ${latune_has_cuda}, CUPTI ${latune_has_cupti}")
