/* Plots: a data file and a gnuplot script each, which redraw it with `gnuplot NAME.gp`.
 *
 * No quoting makes text safe in a gnuplot script, so a script holds only our own template and
 * numbers. All text goes into the data file, and file names have only lower-case letters, digits
 * and hyphens. */
#pragma once

#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/base/words.h"

enum { PLOT_NAME_BYTES = 176 };

struct plot_format {
  const char *name, *terminal;
  const char *ending; /* is among the last bytes of a whole file */
};

/* The plots of one report. */
struct plots {
  const struct plot_format *format;
  const char *directory;
  const char *folder; /* the way there from the page being written */
  struct words names; /* of their files, with no extension */
};

latune_status plots_choose_format(struct plots *plots, const char *name);

/* Runs gnuplot on all the scripts, on every core, and sees that each plot is whole. No gnuplot is
 * running when it returns. */
latune_status plots_draw(const struct plots *plots, struct progress progress);

struct plot {
  struct plots *plots;
  const char *name;
  size_t series;
  FILE *data, *script;
};

/* A line with points, a ring, a dashed (shape 0) or dotted line, a plain line, points alone, and
 * small points for a crowd. Names are x labels right of the plot at height z, with a line to x, y.
 */
enum series_style {
  STYLE_LINE,
  STYLE_MARKER,
  STYLE_LIMIT,
  STYLE_CURVE,
  STYLE_POINTS,
  STYLE_DOTS,
  STYLE_NAMES
};

/* Colours from here on are from another set, so that a device's colour means only that device. */
enum { NOT_A_DEVICE = 1000 };

/* The title and the files' name say what a plot shows, on which device, and of which kernel or key.
 * The last two may be NULL. */
struct plot_texts {
  const char *what, *device, *subject, *x_label, *y_label;
};

latune_status plot_begin(struct plots *plots, struct plot_texts texts, struct plot *plot);

/* Sets a variable that the template reads; reports/gnuplot/common.gp lists them. */
void plot_set(struct plot *plot, const char *variable, double value);

/* Starts a series. `colour` and `shape` count from 0. One with an empty title stays out of the
 * legend. */
void plot_series(struct plot *plot, const char *title, enum series_style style, size_t colour,
                 size_t shape);

/* A row of the series. The labels may be NULL. */
void plot_row(struct plot *plot, double x, double y, double z, const char *x_label,
              const char *y_label);
static inline void plot_point(struct plot *plot, double x, double y) {
  plot_row(plot, x, y, 0, NULL, NULL);
}

/* Ends the script with reports/gnuplot/`template`.gp, and shows the plot on `page`. */
latune_status plot_end(struct plot *plot, const char *template, FILE *page, const char *caption);
