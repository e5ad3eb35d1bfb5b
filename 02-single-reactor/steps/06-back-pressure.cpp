// Step 6: nothing waits but epoll_wait(). A connection keeps the bytes that it could not send, and
// is not read from until they have gone.
// Left out: time-outs, a graceful stop, and living through a shortage.
#include <fcntl.h>
#include <sys/epoll.h>

#include <cerrno>
#include <cstdint>
#include <unordered_map>

#include "basics.hpp"

// Appends what has arrived. False if the client has finished, has failed or has sent too much.
bool read_some(int socket, std::string& input) {
    char buffer[64 * 1024];
    const ssize_t count = recv(socket, buffer, sizeof buffer, 0);
    if (count < 0) return errno == EAGAIN;  // Nothing has arrived after all.
    if (count == 0) return false;
    input.append(buffer, count);
    return input.size() <= most_input;
}

// Sends what the socket has room for, and keeps the rest. False if the connection has failed.
bool write_some(int socket, std::string& output) {
    if (output.empty()) return true;
    const ssize_t count = send(socket, output.data(), output.size(), MSG_NOSIGNAL);
    if (count < 0) return errno == EAGAIN;
    output.erase(0, count);
    return true;
}

void watch(int epoll, int operation, int fd, std::uint32_t interest) {
    epoll_event event{interest, {.fd = fd}};
    check(epoll_ctl(epoll, operation, fd, &event), "epoll_ctl");
}

// Serves one connection, a turn at a time. Its state says where the last turn stopped.
class Handler {
public:
    Handler(int epoll, int socket) : epoll_(epoll), socket_(socket) {}
    Handler(const Handler&) = delete;
    ~Handler() { close(socket_); }  // This takes the socket out of epoll too.

    // False when the connection is over.
    bool on_ready() {
        state_ == State::reading ? read() : send();
        return state_ != State::closed;
    }

private:
    enum class State { reading, sending, closed };

    void read() {
        if (!read_some(socket_, input_)) return enter(State::closed);
        while (const auto request = decode(input_)) output_ += encode(process(*request));
        send();  // The socket nearly always has room, so we try without asking epoll first.
    }

    void send() {
        if (!write_some(socket_, output_)) return enter(State::closed);
        enter(output_.empty() ? State::reading : State::sending);
    }

    // Never both events. With EPOLLIN, a client that reads nothing could make the output grow for
    // ever. With EPOLLOUT and nothing to send, the loop would spin.
    void enter(State state) {
        if (state == state_) return;
        state_ = state;
        if (state == State::closed) return;
        watch(epoll_, EPOLL_CTL_MOD, socket_, state == State::reading ? EPOLLIN : EPOLLOUT);
    }

    int epoll_;
    int socket_;
    State state_ = State::reading;
    std::string input_;
    std::string output_;
};

int main(int argc, char** argv) {
    const int listener = listen_on(port_from(argc, argv));
    check(fcntl(listener, F_SETFL, O_NONBLOCK), "fcntl");
    const int epoll = check(epoll_create1(0), "epoll_create1");
    watch(epoll, EPOLL_CTL_ADD, listener, EPOLLIN);
    std::unordered_map<int, Handler> handlers;

    while (true) {
        epoll_event events[64];
        const int count = epoll_wait(epoll, events, 64, -1);
        for (int i = 0; i < count; ++i) {
            const int fd = events[i].data.fd;
            if (fd == listener) {
                const int socket = accept4(listener, nullptr, nullptr, SOCK_NONBLOCK);
                if (socket < 0) continue;
                handlers.try_emplace(socket, epoll, socket);
                watch(epoll, EPOLL_CTL_ADD, socket, EPOLLIN);
            } else if (!handlers.at(fd).on_ready()) {
                handlers.erase(fd);
            }
        }
    }
}
