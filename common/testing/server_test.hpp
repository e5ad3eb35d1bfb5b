// The fixture of every test that watches a real server from outside. A test starts the server and
// talks to it; the fixture then checks that it is healthy, and stops it. The environment says what
// to test:
//
//   SIO_SERVER    the program
//   SIO_CHAPTER   1 to 6: whose part of the contract it keeps
//   SIO_PROVIDER  for chapter 6, epoll or io_uring
//   SIO_FAULTS    if not empty, its system calls fail at random (see faults.cpp)
//   SIO_SEED      the seed of those failures; a new one each time if not set
//   SIO_CORE      if not empty, a server that still answers is healthy (the grader's core tier)
#pragma once

#include "common/testing/check.hpp"
#include "common/testing/client.hpp"
#include "common/testing/probes.hpp"
#include "common/testing/process.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace sio::test {

// A variable of the environment, or "".
std::string setting(const char* name);
int chapter();
// Whether the server was built with AddressSanitizer or ThreadSanitizer.
bool is_sanitized();
bool is_thread_sanitized();

Words operator+(Words first, const Words& second);
// The flags that give the server this many event loops, in the chapters that have a choice.
Words loops(int count);

// For a client that asked for /hello when the server was short of something, and expects the end.
void expect_hello_or_refusal(Client& client, Where where = Where::current());

// The number in the body of a reply to /time.
inline long long time_in(const std::string& body, Where where = Where::current()) {
    try {
        return std::stoll(body);
    } catch (const std::logic_error&) {
        fail("expected a number of milliseconds from /time, got " + shown(body), where);
    }
}

// A /sleep of this many milliseconds outlasts the few steps that a test takes meanwhile.
constexpr int a_while = 1000;
// The longest /sleep. Two in a row outlast our patience.
constexpr int for_ages = 10'000;
// More than the socket buffers hold.
constexpr std::size_t big = 32 * mib;

class ServerTest : public testing::Test {
protected:
    ServerTest();
    ~ServerTest() override;
    void TearDown() override;

    // Before start(): how the server's world differs from the usual one.
    void set_variable(const std::string& assignment) { environment_.push_back(assignment); }
    void prepare(std::function<void()> in_child) { prepare_ = std::move(in_child); }
    void limit_descriptors(unsigned soft, unsigned hard);
    void forbid_calls(const std::vector<unsigned>& numbers, int error);  // as a container does
    void allow_breaking_calls();
    void measure_memory();

    // Starts the server on a free port and waits for its ready line.
    void start(const Words& flags = {}, Where where = Where::current());
    // For a server whose standard output leads nowhere: waits for its first reply instead.
    void start_unheard(const Words& flags, Where where = Where::current());
    // start() does this by itself.
    static void skip_if_provider_is_refused();
    // Starts a copy that the fixture does not look after.
    Process launch(const Words& flags);
    // Such a copy must exit with an error and one line that contains `cause`.
    void expect_refusal(const Words& flags, const std::string& cause,
                        Where where = Where::current());

    // A path in a folder that lasts as long as the test. with_files() serves its "root".
    std::string path(const std::string& name) const { return folder_ + "/" + name; }
    Words with_files() const { return {"--root", path("root")}; }
    std::string write_file(const std::string& name, std::string content) const;

    Client connect(Where where = Where::current());
    // A new client that has sent this.
    Client send(std::string_view bytes, Where where = Where::current());
    // Likewise, once the server has read it and done all that it can do without waiting.
    Client submit(std::string_view bytes, Where where = Where::current());
    // Likewise for a slow request with others behind it, which a server may leave unread for now.
    Client submit_pipelined(std::string_view bytes, Where where = Where::current());
    // Clients that have each had one reply, and stay connected.
    std::vector<Client> idle_clients(int count, Where where = Where::current());
    Client subscribe(const std::string& room, Where where = Where::current());
    std::vector<Client> subscribers(int count, const std::string& room,
                                    Where where = Where::current());
    void publish(const std::string& room, const std::string& message,
                 Where where = Where::current());
    // Publishes until the sockets of a subscriber that reads nothing are full, and the server holds
    // some more for it, though far less than 1 MiB. Returns the messages.
    Words leave_behind(Client& subscriber, const std::string& room, Where where = Where::current());
    // The name of the thread that runs this client's quick requests.
    static std::string thread_of(Client& client, Where where = Where::current());

    // Waits until the server has done all that it can do without waiting.
    void settle(Where where = Where::current());
    // All that happens between these two reaches the server at one moment, in one batch of events.
    void freeze();
    void thaw() { server_->signal(SIGCONT); }
    // Until mend_call(), the server's every accept4, epoll_ctl or pthread_create fails this way.
    void break_call(const std::string& name, int error) const;
    void mend_call(const std::string& name) const;

    Process& server() { return *server_; }
    const Address& address() const { return address_; }
    std::size_t count_threads(std::string_view prefix = "");
    void expect_idle(Where where = Where::current());
    void expect_descriptors_back(Where where = Where::current());
    // The server must end this way, and no sanitizer may have anything to say.
    void expect_exit(const std::string& expected, Where where = Where::current());
    void expect_clean_exit(Where where = Where::current()) { expect_exit("exit 0", where); }
    // Checks that the server is healthy and stops it. A test calls this only to see what follows.
    void stop(Where where = Where::current());

private:
    void spawn(const Words& flags);
    void send_victim();
    void report();

    std::string folder_;
    std::string seed_;
    Words environment_;
    std::function<void()> prepare_;
    std::unique_ptr<Process> server_;
    Address address_;
    std::size_t descriptors_at_start_ = 0;
    std::vector<Client> victims_;
    bool stopped_ = false;
};

}  // namespace sio::test
