/* Calls a C function on the CPU device, tuned. A problem file describes it.
 *
 *     own_function examples/problems/transpose.json
 *
 * It finds the tuning that `latune sweep --problem` makes from the same file. */
#include <latune/latune.h>

#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 1024, COUNT = SIDE * SIDE };

int main(int argc, char **argv) {
  static float in[COUNT], out[COUNT];
  const int side = SIDE;
  for (int i = 0; i < COUNT; i++) in[i] = (float)i;
  const latune_argument arguments[] = {{out, sizeof out, LATUNE_OUT},
                                       {in, sizeof in, LATUNE_IN},
                                       {&side, sizeof side, LATUNE_VALUE}};

  latune_options options = LATUNE_OPTIONS_INIT;
  latune_kernel_options transpose = LATUNE_KERNEL_OPTIONS_INIT;
  latune_info info = LATUNE_INFO_INIT;
  latune_context *context;
  latune_kernel *kernel;
  options.device = LATUNE_DEVICE_CPU;
  transpose.problem_file = argc > 1 ? argv[1] : "transpose.json";
  if (latune_open(&options, &context) || latune_kernel_create(context, &transpose, &kernel) ||
      latune_kernel_launch(context, kernel, arguments, 3) || latune_get_info(context, &info)) {
    fprintf(stderr, "own_function: %s\n", latune_error_message());
    return EXIT_FAILURE;
  }
  printf("transpose: %s, %s\n", info.params,
         info.origin == LATUNE_ORIGIN_EXACT ? "from the database" : "not from the database");
  printf("row 3, column 5 of the transpose: %.0f\n", out[3 * SIDE + 5]);
  latune_close(context);
}
