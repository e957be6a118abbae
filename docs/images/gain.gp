# Draws the README's picture from the one key in a database:
#
#     latune sweep --problem examples/problems/matmul.json --budget 100 --db gain.db
#     latune export --format csv --db gain.db --out gain.csv
#     gnuplot docs/images/gain.gp > docs/images/gain.svg
set datafile separator comma
set datafile columnheaders
stats 'gain.csv' using (column('default') == 1 ? column('time_us') : NaN) name 'present' nooutput
stats 'gain.csv' using (column('winner') == 1 ? column('time_us') : NaN) name 'winner' nooutput

set terminal svg size 720,320 font 'sans,13' background 'white'
set border 3 linecolor '#57606a'
set tics nomirror
set title 'A 2048 x 2048 matrix product on an H100'
set xlabel 'candidates, in the order of trying'
set ylabel 'time (ms)'
set logscale y 2
set yrange [0.5:16]
set xrange [-1:132]
set xtics 0, 20, 100
unset key
set arrow from -1, present_min / 1e3 to 102, present_min / 1e3 nohead dashtype 2 linecolor '#d55e00'
set label sprintf('before: %.2f ms', present_min / 1e3) at 104, present_min / 1e3 textcolor '#d55e00'
set label sprintf('tuned: %.2f ms', winner_min / 1e3) at 104, winner_min / 1e3 textcolor '#0072b2'

best = 1e300
plot 'gain.csv' using 0:(column('time_us') / 1e3) with points pointtype 7 pointsize 0.4 linecolor '#9aa4ae', \
  '' using 0:(best = column('time_us') < best ? column('time_us') : best, best / 1e3) \
  with steps linewidth 2 linecolor '#0072b2'
