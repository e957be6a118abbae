/* Plots: a data file and a gnuplot script each, which redraw it with `gnuplot NAME.gp`.
 *
 * No quoting makes text safe in a gnuplot script, so a script holds only our own template and
 * numbers. All text goes into the data file, whose name is a number too. */
#pragma once

#include "core/base/progress.h"
#include "core/base/text.h"

struct plot_format {
  const char *name, *terminal;
  const char *ending; /* is among the last bytes of a whole file */
};

/* The plots of one report. */
struct plots {
  const struct plot_format *format;
  const char *directory;
  const char *folder; /* the way there from the page being written */
  size_t count;
};

latune_status plots_choose_format(struct plots *plots, const char *name);

/* Runs gnuplot on all the scripts, on every core, and sees that each plot is whole. No gnuplot is
 * running when it returns. */
latune_status plots_draw(const struct plots *plots, struct progress progress);

struct plot {
  struct plots *plots;
  size_t number, series;
  FILE *data, *script;
};

/* A line with points, a ring, a dashed (shape 0) or dotted line, a plain line, and points alone. */
enum series_style { STYLE_LINE, STYLE_MARKER, STYLE_LIMIT, STYLE_CURVE, STYLE_POINTS };

/* Colours from here on are from another set, so that a device's colour means only that device. */
enum { NOT_A_DEVICE = 1000 };

latune_status plot_begin(struct plots *plots, const char *title, const char *x_label,
                         const char *y_label, struct plot *plot);

/* Sets a variable that the template reads; reports/gnuplot/common.gp lists them. */
void plot_set(struct plot *plot, const char *variable, double value);

/* Starts a series. `colour` and `shape` count from 0. Rings and limits need no title. */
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
