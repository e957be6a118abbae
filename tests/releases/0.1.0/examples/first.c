/* y += 2 x, launched in the fastest way known. The first run tunes; later ones look it up. */
#include <latune/latune.h>
#include <stdio.h>

int main(void) {
  const latune_lattice lattice = {{8, 8, 8, 16}};
  latune_context *context;
  latune_field *x, *y;
  latune_info info = LATUNE_INFO_INIT;
  double norm;

  const int failed =
      latune_open(NULL, &context) ||
      latune_field_create(context, lattice, LATUNE_WILSON, LATUNE_EVEN, LATUNE_SINGLE, &x) ||
      latune_field_create(context, lattice, LATUNE_WILSON, LATUNE_EVEN, LATUNE_SINGLE, &y) ||
      latune_field_randomize(context, x, 1) || latune_axpy(context, 2.0, x, y) ||
      latune_norm2(context, y, &norm) || latune_get_info(context, &info);

  if (failed)
    fprintf(stderr, "%s\n", latune_error_message());
  else
    printf("|y|^2 = %.17g on %s, launched with %s\n", norm, info.device, info.params);
  latune_close(context);
  return failed;
}
