#include "common/net/arrivals.hpp"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "common/net/poll.hpp"

namespace sio {
namespace {

tcp_info info_on(int socket) {
    tcp_info info{};
    socklen_t size = sizeof info;
    ::getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
    return info;
}

}  // namespace

std::uint64_t bytes_arrived(int socket) {
    return info_on(socket).tcpi_bytes_received;
}

// Errors and hang-ups are reported unasked. A half-close is neither.
bool was_reset(int socket) {
    return poll_one(socket, 0, long_ago) > 0;
}

Clock::duration time_stalled(int socket) {
    const tcp_info info = info_on(socket);
    return std::chrono::milliseconds(info.tcpi_notsent_bytes > 0 ? info.tcpi_last_data_sent : 0);
}

int Backlog::size() const {
    return static_cast<int>(info_on(listener_).tcpi_unacked);  // Its meaning for a listener.
}

bool Backlog::is_cleared(std::uint64_t accepted) {
    const int waiting = size();
    if (!last_) last_ = accepted + waiting + 1;  // One may be on its way from there to the caller.
    return waiting == 0 || accepted >= *last_;
}

}  // namespace sio
