// The worker pool's flags, from chapter 04 on. One event loop makes the order of jobs certain.
#include "common/testing/server_test.hpp"

#include <cerrno>

namespace sio::test {
namespace {

class Pool : public ServerTest {
protected:
    void start_pool(const Words& flags) { start(loops(1) + flags); }
    void expect_workers(std::size_t count, Where where = Where::current()) {
        if (eventually([&] { return count_threads("worker-") == count; })) return;
        fail("expected " + std::to_string(count) + " workers among " +
                 testing::PrintToString(thread_names(server().pid())),
             where);
    }

    // One job runs and one waits, so the next finds the pool full.
    struct Full {
        Client running;
        Client queued;
    };
    Full fill(const Words& flags) {
        start_pool(Words{"--workers", "1", "--queue", "1"} + flags);
        return {submit(sleep_for(a_while)), submit(sleep_for(1))};
    }
};
using PoolLong = Pool;
using PoolThreads = Pool;

TEST_F(Pool, BadFlagGetsOneLineThatNamesIt) {
    skip_if_provider_is_refused();
    for (const Words& flags : {Words{"--workers", "-1"},
                               {"--queue", "-1"},
                               {"--max-workers", "2", "--workers", "3"},
                               {"--when-full", "panic"},
                               {"--offload", "some"},
                               {"--keep-alive", "-1"}}) {
        expect_refusal(Words{"--port", "0"} + flags, flags.front());
    }
}

TEST_F(Pool, OnlySlowRoutesAreOffloaded) {
    start_pool({});
    Client client = send(get("/primes?below=10000") + post("/echo", "quick"));
    client.expect("1229\n");
    client.expect("quick");
    const std::string thread = thread_of(client);
    EXPECT_FALSE(thread.starts_with("worker-"))
        << "expected the quick route /thread to run on the event loop, but it ran on " << thread;
    EXPECT_EQ(count_threads("worker-"), 0U);
    send(get("/primes?below=10001")).expect("1229\n");
    expect_workers(1);
}

TEST_F(Pool, OffloadAllRunsEveryRouteOnAWorker) {
    write_file("root/a.txt", "content");
    start_pool(Words{"--offload", "all"} + with_files());
    Client subscriber = subscribe("room");
    Client client = send(get("/files/a.txt") + post("/chat/room", "hi") + post("/echo", "back"));
    client.expect("content");
    client.expect(204);
    client.expect("back");
    EXPECT_EQ(subscriber.event(), "hi");
    expect_contains(thread_of(client), "worker-");
}

TEST_F(Pool, SixteenWorkersStartOnDemandAndFurtherJobsQueue) {
    start_pool({});
    std::vector<Client> clients = idle_clients(20);
    expect_workers(0);
    for (Client& client : clients) client.send(sleep_for(300));
    for (Client& client : clients) client.expect(slept(300));
    expect_workers(16);
}

TEST_F(Pool, WarmWorkersStartAtOnce) {
    start_pool({"--workers", "3", "--warm"});
    expect_workers(3);
}

TEST_F(Pool, IdleWorkerIsWokenForAJob) {
    start_pool({"--workers", "1"});
    send(sleep_for(0)).expect(slept(0));
    settle();
    send(sleep_for(0)).expect(slept(0));
}

TEST_F(Pool, GrowsOnlyOnceTheQueueIsFullAndShrinksWhenIdle) {
    start_pool({"--workers", "1", "--queue", "1", "--max-workers", "2", "--keep-alive", "0.2"});
    Full full{submit(sleep_for(a_while)), submit(sleep_for(a_while))};
    EXPECT_EQ(count_threads("worker-"), 1U);
    Client third = submit(sleep_for(a_while));
    EXPECT_EQ(count_threads("worker-"), 2U);
    send(sleep_for(0)).expect(503);
    for (Client* client : {&full.running, &full.queued, &third}) client->expect(slept(a_while));
    expect_workers(1);
    send(sleep_for(0)).expect(slept(0));
}

TEST_F(Pool, KeptWorkersOutliveTheKeepAliveTime) {
    start_pool({"--workers", "2", "--warm", "--keep-alive", "0.01"});
    send(sleep_for(200)).expect(slept(200));
    EXPECT_EQ(count_threads("worker-"), 2U);
}

// Replies on two connections may leave in either order, so it is the wait that tells.
TEST_F(Pool, QueuedJobsRunInOrderOfArrival) {
    start_pool({"--workers", "1"});
    const auto began = Clock::now();
    Client first = submit(sleep_for(300));
    Client second = submit(sleep_for(300));
    send(sleep_for(0)).expect(slept(0));
    EXPECT_GE((Clock::now() - began) / 1ms, 600) << "the last job overtook the one before it";
}

TEST_F(PoolLong, QueueHolds1024JobsByDefault) {
    start_pool({"--workers", "1"});
    std::vector<Client> clients = idle_clients(1024);
    Client running = submit(sleep_for(3 * a_while));
    for (Client& client : clients) client.send(sleep_for(0));
    for (Client& client : clients) client.wait_until_read();
    expect_idle();
    send(sleep_for(0)).expect(503);
    for (Client& client : clients) client.expect(slept(0));
}

TEST_F(Pool, QueueOfZeroIsADirectHandOff) {
    start_pool({"--workers", "1", "--queue", "0"});
    Client running = submit(sleep_for(a_while));
    send(sleep_for(0)).expect(503);
    running.expect(slept(a_while));
    expect_idle();
    send(sleep_for(0)).expect(slept(0));
}

TEST_F(Pool, WhenFullRejectsTheNewJobByDefault) {
    Full full = fill({});
    Client extra = send(sleep_for(2));
    extra.expect(503);
    extra.expect_hello_works();
    full.running.expect_nothing("yet: the new job gets its 503 before this one ends");
    full.running.expect(slept(a_while));
    full.queued.expect(slept(1));
}

TEST_F(Pool, WhenFullDropOldestRefusesTheQueuedJob) {
    Full full = fill({"--when-full", "drop-oldest"});
    Client extra = send(sleep_for(2));
    full.queued.expect(503);
    full.queued.expect_hello_works();
    full.running.expect_nothing("yet: the queued job gets its 503 before this one ends");
    extra.expect(slept(2));
    full.running.expect(slept(a_while));
}

TEST_F(Pool, DropOldestWithNoQueueRefusesTheNewJob) {
    start_pool({"--workers", "1", "--queue", "0", "--when-full", "drop-oldest"});
    Client running = submit(sleep_for(a_while));
    send(sleep_for(0)).expect(503);
    running.expect(slept(a_while));
}

TEST_F(Pool, WhenFullCallerRunsOvertakesTheQueue) {
    Full full = fill({"--when-full", "caller-runs"});
    send(sleep_for(2)).expect(slept(2));
    full.queued.expect_nothing("yet: the new job overtakes this queued one");
    EXPECT_EQ(count_threads("worker-"), 1U);
    full.running.expect(slept(a_while));
    full.queued.expect(slept(1));
}

TEST_F(Pool, WhenFullBlockStallsTheLoopAndRefusesNothing) {
    const auto began = Clock::now();
    Full full = fill({"--when-full", "block"});
    Client extra = submit(sleep_for(2));
    connect().expect_hello_works();
    EXPECT_GE((Clock::now() - began) / 1ms, a_while) << "/hello came before there was room";
    full.running.expect(slept(a_while));
    full.queued.expect(slept(1));
    extra.expect(slept(2));
}

TEST_F(Pool, EveryPolicyAnswersEachRequestOfABurstExactlyOnce) {
    for (const std::string policy : {"reject", "caller-runs", "block", "drop-oldest"}) {
        start(loops(2) + Words{"--workers", "2", "--queue", "2", "--when-full", policy});
        const bool may_refuse = policy == "reject" || policy == "drop-oldest";
        std::vector<Client> clients = idle_clients(20);
        for (Client& client : clients) client.send(repeated(sleep_for(1), 3) + get("/hello"));
        for (Client& client : clients) {
            for (int i = 0; i < 3; ++i) {
                const Reply reply = client.reply();
                ASSERT_TRUE(reply.body == slept(1) || (may_refuse && reply.status == 503))
                    << policy;
            }
            client.expect(hello);
        }
        clients.clear();
        stop();
    }
}

TEST_F(Pool, QueuedJobsFinishWithinTheGraceTime) {
    start_pool({"--workers", "1", "--grace", "600"});
    Full full{submit(sleep_for(300)), submit(sleep_for(1))};
    server().signal(SIGTERM);
    full.running.expect(slept(300));
    full.queued.expect(slept(1));
    full.running.close();
    full.queued.close();
    expect_clean_exit();
}

TEST_F(Pool, QueuedJobsAreDroppedAfterTheGraceTime) {
    start_pool({"--workers", "1", "--grace", "0.1"});
    Client running = submit(sleep_for(for_ages));
    Client queued = submit(sleep_for(for_ages));
    const auto began = Clock::now();
    server().signal(SIGTERM);
    expect_clean_exit();
    expect_on_time(began, 0.1s);
    const std::string got = running.rest() + queued.rest();
    EXPECT_FALSE(contains(got, "slept"))
        << "expected both jobs to be given up when the grace time ended, got " << shown(got);
}

TEST_F(Pool, StopsWhileTheLoopIsBlockedOnAFullPool) {
    for (const std::string policy : {"block", "caller-runs"}) {
        start_pool({"--workers", "1", "--queue", "1", "--when-full", policy, "--grace", "0.1"});
        const Full full{submit(sleep_for(for_ages)), submit(sleep_for(for_ages))};
        const Client extra = submit(sleep_for(for_ages));
        const auto began = Clock::now();
        server().signal(SIGTERM);
        expect_clean_exit();
        expect_on_time(began, 0.1s);
    }
}

TEST_F(Pool, WaitingJobRunsAfterAHalfCloseButNotAfterAReset) {
    start_pool({"--workers", "1"});
    const auto began = Clock::now();
    Client running = submit(sleep_for(a_while));
    Client plain = submit(sleep_for(for_ages));
    Client with_more = submit_pipelined(sleep_for(for_ages) + sleep_for(for_ages));
    Client half_closed = submit(sleep_for(for_ages));
    with_more.send(get("/hello"));
    half_closed.half_close();
    settle();
    for (Client* client : {&plain, &with_more, &half_closed}) client->reset();
    Client last = send(sleep_for(1));
    last.half_close();
    last.expect(slept(1));
    EXPECT_LT((Clock::now() - began) / 1ms, for_ages) << "a job ran for nobody";
}

TEST_F(PoolLong, NoneOfAThousandJobsRunsOnceItsClientHasReset) {
    start(loops(2));
    std::vector<Client> leavers = idle_clients(1000);
    std::vector<Client> running = idle_clients(16);
    for (Client& client : running) client.send(sleep_for(3 * a_while));
    expect_workers(16);
    for (Client& client : leavers) client.send(sleep_for(for_ages));
    for (Client& client : leavers) client.wait_until_read();
    for (Client& client : leavers) client.reset();
    send(sleep_for(0)).expect(slept(0));
}

TEST_F(PoolThreads, JobIsRefusedWhenNoWorkerCanStartAndThePoolRecovers) {
    allow_breaking_calls();
    start_pool({});
    break_call("pthread_create", EAGAIN);
    Client client = send(sleep_for(0));
    client.expect(503);
    client.expect_hello_works();
    expect_idle();
    mend_call("pthread_create");
    client.send(sleep_for(0));
    client.expect(slept(0));
}

TEST_F(PoolThreads, JobsShareTheWorkersThatExistWhenNoMoreCanStart) {
    allow_breaking_calls();
    start_pool({});
    Client first = submit(sleep_for(200));
    break_call("pthread_create", EAGAIN);
    send(sleep_for(1)).expect(slept(1));
    first.expect(slept(200));
    EXPECT_EQ(count_threads("worker-"), 1U);
}

}  // namespace
}  // namespace sio::test
