// The fixture of the tests that judge a learner's stages and steps. ../lessons/ explains each test.
#pragma once

#include <set>

#include "common/testing/server_test.hpp"
#include "family.hpp"

namespace sio::test {

// A language's runtime starts threads of its own, say to compile or to collect garbage.
constexpr std::size_t spare_threads = 32;

class Stage : public ServerTest {
protected:
    // While one thread writes a sanitizer's report, the others go on serving.
    void TearDown() override {
        ServerTest::TearDown();
        if (HasFailure() || IsSkipped() || !contains(server().errors(), "Sanitizer")) return;
        fail("a sanitizer has found an error, and the server ends with " + server().outcome());
    }

    Usage usage() { return usage_of_family(server().pid()); }

    // Counted after a request, for servers that start their threads on first use.
    std::size_t threads_at_rest() {
        connect().expect_hello_works();
        return usage().threads;
    }

    void expect_few_threads_since(std::size_t before, const std::string& load) {
        const std::size_t now = usage().threads;
        if (now > before + spare_threads) {
            fail("threads and processes grew from " + std::to_string(before) + " to " +
                 std::to_string(now) + " with " + load);
        }
        if (before > 2 * (spare_threads + cores())) {
            fail(std::to_string(before) + " threads were started in advance");
        }
    }

    // A server that polls with a very short time-out is often asleep, but not for long.
    void expect_quiet() {
        int looks = 0;
        wait_until("the server was idle: it seems to spin", [&] {
            looks = usage().asleep ? looks + 1 : 0;
            return looks == 10;
        });
    }

    void expect_sockets_back_to(std::size_t before) {
        if (eventually([&] { return usage().sockets <= before; })) return;
        fail("clients have left, and the server still holds " +
             std::to_string(usage().sockets - before) + " of their sockets");
    }

    // The server's next send() fails with EPIPE, which comes with a SIGPIPE.
    static void vanish(Client& client) {
        client.half_close();
        client.reset();
    }

    // The request has been read, so the server is at work on it or has handed it on.
    Client begin_sleep(int milliseconds) {
        Client client = send(sleep_for(milliseconds));
        client.wait_until_read();
        return client;
    }

    void expect_sleep_to_stall_nobody() {
        connect().expect_hello_works();
        Client slow = begin_sleep(3 * a_while);
        for (int i = 0; i < 8; ++i) connect().expect_hello_works();
        if (slow.has_input()) fail("/hello had to wait for another client's /sleep");
        send(sleep_for(1)).expect(slept(1));
        if (slow.has_input()) fail("a short /sleep had to wait for a long one");
        slow.expect(slept(3 * a_while));
    }

    // How many threads run the requests of this one connection.
    static std::size_t threads_serving(Client& client, int requests) {
        std::set<std::string> names;
        for (int i = 0; i < requests && names.size() < 2; ++i) names.insert(thread_of(client));
        return names.size();
    }
};

}  // namespace sio::test
