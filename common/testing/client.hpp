// One connection to the server under test. A call that cannot do its job in time fails the test.
// One thread at a time may use it.
#pragma once

#include "common/testing/check.hpp"
#include "common/testing/reply.hpp"

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace sio::test {

struct Address {
    std::string host = "127.0.0.1";
    int port = 0;
    std::string from;  // the client's own address, if it matters
};

class Client {
public:
    explicit Client(const Address& server, Where where = Where::current());
    // Nothing if the server has gone.
    static std::optional<Client> attempt(const Address& server);
    static bool is_refused(const Address& server);

    void send(std::string_view bytes, Where where = Where::current());
    // Sends until the server has taken nothing for `wait`, or has gone. Returns how much it took.
    std::size_t offer(std::string_view bytes, Seconds wait);
    // Waits until the server has taken all that we sent out of its socket.
    void wait_until_read(Where where = Where::current());
    // Waits until all that we sent has reached the server's socket, even if it lies there unread.
    void wait_until_arrived(Where where = Where::current());

    void half_close();
    void close();
    void reset();  // a close that sends RST

    // The next reply. Use head() where no body follows or it never ends: HEAD and event streams.
    Reply reply(Where where = Where::current());
    Reply head(Where where = Where::current());
    Reply ask(std::string_view request, Where where = Where::current());
    // The data of the next server-sent event, as a browser would put it together.
    std::string event(Where where = Where::current());
    // The same as it was sent, which is much faster for an event of thousands of lines.
    std::string raw_event(Where where = Where::current());
    std::string line(Where where = Where::current());
    // All that comes until the connection ends, cleanly or not.
    std::string rest(Where where = Where::current());
    // Reads up to and including this text. False if the connection ends first.
    bool skip_past(std::string_view text, Where where = Where::current());
    // Takes at most this much off the socket and keeps it for the calls above.
    void sip(std::size_t limit, Where where = Where::current());

    // Whether bytes, or the end, have arrived or do so within `wait`.
    bool has_input(Seconds wait = 0s);
    // Waits for the next byte or the end, and tells which it is.
    bool has_ended(Where where = Where::current());
    // For a failure's message: the bytes that we have not yet taken, or else how it ended.
    std::string what_came() { return has_ended() ? ending_ : shown(input_); }
    // Whether the server's end is closed, which shows even while we read nothing.
    bool is_dropped();
    // What the server has written that is still in the kernel.
    std::size_t under_way() const;
    // On loopback, each small write of the server arrives as one segment at most.
    std::size_t segments() const;

    // The next reply must be 200 with this body.
    Reply expect(std::string_view body, Where where = Where::current());
    // It must have this status and, if that is an error, one line of plain text.
    Reply expect(int status, Where where = Where::current());
    void expect_hello_works(Where where = Where::current());
    // Nothing more may come, and the end must not be a reset.
    void expect_end(Where where = Where::current());
    // Neither bytes nor the end may have come, or come within `wait`. `when` follows "nothing".
    void expect_nothing(const std::string& when, Seconds wait = 0s,
                        Where where = Where::current()) {
        if (has_input(wait)) give_up("nothing " + when, what_came(), where);
    }

private:
    Client();
    bool open(const Address& server);
    bool receive(std::size_t limit, std::string_view expected, Where where);
    std::string take(std::size_t size, std::string_view expected, Where where);
    std::string take_through(std::string_view mark, std::string_view expected, Where where);
    std::string so_far() const;
    [[noreturn]] void give_up(std::string_view expected, const std::string& got, Where where) const;

    struct Closer {
        void operator()(const int* socket) const;
    };
    std::unique_ptr<int, Closer> socket_;
    std::string name_;
    std::string last_sent_ = "nothing";
    std::string input_;
    std::string ending_;  // how the connection ended, once it has
};

}  // namespace sio::test
