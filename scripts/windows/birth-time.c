// Wine gives a file's last write as its time of birth, by which the app tells files apart.
// Preloaded into Wine, this passes the true one on as the time of access; birth-time.cjs picks it up.
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/stat.h>

int fstat64(int file, struct stat64 *result) {
  struct statx more;
  if (fstatat64(file, "", result, AT_EMPTY_PATH) != 0) return -1;
  if (statx(file, "", AT_EMPTY_PATH, STATX_BTIME, &more) == 0 && (more.stx_mask & STATX_BTIME)) {
    result->st_atim.tv_sec = more.stx_btime.tv_sec;
    result->st_atim.tv_nsec = more.stx_btime.tv_nsec;
  }
  return 0;
}

int fstat(int file, struct stat *result) { return fstat64(file, (struct stat64 *)result); }
