#include "common/testing/client.hpp"

#include "common/testing/probes.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <utility>

namespace sio::test {
namespace {

constexpr std::string_view clean_end = "a clean end";
constexpr std::size_t gulp = 256 * kib;

bool ready(int socket, short events, Seconds wait) {
    pollfd entry{socket, events, 0};
    return ::poll(&entry, 1, static_cast<int>(wait / 1ms)) > 0;
}

template <typename Value>
void set_option(int socket, int level, int name, Value value) {
    if (::setsockopt(socket, level, name, &value, sizeof value) < 0) fail(last_error());
}

std::shared_ptr<addrinfo> parse_address(const std::string& host, int port) {
    const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    addrinfo* result = nullptr;
    if (::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &result) != 0) {
        fail(host + " is not an address");
    }
    return {result, ::freeaddrinfo};
}

std::string described(const Reply& reply) {
    return std::to_string(reply.status) + " " + shown(reply.body);
}

}  // namespace

void Client::Closer::operator()(const int* socket) const {
    ::close(*socket);
    delete socket;
}

Client::Client() {
    static std::atomic<int> count;
    name_ = "client " + std::to_string(++count);
}

Client::Client(const Address& server, Where where) : Client() {
    if (!open(server)) fail(name_ + " cannot connect: " + last_error(), where);
}

std::optional<Client> Client::attempt(const Address& server) {
    Client client;
    if (!client.open(server)) return {};
    return client;
}

bool Client::is_refused(const Address& server) {
    return !Client().open(server) && errno == ECONNREFUSED;
}

bool Client::open(const Address& server) {
    const auto to = parse_address(server.host, server.port);
    socket_.reset(new int(::socket(to->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0)));
    if (*socket_ < 0) return false;
    set_option(*socket_, IPPROTO_TCP, TCP_NODELAY, 1);
    // Fixed sizes, so that a client that stops reading is felt after the same amount everywhere.
    set_option(*socket_, SOL_SOCKET, SO_RCVBUF, int{128 * kib});
    set_option(*socket_, SOL_SOCKET, SO_SNDTIMEO, timeval{patience.count(), 0});  // for connect
    if (!server.from.empty()) {
        const auto from = parse_address(server.from, 0);
        if (::bind(*socket_, from->ai_addr, from->ai_addrlen) < 0) return false;
    }
    // When an io_uring ring is torn down, the kernel interrupts the thread that made it.
    while (::connect(*socket_, to->ai_addr, to->ai_addrlen) < 0) {
        if (errno != EINTR) return false;
    }
    return true;
}

void Client::send(std::string_view bytes, Where where) {
    const std::size_t taken = offer(bytes, patience);
    if (taken == bytes.size()) return;
    give_up("the server to take it all",
            "it took " + std::to_string(taken) + " bytes, then: " + last_error(), where);
}

std::size_t Client::offer(std::string_view bytes, Seconds wait) {
    last_sent_ = shown(bytes);
    note(name_ + " sends " + last_sent_);
    std::size_t taken = 0;
    while (taken < bytes.size()) {
        const ssize_t count =
            ::send(*socket_, &bytes[taken], bytes.size() - taken, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count >= 0) {
            taken += static_cast<std::size_t>(count);
        } else if (errno != EAGAIN || !ready(*socket_, POLLOUT, wait)) {
            break;
        }
    }
    return taken;
}

void Client::wait_until_read(Where where) {
    if (!eventually([&] { return peer_has_read_everything(*socket_); })) {
        give_up("the server to read it", "it still lies in the server's socket", where);
    }
}

void Client::wait_until_arrived(Where where) {
    if (!eventually([&] { return peer_has_received_everything(*socket_); })) {
        give_up("it to arrive", "it still lies in the client's socket", where);
    }
}

void Client::half_close() {
    note(name_ + " half-closes");
    ::shutdown(*socket_, SHUT_WR);
}

void Client::close() {
    note(name_ + " closes");
    socket_.reset();
}

void Client::reset() {
    note(name_ + " resets");
    set_option(*socket_, SOL_SOCKET, SO_LINGER, linger{1, 0});
    socket_.reset();
}

Reply Client::head(Where where) {
    const std::string text = take_through("\r\n\r\n", "a reply", where);
    auto reply = parse_head(std::string_view(text).substr(0, text.size() - 2));
    if (!reply) give_up("a well-formed head", shown(text), where);
    return std::move(*reply);
}

Reply Client::reply(Where where) {
    Reply reply = head(where);
    if (reply.status < 200 || reply.status == 204) return reply;
    const std::string length = reply.header("content-length");
    if (length.empty() || length.find_first_not_of("0123456789") != length.npos) {
        give_up("a Content-Length", "a reply without a valid one", where);
    }
    reply.body = take(std::stoul(length), "a body of " + length + " bytes", where);
    return reply;
}

Reply Client::ask(std::string_view request, Where where) {
    send(request, where);
    return reply(where);
}

std::string Client::event(Where where) {
    std::string data;
    for (;;) {
        std::string text = line(where);
        if (text.empty() && !data.empty()) return data.substr(0, data.size() - 1);
        if (text.empty() || text.starts_with(':')) continue;
        // A browser ends a line at a carriage return too, and would take the rest for a field.
        if (!text.starts_with("data:") || contains(text, "\r")) {
            give_up("a line of event data", shown(text), where);
        }
        data.append(text, text.starts_with("data: ") ? 6 : 5).append("\n");
    }
}

std::string Client::raw_event(Where where) {
    return take_through("\n\n", "an event", where);
}

std::string Client::line(Where where) {
    std::string text = take_through("\n", "a line", where);
    text.resize(text.size() - (text.ends_with("\r\n") ? 2 : 1));
    return text;
}

std::string Client::rest(Where where) {
    const auto deadline = Clock::now() + patience;
    while (receive(gulp, "the end", where)) {
        if (Clock::now() > deadline) give_up("the end", "ever more bytes", where);
    }
    return std::exchange(input_, {});
}

bool Client::skip_past(std::string_view text, Where where) {
    while (!contains(input_, text)) {
        if (!receive(gulp, shown(text) + " or the end", where)) return false;
    }
    input_.erase(0, input_.find(text) + text.size());
    return true;
}

void Client::sip(std::size_t limit, Where where) {
    if (!receive(limit, "more bytes", where)) give_up("more bytes", ending_, where);
}

bool Client::has_input(Seconds wait) {
    return !input_.empty() || ready(*socket_, POLLIN, wait);
}

bool Client::has_ended(Where where) {
    return input_.empty() && !receive(gulp, "a reply or the end", where);
}

bool Client::is_dropped() {
    return !peer_is_open(*socket_);
}

std::size_t Client::under_way() const {
    return bytes_under_way(*socket_);
}

std::size_t Client::segments() const {
    return data_segments_received(*socket_);
}

Reply Client::expect(std::string_view body, Where where) {
    Reply got = reply(where);
    if (got.status == 200 && got.body == body) return got;
    give_up("200 " + shown(body), described(got) + difference(got.body, body), where);
}

Reply Client::expect(int status, Where where) {
    Reply got = reply(where);
    if (got.status != status) give_up(std::to_string(status), described(got), where);
    if (status >= 400) {
        expect_one_line(got.body, where);
        expect_contains(got.header("content-type"), "text/plain", where);
    }
    return got;
}

void Client::expect_hello_works(Where where) {
    send(get("/hello"), where);
    expect(hello, where);
}

void Client::expect_end(Where where) {
    if (!input_.empty() || receive(gulp, clean_end, where)) {
        give_up(clean_end, shown(input_), where);
    }
    if (ending_ != clean_end) give_up(clean_end, ending_, where);
}

// Appends to input_. Returns false at the end of the connection.
bool Client::receive(std::size_t limit, std::string_view expected, Where where) {
    if (!ending_.empty()) return false;
    if (!ready(*socket_, POLLIN, patience)) {
        give_up(expected, so_far() + "silence for " + std::to_string(patience.count()) + " s",
                where);
    }
    std::array<char, gulp> buffer;
    const ssize_t count = ::recv(*socket_, buffer.data(), std::min(limit, gulp), 0);
    if (count <= 0) {
        ending_ = count == 0 ? std::string(clean_end) : last_error();
        note(name_ + " gets " + ending_);
        return false;
    }
    const std::string_view bytes(buffer.data(), static_cast<std::size_t>(count));
    note(name_ + " gets " + shown(bytes));
    input_ += bytes;
    return true;
}

std::string Client::take(std::size_t size, std::string_view expected, Where where) {
    while (input_.size() < size) {
        if (!receive(gulp, expected, where)) give_up(expected, so_far() + ending_, where);
    }
    std::string taken = std::exchange(input_, input_.substr(size));
    taken.resize(size);
    return taken;
}

std::string Client::take_through(std::string_view mark, std::string_view expected, Where where) {
    while (!contains(input_, mark)) {
        if (input_.size() > mib) give_up(expected, shown(input_), where);
        if (!receive(16 * kib, expected, where)) give_up(expected, so_far() + ending_, where);
    }
    return take(input_.find(mark) + mark.size(), expected, where);
}

std::string Client::so_far() const {
    return input_.empty() ? "" : "only " + shown(input_) + ", then ";
}

void Client::give_up(std::string_view expected, const std::string& got, Where where) const {
    fail(name_ + "\n  last sent: " + last_sent_ + "\n   expected: " + std::string(expected) +
             "\n        got: " + got,
         where);
}

}  // namespace sio::test
