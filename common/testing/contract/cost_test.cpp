// Work that a server must not do, shown by counting: wake-ups, replies in a turn, and writes.
#include "common/testing/server_test.hpp"

#include <algorithm>

namespace sio::test {
namespace {

class Cost : public ServerTest {
protected:
    // Timers and contended locks add wake-ups to some rounds, so we take the lower quartile.
    std::size_t wake_ups(const std::function<void()>& act) {
        std::vector<std::size_t> counts;
        settle();
        for (int round = 0; round < 20; ++round) {
            const std::size_t before = sleeps(server().pid());
            act();
            settle();
            counts.push_back(sleeps(server().pid()) - before);
        }
        std::ranges::sort(counts);
        return counts[counts.size() / 4];
    }
};
using TurnCost = Cost;
using PoolCost = Cost;
using ChatCost = Cost;
using ChatCostLong = Cost;

// The thread that takes an event may wake one more, to wait in its place.
TEST_F(Cost, EventWakesOneThreadAndNotAllSixteen) {
    start(loops(16));
    std::vector<Client> clients = idle_clients(16);
    EXPECT_LE(wake_ups([&] { clients.front().expect_hello_works(); }), 3U) << "for a request";
    EXPECT_LE(wake_ups([&] { clients.push_back(connect()); }), 6U) << "for a connection";
}

// The request, the job and its reply are three events.
TEST_F(PoolCost, JobWakesOneWorkerAndItsReplyOneThread) {
    start(loops(16) + Words{"--workers", "16", "--warm"});
    Client client = connect();
    EXPECT_LE(wake_ups([&] { EXPECT_EQ(client.ask(sleep_for(0)).body, slept(0)); }), 9U);
}

// All requests are in the sockets at one moment, with another's before, between and behind those of
// the hogs. Each sixteenth of theirs is a /time, which tells how far they had come.
TEST_F(TurnCost, RequestWaitsForOneTurnOfEachClientThatPipelines) {
    start(loops(1));
    std::vector<Client> hogs = idle_clients(2);
    std::vector<Client> others = idle_clients(3);
    settle();
    freeze();
    const std::string block = repeated(get("/primes?below=10000"), 15) + get("/time");
    for (std::size_t i = 0; i < others.size(); ++i) {
        others[i].send(get("/time"));
        if (i < hogs.size()) hogs[i].send(repeated(block, 40));
    }
    thaw();
    long long served = 0;
    for (Client& other : others) served = std::max(served, time_in(other.expect(200).body));
    int earlier = 0;
    for (Client& hog : hogs) {
        for (int i = 0; i < 40; ++i) {
            for (int j = 0; j < 15; ++j) hog.expect("1229\n");
            if (time_in(hog.expect(200).body) < served) earlier += 16;
        }
    }
    EXPECT_LE(earlier, 2 * 256) << "replies came first, of 1,280";
}

TEST_F(ChatCost, MessagesOfOneMomentLeaveInFewWrites) {
    start(loops(1));
    std::vector<Client> readers = subscribers(4, "room");
    std::vector<Client> publishers = idle_clients(64);
    settle();
    freeze();
    for (Client& publisher : publishers) publisher.send(post("/chat/room", "hi"));
    thaw();
    for (Client& reader : readers) {
        for (int i = 0; i < 64; ++i) ASSERT_EQ(reader.event(), "hi");
        EXPECT_LE(reader.segments(), 12U) << "64 messages of one moment reached a subscriber in "
                                          << reader.segments() << " writes";
    }
    for (Client& publisher : publishers) publisher.expect(204);
}

// The wait is in the server's CPU time, to which a busy machine adds nothing.
TEST_F(ChatCostLong, PublisherThatPipelinesToACrowdDoesNotStarveAnother) {
    if (is_sanitized()) skip("it measures CPU time, which a sanitizer multiplies");
    limit_descriptors(5500, 5500);
    start(loops(1));
    std::vector<Client> readers = subscribers(5000, "room");
    std::vector<Client> clients = idle_clients(2);
    Client& publisher = clients[0];
    Client& other = clients[1];
    freeze();
    publisher.send(repeated(post("/chat/room", "hi"), 128));
    thaw();
    for (int i = 0; i < 5; ++i) {
        const Seconds before = cpu_time(server().pid());
        other.expect_hello_works();
        ASSERT_LT((cpu_time(server().pid()) - before) / 1ms, 250);
    }
    for (int i = 0; i < 128; ++i) publisher.expect(204);
    for (int i = 0; i < 128; ++i) ASSERT_EQ(readers.back().event(), "hi");
}

}  // namespace
}  // namespace sio::test
