# Series 1 has the cells, at whole x and y, and series 2 the one to mark. The colours are viridis.
set palette defined (0 '#fde725', 1 '#5ec962', 2 '#21918c', 3 '#3b528b', 4 '#440154')
set cbrange [z_least:z_most]
set cblabel 'time over the winner'
set autoscale xfix
set autoscale yfix
set style fill solid noborder
unset key
plot data index 1 every ::1 using 1:2:(0.5):(0.5):3:xticlabels(4):yticlabels(5) \
        with boxxyerror linecolor palette, \
    data index 2 every ::1 using 1:2 with points pointtype 6 pointsize 1.2 linewidth 2 \
        linecolor rgb '#d55e00'
