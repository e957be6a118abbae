# Draws the README's picture from the sample data. It takes the card that was swept first, since
# a later one starts with that card's winner:
#
#     sqlite3 data/hopper.db "SELECT time_us / 1e3, is_default FROM trials
#       WHERE kernel = 'matmul' AND device LIKE '%H200%' ORDER BY trial_id" > gain.txt
#     gnuplot docs/images/gain.gp > docs/images/gain.svg
set datafile separator '|'
stats 'gain.txt' using ($2 == 1 ? $1 : NaN) name 'present' nooutput
stats 'gain.txt' using 1 name 'all' nooutput

set terminal svg size 720,320 font 'sans,13' background 'white'
set border 3 linecolor '#57606a'
set tics nomirror
set title 'A 2048 x 2048 matrix product on an H200'
set xlabel 'candidates, in the order of trying'
set ylabel 'time (ms)'
set logscale y 2
set yrange [0.5:32]
set xrange [-1:132]
set xtics 0, 20, 100
unset key
set arrow from -1, present_min to 102, present_min nohead dashtype 2 linecolor '#d55e00'
set label sprintf('before: %.2f ms', present_min) at 104, present_min textcolor '#d55e00'
set label sprintf('tuned: %.2f ms', all_min) at 104, all_min textcolor '#0072b2'

best = all_max
plot 'gain.txt' using 0:1 with points pointtype 7 pointsize 0.4 linecolor '#9aa4ae', \
  '' using 0:(best = $1 < best ? $1 : best) with steps linewidth 2 linecolor '#0072b2'
