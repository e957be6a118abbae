# One target for each layer, from the bottom up. Each links only those below it.

# Adds the static library latune_NAME of the files that match SOURCES, and those in MORE. All of it is
# also linked once with nothing but the layers that it USES, which fails if it calls any other.
function(latune_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;MORE;USES")
  latune_glob(sources ${layer_SOURCES})
  list(REMOVE_ITEM sources cli/main.c)
  list(TRANSFORM layer_USES PREPEND latune_)
  add_library(latune_${name} STATIC ${sources} ${layer_MORE})
  target_link_libraries(latune_${name} PUBLIC latune_settings ${layer_USES})
  if(PROJECT_IS_TOP_LEVEL AND NOT LATUNE_SANITIZE)
    add_library(latune_${name}_alone MODULE $<TARGET_OBJECTS:latune_${name}>)
    target_link_libraries(latune_${name}_alone PRIVATE latune_${name})
    target_link_options(latune_${name}_alone PRIVATE LINKER:-z,defs)
    set_target_properties(latune_${name}_alone PROPERTIES LIBRARY_OUTPUT_DIRECTORY layers
      LINKER_LANGUAGE C)
  endif()
endfunction()

latune_layer(core SOURCES core/*/*.c MORE ${latune_cuda_sources})
latune_embed(latune_core portable_files core/portable/*)

latune_layer(db SOURCES db/*.c USES core)
latune_embed(latune_db sql_files db/sql/*)

# The CPU device's kernels are compiled once for each width of real number.
latune_list_formulas()
latune_glob(cpu_sources kernels/cpu/*.c)
foreach(bytes 4 8)
  add_library(latune_cpu${bytes} OBJECT ${cpu_sources})
  target_compile_definitions(latune_cpu${bytes} PRIVATE REAL_BYTES=${bytes})
  target_link_libraries(latune_cpu${bytes} PRIVATE latune_settings)
endforeach()
latune_layer(kernels SOURCES kernels/*.c kernels/fields/*.c kernels/reference/*.c
  MORE $<TARGET_OBJECTS:latune_cpu4> $<TARGET_OBJECTS:latune_cpu8> USES core)
latune_embed(latune_kernels site_files kernels/site/* kernels/operations/*)

# The parts of the tuner that know no database. The worker program is made of these.
latune_layer(search SOURCES tuner/search/*.c USES core)
latune_layer(measure SOURCES tuner/check/*.c tuner/measure/*.c MORE ${latune_cupti_sources} USES core)
latune_layer(compile SOURCES tuner/compile/recipe.c tuner/compile/inputs.c
  tuner/compile/binary_cache.c USES core)
include(cmake/worker.cmake)
latune_layer(tuner SOURCES tuner/code/*.c tuner/compile/pool.c tuner/process/*.c tuner/replay/*.c
  tuner/runtime/*.c tuner/sweep/*.c tuner/tune/*.c tuner/worker/runner.c
  MORE $<TARGET_OBJECTS:latune_worker_data> USES search measure compile db)

latune_layer(problem_files SOURCES formats/t1/*.c USES core)
# The C++ runtime demangles QUDA's names.
latune_layer(formats SOURCES formats/*.c formats/common/*.c formats/header/*.c
  formats/kernel_tuner/*.c formats/quda/*.c USES core)
latune_embed(latune_formats format_files formats/header/templates/*)
target_link_libraries(latune_formats PUBLIC ZLIB::ZLIB Iconv::Iconv stdc++)

latune_layer(reports SOURCES reports/*.c reports/*/*.c USES db)
latune_embed(latune_reports report_files reports/assets/* reports/gnuplot/*)

latune_layer(api SOURCES api/*.c api/builtin/*.c api/builtin/halos/*.c
  USES tuner kernels problem_files)

include(cmake/capture.cmake)
latune_layer(capture SOURCES advise/capture/*.c MORE $<TARGET_OBJECTS:latune_capture_data> USES core)
latune_layer(advise SOURCES advise/*.c advise/ptx/*.c USES capture tuner problem_files)

latune_layer(commands SOURCES cli/*.c cli/*/*.c USES advise api formats reports)

# What the public libraries are made of.
set(latune_parts core db cpu4 cpu8 kernels search measure compile worker_data tuner problem_files api)
list(TRANSFORM latune_parts PREPEND latune_)
list(TRANSFORM latune_parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE latune_objects)
