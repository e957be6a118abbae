# The shared and the static library. Neither lets a program see any name but latune_*.
add_library(latune SHARED ${latune_objects})
add_library(latune::latune ALIAS latune)
set_target_properties(latune PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE C)
target_link_libraries(latune PRIVATE latune_settings)

# Visibility means nothing inside an archive, so its objects are joined and the hidden names made local.
# With no section groups, a linker cannot drop local code for a program's copy of it.
set(joined "${PROJECT_BINARY_DIR}/generated/latune.o")
add_custom_command(OUTPUT "${joined}"
  COMMAND "${CMAKE_LINKER}" -r -o "${joined}" ${latune_objects}
  COMMAND "${CMAKE_OBJCOPY}" --localize-hidden --remove-section=.group "${joined}"
  DEPENDS ${latune_parts} ${latune_objects} COMMAND_EXPAND_LISTS VERBATIM)
add_library(latune_static STATIC "${joined}")
add_library(latune::latune_static ALIAS latune_static)
set_target_properties(latune_static PROPERTIES OUTPUT_NAME latune LINKER_LANGUAGE C)
set(latune_needs sqlite3 json-c ${OpenMP_C_LIB_NAMES} pthread ${CMAKE_DL_LIBS} m)
list(REMOVE_DUPLICATES latune_needs)
target_link_libraries(latune_static INTERFACE ${latune_needs})

foreach(target latune latune_static)
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
endforeach()
