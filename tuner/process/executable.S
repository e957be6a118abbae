/* Carries the worker's executable, which the build names in LATUNE_WORKER_FILE. */
  .section .rodata
  .global worker_executable, worker_executable_end
  .hidden worker_executable, worker_executable_end
worker_executable:
#ifdef LATUNE_WORKER_FILE
  .incbin LATUNE_WORKER_FILE
#endif
worker_executable_end:
  .section .note.GNU-stack, "", %progbits
