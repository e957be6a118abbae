# Styles: 0 a line with points, 1 a large marker, 2 a dashed limit.
if (log_x) { set logscale x }
if (log_y) { set logscale y }
if (x_step) { set xtics x_step }
if (y_least == y_least) { set yrange [y_least:] }
if (y_most == y_most) { set yrange [:y_most] }
set grid ytics linecolor rgb '#d5dae0' linetype 1
set key below Left reverse samplen 2 font ',10'
plot for [i=1:series] data index i using 1:2 title columnheader(1) with linespoints \
    linecolor rgb colour(i) linewidth 1.5 \
    dashtype dashes(i) \
    pointtype (style(i) == 1 ? 6 : marker(i)) \
    pointsize (style(i) == 1 ? 1.8 : style(i) == 2 ? 0 : 0.5)
