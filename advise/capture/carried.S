/* Carries the capture library, which a build with CUPTI names in LATUNE_CAPTURE_FILE. */
  .section .rodata
  .global capture_library, capture_library_end
  .hidden capture_library, capture_library_end
capture_library:
#ifdef LATUNE_CAPTURE_FILE
  .incbin LATUNE_CAPTURE_FILE
#endif
capture_library_end:
  .section .note.GNU-stack, "", %progbits
