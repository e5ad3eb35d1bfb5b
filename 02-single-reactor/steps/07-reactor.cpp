// Step 7: the Reactor pattern. The loop calls whatever is attached to a ready descriptor, and does
// not ask whether that is the Acceptor or a Handler.
// Left out: time-outs, a graceful stop, and living through a shortage.
#include <fcntl.h>
#include <sys/epoll.h>

#include <cerrno>
#include <cstdint>
#include <unordered_map>
#include <vector>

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

// The object that goes with a descriptor. Epoll holds its address, so it must stay where it is.
class Attachment {
public:
    Attachment() = default;
    Attachment(const Attachment&) = delete;
    virtual ~Attachment() = default;
    virtual void on_ready() = 0;
};

class Reactor;

// Serves one connection, a turn at a time. Its state says where the last turn stopped.
class Handler final : public Attachment {
public:
    Handler(Reactor& reactor, int socket);
    ~Handler() override { close(socket_); }
    void on_ready() override { state_ == State::reading ? read() : send(); }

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

    void enter(State state);

    Reactor& reactor_;
    int socket_;
    State state_ = State::reading;
    std::string input_;
    std::string output_;
};

// Waits until descriptors are ready, and dispatches to their attachments. It owns the handlers.
class Reactor {
public:
    void run() {
        while (true) {
            epoll_event events[64];
            const int count = epoll_wait(epoll_, events, 64, -1);
            for (int i = 0; i < count; ++i) dispatch(events[i]);
            // A handler closes inside one of its own functions, so it is destroyed only here.
            for (const int socket : closed_) handlers_.erase(socket);
            closed_.clear();
        }
    }

    void watch(int operation, int fd, std::uint32_t interest, Attachment* attachment) const {
        epoll_event event{interest, {.ptr = attachment}};
        check(epoll_ctl(epoll_, operation, fd, &event), "epoll_ctl");
    }

    void adopt(int socket) { handlers_.try_emplace(socket, *this, socket); }
    void retire(int socket) { closed_.push_back(socket); }

private:
    static void dispatch(const epoll_event& event) {
        static_cast<Attachment*>(event.data.ptr)->on_ready();
    }

    int epoll_ = check(epoll_create1(0), "epoll_create1");
    std::unordered_map<int, Handler> handlers_;  // It never moves an element.
    std::vector<int> closed_;
};

Handler::Handler(Reactor& reactor, int socket) : reactor_(reactor), socket_(socket) {
    reactor_.watch(EPOLL_CTL_ADD, socket_, EPOLLIN, this);
}

void Handler::enter(State state) {
    if (state == state_) return;
    state_ = state;
    if (state == State::closed) return reactor_.retire(socket_);
    reactor_.watch(EPOLL_CTL_MOD, socket_, state == State::reading ? EPOLLIN : EPOLLOUT, this);
}

class Acceptor final : public Attachment {
public:
    Acceptor(Reactor& reactor, int listener) : reactor_(reactor), listener_(listener) {
        check(fcntl(listener_, F_SETFL, O_NONBLOCK), "fcntl");
        reactor_.watch(EPOLL_CTL_ADD, listener_, EPOLLIN, this);
    }

    void on_ready() override {
        const int socket = accept4(listener_, nullptr, nullptr, SOCK_NONBLOCK);
        if (socket >= 0) reactor_.adopt(socket);
    }

private:
    Reactor& reactor_;
    int listener_;
};

int main(int argc, char** argv) {
    Reactor reactor;
    Acceptor acceptor(reactor, listen_on(port_from(argc, argv)));
    reactor.run();
}
