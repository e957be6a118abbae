# Sets `variable` to the files that match the patterns, and reconfigures when they change.
function(latune_glob variable)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${ARGN})
  set(${variable} "${files}" PARENT_SCOPE)
endfunction()

# Adds to `target` a table called `name` of the files that match the patterns.
function(latune_embed target name)
  latune_glob(files ${ARGN})
  list(TRANSFORM files PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE paths)
  set(output "${PROJECT_BINARY_DIR}/generated/${name}.c")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DNAME=${name}" "-DFILES=${files}"
            "-DOUTPUT=${output}" -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    DEPENDS ${paths} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake" VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()

# Writes kernels/formulas.h, which includes every formula for the CPU device.
function(latune_list_formulas)
  latune_glob(includes kernels/operations/*.h)
  list(TRANSFORM includes REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" includes ${includes})
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/kernels/formulas.h" CONTENT "${includes}")
endfunction()

# Lets an assembler source of `target` include the file of the target `carried`, which `macro` names.
function(latune_carry target source carried macro)
  set(copy "${PROJECT_BINARY_DIR}/generated/${carried}")
  add_dependencies(${target} ${carried})
  add_custom_command(OUTPUT "${copy}" DEPENDS ${carried} VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:${carried}> "${copy}")
  target_sources(${target} PRIVATE "${copy}")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${copy}")
  target_compile_definitions(${target} PRIVATE ${macro}="${copy}")
endfunction()
