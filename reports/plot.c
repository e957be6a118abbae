#include "reports/plot.h"

#include "core/base/embedded.h"
#include "reports/html.h"

#include <errno.h>
#include <limits.h>
#include <math.h>

extern const struct embedded_file report_files[];

static const struct plot_format formats[] = {
    {"svg", "svg size 640,400 dynamic font 'sans-serif,12' background 'white'", "</svg>"},
    {"png", "pngcairo size 1280,800 font 'sans,9' fontscale 2 linewidth 2 pointscale 2", "IEND"},
    {"pdf", "pdfcairo size 6.4in,4in font 'sans,12'", "%%EOF"},
};

latune_status plots_choose_format(struct plots *plots, const char *name) {
  size_t row;
  TRY(name_find(NAME_TABLE(formats), "format", name, &row));
  plots->format = &formats[row];
  return LATUNE_OK;
}

/* One quoted field, on one line, short enough to leave room for the plot. */
static void write_text(FILE *data, const char *text) {
  enum { LONGEST = 76 };
  size_t characters = 0;
  fputc('"', data);
  for (const unsigned char *at = (const unsigned char *)(text ? text : ""); *at; at++) {
    if ((*at & 0xc0) != 0x80 && ++characters > LONGEST) {
      fputs("…", data);
      break;
    }
    if (*at == '>' && characters > 2 && at[-1] == ']' && at[-2] == ']')
      fputc(' ', data); /* gnuplot would leave "]]>" to break an SVG */
    fputc(*at < ' ' ? ' ' : *at == '"' ? '\'' : *at == '\\' ? '/' : *at, data);
  }
  fputc('"', data);
}

static FILE *open_part(const struct plot *plot, const char *extension) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%zu.%s", plot->plots->directory, plot->number, extension);
  return fopen(path, "we");
}

static bool close_part(FILE *file) {
  const bool intact = file && !ferror(file);
  return file && fclose(file) == 0 && intact;
}

static latune_status close_parts(struct plot *plot) {
  const bool data = close_part(plot->data), script = close_part(plot->script);
  return data && script ? LATUNE_OK
                        : FAIL(LATUNE_ERROR_FILE, "cannot write a plot in %s: %s",
                               plot->plots->directory, strerror(errno));
}

latune_status plot_begin(struct plots *plots, const char *title, const char *x_label,
                         const char *y_label, struct plot *plot) {
  *plot = (struct plot){.plots = plots, .number = ++plots->count};
  plot->data = open_part(plot, "tsv");
  plot->script = open_part(plot, "gp");
  if (!plot->data || !plot->script) return close_parts(plot);
  const char *const texts[] = {title, x_label, y_label};
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    write_text(plot->data, texts[i]);
    fputc(i + 1 < COUNT_OF(texts) ? '\t' : '\n', plot->data);
  }
  fprintf(plot->script,
          "reset session\nset encoding utf8\nset terminal %s noenhanced\nset output '%zu.%s'\ndata "
          "= '%zu.tsv'\n%s\n",
          plots->format->terminal, plot->number, plots->format->name, plot->number,
          embedded_text(report_files, "reports/gnuplot/common.gp"));
  return LATUNE_OK;
}

void plot_set(struct plot *plot, const char *variable, double value) {
  if (isfinite(value)) fprintf(plot->script, "%s = %#.9g\n", variable, value);
}

void plot_series(struct plot *plot, const char *title, enum series_style style, size_t colour,
                 size_t shape) {
  fputs("\n\n", plot->data);
  write_text(plot->data, title);
  fputs("\t\"y\"\t\"z\"\t\"x label\"\t\"y label\"\n", plot->data);
  fprintf(plot->script,
          "series = %zu; styles = styles.' %d'; colours = colours.' %zu'; shapes = shapes.' %zu'\n",
          ++plot->series, (int)style, colour, shape);
}

void plot_row(struct plot *plot, double x, double y, double z, const char *x_label,
              const char *y_label) {
  fprintf(plot->data, "%.7g\t%.7g\t%.7g\t", x, y, z);
  write_text(plot->data, x_label);
  fputc('\t', plot->data);
  write_text(plot->data, y_label);
  fputc('\n', plot->data);
}

latune_status plot_end(struct plot *plot, const char *template, FILE *page, const char *caption) {
  const char *folder = plot->plots->folder;
  const char *format = plot->plots->format->name;
  const size_t number = plot->number;
  char path[64];
  snprintf(path, sizeof path, "reports/gnuplot/%s.gp", template);
  fprintf(plot->script, "\n%s\nunset output\n", embedded_text(report_files, path));
  html_print(page,
             strcmp(format, "pdf") == 0 ? "<figure><object data=\"%s%zu.%s\" title=\"%s\"></object>"
                                        : "<figure><img loading=lazy src=\"%s%zu.%s\" alt=\"%s\">",
             folder, number, format, caption);
  html_print(page,
             "<figcaption>%s <a href=\"%s%zu.gp\">script</a> · <a "
             "href=\"%s%zu.tsv\">data</a></figcaption></figure>\n",
             caption, folder, number, folder, number);
  return close_parts(plot);
}
