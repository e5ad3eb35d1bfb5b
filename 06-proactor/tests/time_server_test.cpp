// The three time servers, on both providers, against the bugs that such a server tends to have.
#include <sys/resource.h>

#include "common/tests/support/example.hpp"
#include "providers.hpp"

namespace sio::test {
namespace {

using Variant = std::tuple<std::string, std::string>;

long unix_milliseconds() {
    return std::chrono::system_clock::now().time_since_epoch() / 1ms;
}

class TimeServer : public testing::TestWithParam<Variant> {
protected:
    void SetUp() override {
        const auto& [style, provider] = GetParam();
        require_provider(provider);
        server = std::make_unique<Example>(Words{program("sio-time-" + style), "--port", "0",
                                                 "--provider", provider, "--threads", "2"});
        expect_contains(server->process().output(), "(" + provider + ")");
        sockets_ = server->sockets();
    }

    void TearDown() override {
        if (!server || HasFailure()) return;
        wait_until("every client's socket is closed",
                   [&] { return server->sockets() == sockets_; });
        Client client = connect();
        client.send("time");
        expect_replies(client, 1);
        for (const char* trouble : {"threw", "Sanitizer"}) {
            EXPECT_FALSE(contains(server->process().errors(), trouble))
                << server->process().errors();
        }
    }

    Client connect() { return Client(server->address()); }

    // Ends the client's input. Exactly this many times must follow, true and in order.
    void expect_replies(Client& client, std::size_t count) const {
        client.half_close();
        const std::string replies = client.rest();
        ASSERT_EQ(replies.size(), 13 * count);
        long previous = began_;
        for (std::size_t at = 0; at < replies.size(); at += 13) {
            const long time = std::stol(replies.substr(at, 13));
            ASSERT_GE(time, std::exchange(previous, time)) << "at byte " << at;
        }
        EXPECT_LE(previous, unix_milliseconds());
    }

    std::unique_ptr<Example> server;

private:
    long began_ = unix_milliseconds();
    std::size_t sockets_ = 0;
};

TEST_P(TimeServer, CountsRequestsHoweverTheyAreSplit) {
    Client client = connect();
    for (const char* piece : {"ti", "me", "t", "imeti", "metim"}) {
        client.send(piece);
        client.wait_until_read();
    }
    expect_replies(client, 3);
}

// The replies are more than the sockets hold, so writes come back short while requests still wait.
TEST_P(TimeServer, PipelinedRepliesComeWholeAndInOrder) {
    Client client = connect();
    const std::size_t sent = client.offer(repeated("time", 60'000), 100ms);
    wait_until("the server is held back",
               [&] { return client.has_input() && is_asleep(server->process().pid()); });
    expect_replies(client, sent / 4);
}

TEST_P(TimeServer, FailedReadOrWriteClosesTheSocket) {
    const std::size_t before = server->sockets();
    Client reading = connect();
    Client writing = connect();
    reading.send("ti");
    reading.wait_until_read();
    writing.offer(repeated("time", 60'000), 100ms);
    writing.sip(1);
    EXPECT_EQ(server->sockets(), before + 2);
    reading.reset();
    writing.reset();
    wait_until("both are closed", [&] { return server->sockets() == before; });
}

TEST_P(TimeServer, AcceptsAgainAfterAFailedAccept) {
    const pid_t pid = server->process().pid();
    rlimit limit{};
    ASSERT_EQ(::prlimit(pid, RLIMIT_NOFILE, nullptr, &limit), 0);
    const rlimit none{0, limit.rlim_max};
    ASSERT_EQ(::prlimit(pid, RLIMIT_NOFILE, &none, nullptr), 0);

    const Client first = connect();  // An accept already in the kernel may still take this one.
    Client second = connect();
    second.send("time");
    wait_until("an accept fails",
               [&] { return contains(server->process().errors(), "cannot accept"); });
    ASSERT_EQ(::prlimit(pid, RLIMIT_NOFILE, &limit, nullptr), 0);
    expect_replies(second, 1);
}

TEST_P(TimeServer, OnlyFuturesCostAThreadPerClient) {
    const std::size_t before = server->threads();
    std::vector<Client> clients;
    for (int i = 0; i < 10; ++i) {
        clients.push_back(connect());
        clients.back().send("time");
        clients.back().sip(13);
    }
    EXPECT_EQ(server->threads() - before, std::get<0>(GetParam()) == "futures" ? 10U : 0U);
}

INSTANTIATE_TEST_SUITE_P(, TimeServer,
                         testing::Combine(testing::Values("handlers", "futures", "coroutines"),
                                          both_providers()),
                         [](const testing::TestParamInfo<Variant>& variant) {
                             return std::get<0>(variant.param) + "_on_" +
                                    std::get<1>(variant.param);
                         });

}  // namespace
}  // namespace sio::test
