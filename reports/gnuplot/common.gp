# The data file's first block holds the titles. Each later block is a series: a row with its name,
# then rows of x, y, z, x label and y label.
set datafile separator tab
stats data index 0 using (title_text = strcol(1), x_text = strcol(2), y_text = strcol(3), 0) nooutput
set title title_text
set xlabel x_text
set ylabel y_text
set border 3 linecolor rgb '#58626c'
set tics nomirror out scale 0.5

# Okabe and Ito's colours, which colour-blind readers can tell apart; and solid markers.
palette_list = '#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #000000 #999999'
colour(i) = word(palette_list, 1 + int(word(colours, i)) % 8)
marker(i) = int(word('7 5 9 13 11 15', 1 + int(word(shapes, i)) % 6))
dashes(i) = style(i) == 2 ? 3 : int(word('1 2 4 5', 1 + int(word(shapes, i)) % 4))
style(i) = int(word(styles, i))

# Settings, which the lines after these override.
series = 0; styles = ''; colours = ''; shapes = ''
log_x = 0; log_y = 0; x_step = 0; y_least = NaN; y_most = NaN; z_least = NaN; z_most = NaN
