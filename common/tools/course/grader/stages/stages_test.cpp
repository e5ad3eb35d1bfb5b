// Each stage's design, told by behaviour alone. Unlike a chapter's own design tests, these give no
// flag but --port and know no thread's name, so they suit a server in any language.
#include <algorithm>
#include <set>

#include "stage.hpp"

namespace sio::test {
namespace {

using Stage1 = Stage;
using Stage2 = Stage;
using Stage3 = Stage;
using Stage4 = Stage;
using Stage5 = Stage;
using Stage6 = Stage;
using Uring = Stage;

TEST_F(Stage1, FiftyClientsAreServedWhileAllStayConnected) {
    start();
    for (Client& client : idle_clients(50)) client.expect_hello_works();
}

TEST_F(Stage1, SlowRequestStallsNobodyElse) {
    start();
    expect_sleep_to_stall_nobody();
}

TEST_F(Stage2, IdleClientsCostNeitherThreadsNorCpu) {
    start();
    const std::size_t before = threads_at_rest();
    const std::vector<Client> clients = idle_clients(200);
    expect_few_threads_since(before, "200 idle clients");
    expect_quiet();
}

TEST_F(Stage2, ClientsStuckInReadingOrSendingHoldNoThread) {
    start();
    const std::size_t before = threads_at_rest();
    const std::string body = noise(8 * mib);
    Client not_reading = send(post("/echo", body));
    std::vector<Client> half_sent = idle_clients(100);
    for (Client& client : half_sent) client.send("GET /hello HT");
    for (Client& client : half_sent) client.wait_until_read();
    not_reading.sip(1);
    connect().expect_hello_works();
    expect_few_threads_since(before, "100 half-sent requests");

    for (Client& client : half_sent) client.send("TP/1.1\r\nHost: test\r\n\r\n");
    for (Client& client : half_sent) client.expect(hello);
    not_reading.expect(body);
}

TEST_F(Stage3, HundredStreamsHearEveryPublisherAndCostNoThreads) {
    start();
    const std::size_t before = threads_at_rest();
    std::vector<Client> subscribers;
    subscribers.reserve(100);
    for (int i = 0; i < 100; ++i) subscribers.push_back(subscribe("room"));
    for (Client& publisher : idle_clients(8)) {
        publisher.send(post("/chat/room", "news"));
        publisher.expect(204);
        for (Client& subscriber : subscribers) ASSERT_EQ(subscriber.event(), "news");
    }
    expect_few_threads_since(before, "100 subscribers");
}

TEST_F(Stage3, SubscriberThatReadsNothingStallsNobody) {
    start();
    const Client stalled = subscribe("room");
    Client reader = subscribe("room");
    Client publisher = connect();
    const std::string message(60'000, 'm');
    for (int i = 0; i < 150; ++i) {  // More than the sockets' buffers hold.
        publisher.send(post("/chat/room", message));
        publisher.expect(204);
        ASSERT_TRUE(reader.event() == message) << "message " << i;
    }
}

TEST_F(Stage4, SlowRequestStallsNobodyElse) {
    start();
    expect_sleep_to_stall_nobody();
}

TEST_F(Stage4, SlowRequestsShareABoundedPool) {
    start();
    const std::size_t before = threads_at_rest();
    std::vector<Client> clients = idle_clients(100);
    const auto first_ends = Clock::now() + for_ages * 1ms;
    for (Client& client : clients) client.send(sleep_for(for_ages));
    for (Client& client : clients) {
        client.wait_until_read();
        if (Clock::now() > first_ends) fail("requests lay unread until a /sleep had ended");
    }
    expect_quiet();
    expect_few_threads_since(before, "100 slow requests at once");
}

TEST_F(Stage5, ConnectionsAreSpreadOverLoopsAndStayWhereTheyLand) {
    if (cores() < 2) skip("a loop for each core cannot be told from one loop on a single core");
    start();
    std::set<std::string> loops;
    for (Client& client : idle_clients(64)) {
        loops.insert(thread_of(client));
        if (threads_serving(client, 10) > 1) fail("a connection moved between threads");
    }
    if (loops.size() < 2) fail("one thread answered /thread on all 64 connections");
}

// Either the kernel completes the operations, or a group of threads shares one queue of events.
// A reactor, which owns its connections and calls for their bytes itself, shows neither sign.
TEST_F(Stage6, KernelOrAnyThreadOfAGroupCompletesTheOperations) {
    start();
    std::vector<Client> clients = idle_clients(8);
    const std::size_t before = usage().completions;
    const int requests = 500;
    const auto moves = [](Client& client) { return threads_serving(client, requests) > 1; };
    if (std::ranges::any_of(clients, moves)) return;
    if (usage().completions >= before + clients.size() * requests) return;
    if (cores() < 2) skip("a group of one thread cannot be told from a reactor");
    fail("every connection stayed on one thread, and no io_uring completed its operations");
}

TEST_F(Uring, KernelCompletesTheOperations) {
    start();
    Client client = connect();
    for (int i = 0; i < 5000; ++i) client.expect_hello_works();  // The queue must wrap round.
    const std::size_t count = usage().completions;
    if (count < 5000) fail("5000 requests made " + std::to_string(count) + " io_uring completions");
}

}  // namespace
}  // namespace sio::test
