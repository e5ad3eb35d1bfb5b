// Waiting for one descriptor, which is not worth an epoll. Any thread may call it.
#pragma once

#include <poll.h>

#include <cerrno>

#include "common/net/clock.hpp"

namespace sio {

// 1 if the descriptor is ready or broken, 0 if the deadline came first, and -1 on failure.
inline int poll_one(int fd, short events, Deadline deadline) {
    pollfd entry{.fd = fd, .events = events};
    while (true) {
        const int result = ::poll(&entry, 1, milliseconds_until(deadline));
        if (result >= 0 || errno != EINTR) return result;
    }
}

}  // namespace sio
