// Linked into a learner's program with --wrap=close. Closing twice harms only a connection that has
// got the number in between, which a test can hardly arrange. So we stop at every second close.
#include <cerrno>
#include <cstdio>
#include <cstdlib>

int real_close(int fd) asm("__real_close");
int checked_close(int fd) asm("__wrap_close");

int checked_close(int fd) {
    const int result = real_close(fd);
    if (result == 0 || errno != EBADF || fd < 0) return result;
    std::fprintf(stderr, "close(%d): that descriptor is not open\n", fd);
    std::abort();
}
