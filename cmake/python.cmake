# The Python package is python/latune, with the shared library and the command in its folder `native`.
if(SKBUILD)
  set_target_properties(latune PROPERTIES NO_SONAME ON)
  set_property(TARGET latune PROPERTY VERSION)
  set_property(TARGET latune PROPERTY SOVERSION)
  # To Ninja, `latune` is the command's file and not the library.
  add_custom_target(wheel_parts)
  add_dependencies(wheel_parts latune latune_cli latune_worker)
  install(TARGETS latune latune_cli latune_worker
    LIBRARY DESTINATION latune/native RUNTIME DESTINATION latune/native)
  # scripts/wheel names a folder of libraries and their licences to bring along.
  if(LATUNE_BROUGHT)
    install(DIRECTORY "${LATUNE_BROUGHT}/" DESTINATION latune/native)
    set_target_properties(latune latune_cli latune_worker PROPERTIES INSTALL_RPATH $ORIGIN)
  endif()
  return()
endif()

# The same, as links, so that PYTHONPATH=build/python imports this build.
set(package "${PROJECT_BINARY_DIR}/python/latune")
file(MAKE_DIRECTORY "${package}/native")
latune_glob(modules python/latune/*)
foreach(module IN LISTS modules)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${module}" "${PROJECT_BINARY_DIR}/${module}" SYMBOLIC)
endforeach()
foreach(file liblatune.so latune)
  file(CREATE_LINK "${PROJECT_BINARY_DIR}/${file}" "${package}/native/${file}" SYMBOLIC)
endforeach()
