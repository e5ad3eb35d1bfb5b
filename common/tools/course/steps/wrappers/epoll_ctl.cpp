// Linked into a learner's program with --wrap=epoll_ctl. ThreadSanitizer knows that EPOLL_CTL_ADD
// comes before the event that it causes, but not that EPOLL_CTL_MOD does. It would report a race in
// a right program that re-arms its sockets that way, so we remove them and add them again.
#include <sys/epoll.h>

int real_control(int epoll, int operation, int fd, epoll_event* event) asm("__real_epoll_ctl");
int control(int epoll, int operation, int fd, epoll_event* event) asm("__wrap_epoll_ctl");

int control(int epoll, int operation, int fd, epoll_event* event) {
    if (operation != EPOLL_CTL_MOD) return real_control(epoll, operation, fd, event);
    if (real_control(epoll, EPOLL_CTL_DEL, fd, nullptr) < 0) return -1;
    return real_control(epoll, EPOLL_CTL_ADD, fd, event);
}
