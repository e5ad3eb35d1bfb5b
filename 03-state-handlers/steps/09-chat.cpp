// Step 9: chat, as one more state. This is a branch: step 10 goes on from step 8.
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

class Handler;
class Reactor;

// A state holds no data, so all connections share it.
class State {
public:
    virtual ~State() = default;
    virtual const State& on_ready(Handler& handler) const = 0;
    virtual std::uint32_t interest() const = 0;
};

extern const State& reading;
extern const State& sending;
extern const State& streaming;
extern const State& closed;

// Serves one connection, a turn at a time. It holds the data, and its state does the work.
class Handler final : public Attachment {
public:
    Handler(Reactor& reactor, int socket);
    ~Handler() override;
    void on_ready() override { enter(state_->on_ready(*this)); }

    // The states use these.
    int fd() const { return socket_; }
    void subscribe(const std::string& room);
    void publish(const std::string& room, const std::string& message);
    std::string input;
    std::string output;
    const State* after_sending = &reading;

private:
    void enter(const State& state);

    Reactor& reactor_;
    int socket_;
    const State* state_ = &reading;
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

    std::unordered_map<Handler*, std::string> subscribers;  // Each with the name of its room.

private:
    static void dispatch(const epoll_event& event) {
        static_cast<Attachment*>(event.data.ptr)->on_ready();
    }

    int epoll_ = check(epoll_create1(0), "epoll_create1");
    std::unordered_map<int, Handler> handlers_;  // It never moves an element.
    std::vector<int> closed_;
};

Handler::Handler(Reactor& reactor, int socket) : reactor_(reactor), socket_(socket) {
    reactor_.watch(EPOLL_CTL_ADD, socket_, state_->interest(), this);
}

Handler::~Handler() {
    reactor_.subscribers.erase(this);
    close(socket_);
}

void Handler::enter(const State& state) {
    if (&state == state_) return;
    state_ = &state;
    if (state_ == &closed) return reactor_.retire(socket_);
    reactor_.watch(EPOLL_CTL_MOD, socket_, state_->interest(), this);
}

// The reply has no Content-Length, as it never ends.
void Handler::subscribe(const std::string& room) {
    reactor_.subscribers[this] = room;
    output += "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n: joined\n\n";
    after_sending = &streaming;
}

void Handler::publish(const std::string& room, const std::string& message) {
    output += "HTTP/1.1 204 No Content\r\n\r\n";
    std::string event = "data: ";
    for (const char c : message) {
        if (c != '\r') event += c;
        if (c == '\n') event += "data: ";
    }
    for (const auto& [subscriber, its_room] : reactor_.subscribers) {
        if (its_room != room || subscriber->state_ == &closed) continue;
        // We cannot make a publisher wait for the slowest reader, so one that lags must go.
        const bool lags = subscriber->output.size() > (1 << 20);
        subscriber->output += event + "\n\n";
        subscriber->enter(lags ? closed : sending);
    }
}

// Answers the whole requests in the input, and names the next state.
const State& serve(Handler& handler) {
    while (const auto request = decode(handler.input)) {
        if (!request->target.starts_with("/chat/")) {
            handler.output += encode(process(*request));
        } else if (request->method == "POST") {
            handler.publish(request->target, request->body);
        } else {
            handler.subscribe(request->target);
            break;  // Its reply never ends, so no other can follow.
        }
    }
    return sending.on_ready(handler);  // There is nearly always room, so we try at once.
}

struct Reading final : State {
    const State& on_ready(Handler& handler) const override {
        return read_some(handler.fd(), handler.input) ? serve(handler) : closed;
    }
    std::uint32_t interest() const override { return EPOLLIN; }
};

struct Sending final : State {
    const State& on_ready(Handler& handler) const override {
        if (!write_some(handler.fd(), handler.output)) return closed;
        return handler.output.empty() ? *handler.after_sending : sending;
    }
    std::uint32_t interest() const override { return EPOLLOUT; }
};

// A subscriber that has been sent everything. We read only to learn that it has left.
struct Streaming final : State {
    const State& on_ready(Handler& handler) const override {
        std::string ignored;
        return read_some(handler.fd(), ignored) ? streaming : closed;
    }
    std::uint32_t interest() const override { return EPOLLIN; }
};

struct Closed final : State {
    const State& on_ready(Handler& /*handler*/) const override { return closed; }
    std::uint32_t interest() const override { return 0; }
};

// Each object lives as long as the reference that is bound to it.
const State& reading = Reading();
const State& sending = Sending();
const State& streaming = Streaming();
const State& closed = Closed();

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
