#include "advise/capture/sweeper.h"

#include "core/base/temporaries.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_INHERITED_FILES = 1024, MOST_HELD_FILES = 50000 };

static void await_end(int socket) {
  while (read(socket, &(char){0}, 1) < 0 && errno == EINTR) {
  }
}

/* Freeing a gigabyte can take a file system a second. That is put off while a file is mapped, and
 * its name goes at once. */
static void hold_files(const char *directory) {
  DIR *listing = opendir(directory);
  const struct dirent *entry;
  if (!listing) return;
  for (size_t held = 0; held < MOST_HELD_FILES && (entry = readdir(listing));) {
    const int file = openat(dirfd(listing), entry->d_name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    if (file < 0) continue;
    held += mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, file, 0) != MAP_FAILED;
    close(file);
  }
  closedir(listing);
}

/* It outlives the command, so it must keep no pipe open that someone is reading. */
static _Noreturn void sweep(const char *directory, int lifeline) {
  setsid();
  signal(SIGTERM, SIG_IGN);
  for (int file = 0; file < MOST_INHERITED_FILES; file++)
    if (file != lifeline) close(file);
  await_end(lifeline);
  hold_files(directory);
  remove_tree(directory);
  close(lifeline);
  _exit(EXIT_SUCCESS);
}

static latune_status failure(void) {
  return FAIL(LATUNE_ERROR_UNAVAILABLE, "cannot prepare to capture: %s", strerror(errno));
}

latune_status sweeper_start(const char *directory, int *lifeline) {
  int ends[2];
  *lifeline = -1;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return failure();
  const pid_t sweeper = fork();
  if (sweeper == 0) close(ends[1]), sweep(directory, ends[0]);
  const latune_status status = sweeper > 0 ? LATUNE_OK : failure();
  close(ends[0]);
  if (status != LATUNE_OK) return close(ends[1]), status;
  *lifeline = ends[1];
  return LATUNE_OK;
}

/* The sweeper may have been killed, or never have started. */
void sweeper_finish(const char *directory, int lifeline) {
  if (lifeline >= 0 && shutdown(lifeline, SHUT_WR) == 0) await_end(lifeline);
  if (lifeline >= 0) close(lifeline);
  remove_tree(directory);
}
