# The library that `latune advise` has the driver load into a program. The command carries it as data.
add_library(latune_capture_data OBJECT advise/capture/carried.S)
if(NOT latune_has_cupti)
  return()
endif()

latune_glob(sources advise/capture/library/*.c)
add_library(latune_capture_library MODULE ${sources})
latune_embed(latune_capture_library fingerprint_files advise/capture/library/fingerprint.ptx)
set_target_properties(latune_capture_library PROPERTIES OUTPUT_NAME latune-capture LINKER_LANGUAGE C)
target_link_libraries(latune_capture_library PRIVATE latune_core)
# It brings nothing but the C library into the program.
target_link_options(latune_capture_library PRIVATE LINKER:--as-needed)
latune_carry(latune_capture_data advise/capture/carried.S latune_capture_library LATUNE_CAPTURE_FILE)
