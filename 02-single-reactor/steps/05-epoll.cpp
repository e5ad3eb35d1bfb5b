// Step 5: one thread waits for all the clients at once, with epoll. It still waits in send(), so a
// client that does not read holds up the others until step 6.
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
    const ssize_t count = recv(socket, buffer, sizeof buffer, MSG_DONTWAIT);
    if (count < 0) return errno == EAGAIN;  // Nothing has arrived after all.
    if (count == 0) return false;
    input.append(buffer, count);
    return input.size() <= most_input;
}

// False if the connection has failed. Without MSG_NOSIGNAL, that would kill the process.
bool write_all(int socket, std::string_view output) {
    while (!output.empty()) {
        const ssize_t count = send(socket, output.data(), output.size(), MSG_NOSIGNAL);
        if (count < 0) return false;
        output.remove_prefix(count);
    }
    return true;
}

void watch(int epoll, int operation, int fd, std::uint32_t interest) {
    epoll_event event{interest, {.fd = fd}};
    check(epoll_ctl(epoll, operation, fd, &event), "epoll_ctl");
}

// Serves one connection, a turn at a time. It holds what a thread used to keep on its stack.
class Handler {
public:
    explicit Handler(int socket) : socket_(socket) {}
    Handler(const Handler&) = delete;
    ~Handler() { close(socket_); }  // This takes the socket out of epoll too.

    // False when the connection is over. It reads once: if more is waiting, epoll reports it again.
    bool on_ready() {
        if (!read_some(socket_, input_)) return false;
        std::string output;
        while (const auto request = decode(input_)) output += encode(process(*request));
        return write_all(socket_, output);
    }

private:
    int socket_;
    std::string input_;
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
                const int socket = accept(listener, nullptr, nullptr);
                if (socket < 0) continue;
                handlers.try_emplace(socket, socket);  // Under that key, make Handler(socket).
                watch(epoll, EPOLL_CTL_ADD, socket, EPOLLIN);
            } else if (!handlers.at(fd).on_ready()) {
                handlers.erase(fd);
            }
        }
    }
}
