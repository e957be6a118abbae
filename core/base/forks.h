/* What a child of fork must do otherwise than its parent. */
#pragma once

/* The forks that lie between this process and the one that first called forks_watch. Only forks.c
 * changes it, in a child that has one thread. */
extern unsigned fork_depth;

/* From now on, forks are counted, and the thread that forked runs OpenMP's regions alone in the
 * child, where it would else wait for ever for threads that only the parent has. */
void forks_watch(void);
