/* Carries the worker's executable, which the build names in LATUNE_WORKER_FILE. */
  .section .rodata
  .global worker_executable, worker_executable_end
  .hidden worker_executable, worker_executable_end
worker_executable:
  .incbin LATUNE_WORKER_FILE
worker_executable_end:
  .section .note.GNU-stack, "", %progbits
