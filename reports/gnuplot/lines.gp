# Styles: 0 a line with points, 1 a ring, 2 a limit, 3 a line, 4 points, 5 small points, 6 names.
if (log_x) { set logscale x (log_x == 2 ? 2 : 10) }
if (log_y) { set logscale y }
if (x_step) { set xtics x_step }
if (labelled == 2) { set xtics rotate by 25 right font ',10' }
if (x_least == x_least) { set xrange [x_least:x_most] }
if (y_least == y_least) { set yrange [y_least:] }
if (y_most == y_most) { set yrange [:y_most] }
if (name_letters) { set rmargin 2 + 0.65 * (name_letters > 40 ? 40 : name_letters) }
set grid ytics linecolor rgb '#e6e9ed' linetype 1
dashes(i) = style(i) == 2 ? 2 + shape(i) : 1
size(i) = real(word('0.55 1.8 0 0 0.7 0.3', 1 + style(i)))
look(i) = (style(i) >= 4 ? 'with points ' : 'with linespoints dashtype dashes(i) '). \
          'linecolor rgb colour(i) linewidth 1.5 '. \
          'pointtype (style(i) == 1 ? 6 : marker(i)) pointsize size(i)'
tic(text) = text eq '' ? NaN : text
columns = labelled > 0 ? '1:2:xticlabels(tic(strcol(4)))' : '1:2'
shortened(text) = strlen(text) > 40 ? text[1:19].'…'.text[strlen(text) - 19:] : text
names = 'every ::1 using 1:2:(x_most / 1.001 - $1):($3 - $2) notitle with vectors nohead '. \
        'linecolor rgb "#c4cad1" linewidth 0.7'
labels = 'every ::1 using (x_most / 1.001):3:(shortened(strcol(4))) notitle with labels left '. \
         'offset 0.4, 0 font '.(GPVAL_TERM eq 'pngcairo' ? '",7"' : '",9"')

# Series with no title stay out of the legend.
command = 'plot '
do for [n=1:series] {
  naming = word(titled, n) eq '0' ? 'every ::1 notitle' : 'title columnheader(1)'
  source = sprintf('for [i=%d:%d] data index i ', n, n)
  command = command.source.(style(n) == 6 ? names.', '.source.labels : \
            'using '.columns.' '.naming.' '.look(n)).(n < series ? ', ' : '')
}
eval command
