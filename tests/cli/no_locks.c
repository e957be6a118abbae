/* Preloaded, this refuses file locks as Lustre does when it is mounted without them. */
#include <errno.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

int fcntl64(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void *argument = va_arg(rest, void *);
  va_end(rest);
  if (command != F_SETLK && command != F_SETLKW && command != F_GETLK)
    return (int)syscall(SYS_fcntl, file, command, argument);
  errno = ENOSYS;
  return -1;
}

int fcntl(int file, int command, ...) __attribute__((alias("fcntl64")));
