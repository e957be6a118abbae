# Level bars of length x at height y.
set style fill solid noborder
set xrange [0:]
set autoscale yfix
set offsets 0, 0, 0.5, 0.5
set ytics scale 0 font ',10'
set grid xtics linecolor rgb '#e6e9ed' linetype 1
plot for [i=1:series] data index i using 1:2:(0):1:($2 - 0.45):($2 + 0.45):yticlabels(5) \
    title columnheader(1) with boxxyerror linecolor rgb colour(i)
