#include "common/runtime/outlet.hpp"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "common/net/errors.hpp"
#include "common/net/poll.hpp"

namespace sio {

constexpr std::size_t most_waiting = 4 * 1024 * 1024;

bool has_room(int fd, int patience_ms) {
    const Deadline deadline = Clock::now() + std::chrono::milliseconds(patience_ms);
    return poll_one(fd, POLLOUT, deadline) != 0;  // If poll() cannot tell, we try.
}

void Outlet::add(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    if (waiting_.size() < most_waiting) {
        waiting_ += text;
    } else {
        lost_ = true;
    }
}

bool Outlet::flush(int patience_ms) {
    const std::scoped_lock lock(mutex_);
    std::string_view rest = waiting_;
    while (!rest.empty() && has_room(fd_, patience_ms)) {
        const ssize_t count = ::write(fd_, rest.data(), std::min<size_t>(rest.size(), PIPE_BUF));
        if (count < 0 && is_try_again(errno)) break;
        if (count < 0) lost_ = true;
        rest.remove_prefix(count < 0 ? rest.size() : count);
    }
    waiting_.erase(0, waiting_.size() - rest.size());
    return waiting_.empty();
}

bool Outlet::take_loss() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(lost_, false);
}

}  // namespace sio
