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
