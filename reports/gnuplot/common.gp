# The data file's first block holds the titles. Each later block is a series: a row with its name,
# then rows of x, y, z, x label and y label.
set datafile separator tab
stats data index 0 using (title_text = strcol(1), x_text = strcol(2), y_text = strcol(3), \
                          subject = strcol(4), 0) nooutput
set title (subject eq '' ? '' : subject."\n").title_text
set xlabel x_text offset 0, 0.6
set ylabel y_text
set border 3 linecolor rgb '#58626c'
set tics nomirror out scale 0.5
set key below Left reverse samplen 2 font ',10' height 1.5

# Devices take Okabe and Ito's colours, and other things Paul Tol's muted ones. Colour-blind readers
# can tell each set apart.
device_colours = '#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #000000 #999999'
other_colours = '#000000 #882255 #44aa99 #999933 #332288 #cc6677 #88ccee #117733'
colour(i) = word(word(colours, i) < 1000 ? device_colours : other_colours, \
                 1 + int(word(colours, i)) % 8)
shape(i) = int(word(shapes, i))
marker(i) = int(word('7 5 9 13 11 15', 1 + shape(i) % 6))
style(i) = int(word(styles, i))

# Settings, which the lines after these override. log_x is 2 for powers of two; labelled is 1 to
# take the x tics from the data, and 2 to slant them too. name_letters is the longest name's length.
series = 0; styles = ''; colours = ''; shapes = ''; titled = ''
log_x = 0; log_y = 0; labelled = 0; x_step = 0; name_letters = 0
x_least = NaN; x_most = NaN; y_least = NaN; y_most = NaN; z_least = NaN; z_most = NaN
