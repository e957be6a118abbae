#include "reports/writing/plot.h"

#include "core/base/embedded.h"
#include "core/base/parsing.h"
#include "reports/writing/html.h"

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

/* Appends at most `most` characters, with a hyphen for all between letters and digits. */
static void extend_name(char *name, const char *text, size_t most) {
  const char *start = name;
  name += strlen(name);
  bool parts = name > start;
  for (const char *end = name + most; text && *text && name + parts < end; text++) {
    const bool is_upper = *text >= 'A' && *text <= 'Z';
    if (!is_upper && !strchr("abcdefghijklmnopqrstuvwxyz0123456789", *text)) {
      parts = name > start;
      continue;
    }
    if (parts) *name++ = '-';
    *name++ = (char)(is_upper ? *text - 'A' + 'a' : *text);
    parts = false;
  }
  *name = '\0';
}

static latune_status add_name(struct words *names, struct plot_texts texts) {
  char name[PLOT_NAME_BYTES] = "";
  extend_name(name, texts.subject, 64);
  extend_name(name, texts.what, 48);
  extend_name(name, texts.device, 32);
  const size_t length = strlen(name);
  for (size_t copy = 2; words_find(names, name) < names->count; copy++)
    snprintf(name + length, sizeof name - length, "-%zu", copy);
  return words_add(names, name);
}

static FILE *open_part(const struct plot *plot, const char *extension) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s.%s", plot->plots->directory, plot->name, extension);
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

latune_status plot_begin(struct plots *plots, struct plot_texts texts, struct plot *plot) {
  char title[256];
  TRY(add_name(&plots->names, texts));
  *plot = (struct plot){.plots = plots, .name = plots->names.items[plots->names.count - 1]};
  plot->data = open_part(plot, "tsv");
  plot->script = open_part(plot, "gp");
  if (!plot->data || !plot->script) return close_parts(plot);
  snprintf(title, sizeof title, "%s%s%s", texts.what, texts.device ? " on " : "",
           texts.device ? texts.device : "");
  const char *const fields[] = {title, texts.x_label, texts.y_label, texts.subject};
  for (size_t i = 0; i < COUNT_OF(fields); i++) {
    write_text(plot->data, fields[i]);
    fputc(i + 1 < COUNT_OF(fields) ? '\t' : '\n', plot->data);
  }
  fprintf(plot->script,
          "reset session\nset encoding utf8\nset terminal %s noenhanced\nset output '%s.%s'\n"
          "data = '%s.tsv'\n%s\n",
          plots->format->terminal, plot->name, plots->format->name, plot->name,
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
  fprintf(plot->script, "titled = titled.' %d'\n", *title != '\0');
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
  const char *name = plot->name;
  char path[64];
  snprintf(path, sizeof path, "reports/gnuplot/%s.gp", template);
  fprintf(plot->script, "\n%s\nunset output\n", embedded_text(report_files, path));
  html_print(page,
             strcmp(format, "pdf") == 0 ? "<figure><object data=\"%s%s.%s\" title=\"%s\"></object>"
                                        : "<figure><img loading=lazy src=\"%s%s.%s\" alt=\"%s\">",
             folder, name, format, caption);
  html_print(page,
             "<figcaption>%s <a href=\"%s%s.gp\">script</a> · <a "
             "href=\"%s%s.tsv\">data</a></figcaption></figure>\n",
             caption, folder, name, folder, name);
  return close_parts(plot);
}
