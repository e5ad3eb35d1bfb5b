// What happens to a connection while its request is processed, and how connections share a thread.
#include "common/testing/server_test.hpp"

namespace sio::test {
namespace {

class Loop : public ServerTest {
protected:
    // Does this to a client whose /sleep is running. The server must fall idle before that ends.
    Client expect_no_spin_after(const std::function<void(Client&)>& act) {
        start();
        Client client = connect();
        client.expect_hello_works();
        const auto began = Clock::now();
        client.send(sleep_for(a_while));
        client.wait_until_read();
        act(client);
        expect_idle();
        EXPECT_LT((Clock::now() - began) / 1ms, a_while) << "it spun for as long as /sleep ran";
        return client;
    }
};
using LoopLong = Loop;

TEST_F(Loop, ResetDuringASlowRequestCausesNoSpin) {
    expect_no_spin_after([](Client& client) { client.reset(); });
}

TEST_F(Loop, HalfCloseDuringASlowRequestCausesNoSpin) {
    Client client = expect_no_spin_after([](Client& sleeper) { sleeper.half_close(); });
    client.expect(slept(a_while));
    client.expect_end();
}

TEST_F(Loop, MoreInputDuringASlowRequestCausesNoSpin) {
    Client client = expect_no_spin_after([](Client& sleeper) { sleeper.send(get("/hello")); });
    client.expect(slept(a_while));
    client.expect(hello);
}

TEST_F(Loop, LateReplyNeverReachesTheHeirOfADescriptor) {
    start(loops(1));
    submit(sleep_for(200)).reset();
    expect_idle();
    Client waiting = send(sleep_for(300));
    Client silent = connect();
    waiting.expect(slept(300));
    waiting.expect_hello_works();
    silent.expect_hello_works();
}

TEST_F(Loop, ServerCarriesOnAfterCtrlZAndFg) {
    start();
    Client idle = connect();
    idle.expect_hello_works();
    Client waiting = submit(sleep_for(100));
    freeze();  // epoll_wait returns EINTR after this, though no handler has run
    thaw();
    waiting.expect(slept(100));
    idle.expect_hello_works();
}

// A lost wake-up holds a reply until the next sweep for time-outs, or for ever.
TEST_F(LoopLong, NoneOf20000SlowRequestsWaitsForAnUnrelatedWakeUp) {
    start();
    Client client = connect();
    const int requests = is_sanitized() ? 5000 : 20'000;
    int stalls = 0;
    for (int i = 0; i < requests && stalls < 3; ++i) {
        client.send(sleep_for(0));
        // On a busy machine a late reply proves nothing. A sleeping server that owes one does.
        while (!client.has_input(50ms)) {
            if (is_asleep(server().pid()) && !client.has_input(50ms) && is_asleep(server().pid()) &&
                !client.has_input()) {
                ++stalls;
                break;
            }
        }
        client.expect(slept(0));
    }
    EXPECT_EQ(stalls, 0) << "the server went to sleep " << stalls
                         << " time(s) while it owed a reply to /sleep";
}

// The hog's requests are all in the socket before the other's. /time tells who was served first.
TEST_F(Loop, ClientThatPipelinesFlatOutDoesNotStarveAnother) {
    start(loops(1));
    std::vector<Client> clients = idle_clients(2);
    Client& hog = clients[0];
    Client& other = clients[1];
    const int count = 1000;
    freeze();
    hog.send(repeated(get("/primes?below=10000"), count) + get("/time"));
    other.send(get("/time"));
    thaw();
    for (int i = 0; i < count; ++i) hog.expect("1229\n");
    const long long other_served = time_in(other.expect(200).body);
    const long long hog_finished = time_in(hog.expect(200).body);
    EXPECT_LT(other_served, hog_finished)
        << "by /time, a client with one request had to wait for all " << count
        << " that another had pipelined";
}

}  // namespace
}  // namespace sio::test
