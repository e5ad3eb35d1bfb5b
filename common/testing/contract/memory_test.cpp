// The memory budget: what counts against it, who is refused once it is spent, and that it is given
// back.
#include "common/testing/server_test.hpp"

#include <sstream>

namespace sio::test {
namespace {

// Large bodies may use 14 MiB of it, which is 28 uploads of this size.
const Words small_budget{"--memory", "16"};
constexpr std::size_t upload_size = 500'000;

std::string chunked(const std::string& body) {
    std::ostringstream chunks;
    chunks << std::hex << body.size() << "\r\n" << body << "\r\n0\r\n\r\n";
    return request("POST", "/echo", "Transfer-Encoding: chunked\r\n") + chunks.str();
}

std::string sleep_with_body(int milliseconds, std::size_t size) {
    return get("/sleep?ms=" + std::to_string(milliseconds),
               "Content-Length: " + std::to_string(size) + "\r\n") +
           noise(size);
}

class Memory : public ServerTest {
protected:
    // Like submit(), for bytes that the server may refuse half-way.
    Client offer(std::string_view bytes) {
        Client client = connect();
        if (client.offer(bytes, patience) == bytes.size()) client.wait_until_read();
        settle();
        return client;
    }

    // Clients that have sent all of this request but its last byte.
    std::vector<Client> unfinished(std::size_t count, std::string_view bytes) {
        std::vector<Client> clients;
        while (clients.size() < count) clients.push_back(offer(bytes.substr(0, bytes.size() - 1)));
        return clients;
    }

    // Adds such uploads to those that hold the budget, until one is refused.
    void fill_budget(std::size_t size) {
        const std::string bytes = post("/echo", noise(size));
        for (std::size_t held = 0; held <= 16 * mib; held += size) {
            Client client = std::move(unfinished(1, bytes).front());
            if (client.has_input()) return expect_refused(client);
            holders_.push_back(std::move(client));
        }
        fail("the server holds more than its budget, and has refused nobody");
    }

    // On io_uring, input that finds the budget spent closes its connection.
    static void expect_refused(Client& client, Where where = Where::current()) {
        if (setting("SIO_PROVIDER") == "io_uring" && client.has_ended(where)) return;
        client.expect(503, where);
    }

    // Sends the last bytes. Returns how many uploads are echoed. The others must have got 503.
    static std::size_t finish(std::vector<Client>& clients, const std::string& bytes,
                              const std::string& body) {
        std::size_t echoed = 0;
        for (Client& client : clients) {
            if (client.has_input()) {
                client.expect(503);
                EXPECT_TRUE(client.has_ended())
                    << "expected the connection to end after the 503, got " << client.what_came();
            } else {
                client.send(bytes.substr(bytes.size() - 1));
                client.expect(body);
                ++echoed;
            }
        }
        return echoed;
    }

    // Takes most of the small budget, which must be free.
    std::vector<Client> take_budget(const std::string& bytes, Where where = Where::current()) {
        settle(where);
        std::vector<Client> clients = unfinished(20, bytes);
        for (Client& client : clients) {
            if (client.has_input()) fail("the budget is not back: " + shown(client.rest()), where);
        }
        return clients;
    }

    void expect_budget_back(Where where = Where::current()) {
        take_budget(post("/echo", noise(upload_size)), where);
    }

    void expect_small_requests_work() {
        Client client = send(post("/echo", noise(4000)));
        client.expect(noise(4000));
        client.expect_hello_works();
    }

    void start_to_measure(const Words& flags) {
        if (is_sanitized()) skip("it measures memory, of which a sanitizer takes its own share");
        start(flags);
    }
    std::size_t peak_mib() { return peak_resident_bytes(server().pid()) / mib; }

    void TearDown() override {
        holders_.clear();
        ServerTest::TearDown();
    }

private:
    std::vector<Client> holders_;
};
using MemoryLong = Memory;
using PoolMemory = Memory;
using PoolMemoryLong = Memory;
using ChatMemory = Memory;
using ChatMemoryLong = Memory;

TEST_F(Memory, UploadsPastTheBudgetGet503) {
    start(small_budget);
    const std::string body = noise(upload_size);
    for (const std::string& bytes : {post("/echo", body), chunked(body)}) {
        std::vector<Client> clients = unfinished(32, bytes);
        expect_small_requests_work();
        const std::size_t echoed = finish(clients, bytes, body);
        EXPECT_GE(echoed, 20U);  // each may hold an input buffer of 128 KiB as well
        EXPECT_LE(echoed, 28U);
    }
}

TEST_F(Memory, BodyIsChargedAsItArrivesAndNotAsItIsAnnounced) {
    start(small_budget);
    const std::string head = request("POST", "/echo", "Content-Length: 8000000\r\n");
    std::vector<Client> boasters = unfinished(8, head + "a few bytes");
    expect_budget_back();
    for (Client& client : boasters) {
        client.expect_nothing("while only a few bytes of the announced body have come");
    }
}

TEST_F(Memory, SmallRequestsAreServedOnceAllOfItIsSpent) {
    start(small_budget);
    Client resident = connect();
    resident.expect_hello_works();
    for (const std::size_t size : {upload_size, 60 * kib, 8 * kib}) fill_budget(size);
    expect_small_requests_work();
    resident.send(sleep_for(1));
    resident.expect(slept(1));
}

TEST_F(Memory, EchoThatNobodyReadsCountsToo) {
    start({"--memory", "32"});
    const std::string bytes = post("/echo", noise(8 * mib));
    std::vector<Client> stalled;
    do {
        ASSERT_LT(stalled.size(), 9U) << "the server holds more than its budget";
        stalled.push_back(offer(bytes));
    } while (!stalled.back().has_ended() && stalled.back().head().status == 200);
    EXPECT_GE(stalled.size(), 3U);
    expect_small_requests_work();
}

TEST_F(Memory, BudgetComesBackWhenAnUploadIsCutShort) {
    start(small_budget);
    const std::string bytes = chunked(noise(upload_size));
    for (Client& client : take_budget(bytes)) client.reset();
    expect_descriptors_back();
    for (Client& client : take_budget(bytes)) client.close();
    expect_descriptors_back();
    for (Client& client : take_budget(bytes)) EXPECT_EQ(client.ask("?\r\n\r\n").status, 400);
    expect_descriptors_back();
    expect_budget_back();
}

TEST_F(Memory, BudgetComesBackWithTheReplyThoughTheClientStays) {
    start(small_budget);
    std::vector<Client> echoed = take_budget(post("/echo", noise(upload_size)));
    for (Client& client : echoed) EXPECT_EQ(client.ask("!").status, 200);
    std::vector<Client> unwanted = take_budget(post("/absent", noise(upload_size)));
    for (Client& client : unwanted) EXPECT_EQ(client.ask("!").status, 404);
    expect_budget_back();
}

// Half the jobs are refused or pushed out, and the others lose their client while they wait.
TEST_F(PoolMemory, BudgetComesBackWhateverBecomesOfAJob) {
    for (const std::string policy : {"reject", "drop-oldest"}) {
        start(small_budget + Words{"--workers", "1", "--queue", "10", "--when-full", policy});
        std::vector<Client> clients = take_budget(sleep_with_body(0, upload_size));
        Client running = submit(sleep_for(300));
        for (Client& client : clients) client.send("!");
        settle();
        for (Client& client : clients) client.reset();
        running.expect(slept(300));
        running.close();
        expect_descriptors_back();
        expect_budget_back();
        stop();
    }
}

TEST_F(ChatMemory, LargeMessageThatDoesNotFitGets503AndReachesNobody) {
    start(small_budget);
    Client subscriber = subscribe("room");
    for (const std::size_t size : {upload_size, 100 * kib}) fill_budget(size);
    send(post("/chat/room", std::string(64 * kib, '\n'))).expect(503);
    publish("room", "small");
    EXPECT_EQ(subscriber.event(), "small");
}

TEST_F(ChatMemory, StalledSubscriberGoesOnceTheBudgetIsTightThoughItLagsLittle) {
    start(small_budget);
    Client quiet = subscribe("quiet");
    Client stalled = subscribe("room");
    leave_behind(stalled, "room");
    fill_budget(upload_size);
    const auto began = Clock::now();
    wait_until("the stalled subscriber was dropped", [&] { return stalled.is_dropped(); });
    expect_within(began, 1s);
    publish("quiet", "still here");
    EXPECT_EQ(quiet.event(), "still here");
}

TEST_F(ChatMemory, UnsentEventsCountAndComeBackWhenTheirSubscriberLeaves) {
    start(small_budget);
    Client subscriber = subscribe("room");
    const std::string bytes = post("/chat/room", std::string(64 * kib, '\n'));  // 448 KiB as event
    Client publisher = connect();
    for (std::size_t sent = 0; !subscriber.is_dropped(); sent += 448 * kib) {
        ASSERT_LT(sent, subscriber.under_way() + 18 * mib) << "it holds more than its budget";
        const int status = publisher.ask(bytes).status;
        if (status == 503) break;
        ASSERT_EQ(status, 204);
    }
    subscriber.reset();
    publisher.close();
    expect_descriptors_back();
    expect_budget_back();
}

TEST_F(MemoryLong, BudgetIs256MibByDefault) {
    start_to_measure({});
    const std::string body = noise(8 * mib);
    const std::string bytes = post("/echo", body);
    std::vector<Client> clients = unfinished(100, bytes);
    expect_small_requests_work();
    const std::size_t echoed = finish(clients, bytes, body);
    EXPECT_GE(echoed, 24U);
    EXPECT_LE(echoed, 28U);
    EXPECT_LT(peak_mib(), 400U);
}

TEST_F(MemoryLong, GoesBackToTheSystemWhenItsClientsHaveGone) {
    start_to_measure({});
    const std::string body = noise(5'000'000);
    const std::string bytes = post("/echo", body);
    for (int round = 0; round < 3; ++round) {
        std::vector<Client> clients = unfinished(24, bytes);
        EXPECT_EQ(finish(clients, bytes, body), 24U);
    }
    const auto began = Clock::now();
    wait_until("it held under 64 MiB", [&] { return resident_bytes(server().pid()) < 64 * mib; });
    expect_within(began, 10s);
}

TEST_F(PoolMemoryLong, BodiesOfJobsWhoseClientsHaveResetStayWithinTheBudget) {
    start_to_measure({"--grace", "0"});
    const std::string bytes = sleep_with_body(for_ages, 8 * mib);
    for (int i = 0; i < 150; ++i) offer(bytes).reset();
    expect_small_requests_work();
    EXPECT_LT(peak_mib(), 400U);
    server().signal(SIGTERM);
    expect_clean_exit();
}

// io_uring goes on receiving while a job runs.
TEST_F(PoolMemoryLong, InputThatWaitsBehindAJobStaysWithinTheBudget) {
    start_to_measure(small_budget + loops(1) + Words{"--grace", "0"});
    const std::string bytes = sleep_for(for_ages) + repeated(post("/echo", noise(8 * kib)), 256);
    std::vector<Client> clients = idle_clients(300);
    for (Client& client : clients) {
        client.offer(bytes, 0s);
        settle();
    }
    expect_small_requests_work();
    EXPECT_LT(peak_mib(), 16U + 24U);
    server().signal(SIGTERM);
    expect_clean_exit();
}

TEST_F(ChatMemoryLong, ThousandSubscribersShareOneCopyOfAMessage) {
    start_to_measure(loops(2));
    std::vector<Client> readers = subscribers(1000, "room");
    const std::string message(64 * kib, '\n');
    publish("room", message);
    for (Client& reader : readers) reader.sip(1);
    EXPECT_LT(peak_mib(), 32U);
    expect_bytes("the first subscriber's event", readers.front().event(), message);
    expect_bytes("the last subscriber's event", readers.back().event(), message);
}

TEST_F(ChatMemoryLong, BurstOfSmallMessagesCostsNothingPerCopy) {
    limit_descriptors(4000, 4000);
    start_to_measure(loops(2));
    std::vector<Client> readers = subscribers(3000, "room");
    std::vector<Client> publishers = idle_clients(500);
    freeze();
    for (Client& publisher : publishers) publisher.send(post("/chat/room", "hi"));
    thaw();
    for (Client& publisher : publishers) publisher.expect(204);
    for (int i = 0; i < 500; ++i) ASSERT_EQ(readers.back().event(), "hi");
    settle();
    EXPECT_LT(peak_mib(), 64U);
}

}  // namespace
}  // namespace sio::test
