# The examples use only what an installed latune offers.
function(latune_example name source)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE ${latune_warnings})
  target_link_libraries(${name} PRIVATE latune::latune ${ARGN})
endfunction()

latune_example(first first.c)
latune_example(cg cg.c m)
if(latune_has_cuda AND TARGET CUDA::cudart_static)
  latune_example(graph graph.cpp CUDA::cudart_static)
endif()

add_library(plugin MODULE plugin.c)
set_target_properties(plugin PROPERTIES PREFIX "")
target_compile_options(plugin PRIVATE ${latune_warnings})
target_include_directories(plugin PRIVATE "${PROJECT_SOURCE_DIR}/include")
