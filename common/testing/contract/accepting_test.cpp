// Many clients, and a server that runs out of descriptors, threads or kernel memory.
#include "common/testing/server_test.hpp"

#include <algorithm>
#include <cerrno>

namespace sio::test {
namespace {

class Crowd : public ServerTest {
protected:
    void expect_quiet_log() {
        EXPECT_LT(std::ranges::count(server().errors(), '\n'), 30) << "the log is flooded";
    }

    // While this call fails, a newcomer may be served, refused or kept waiting. Nobody else
    // suffers.
    void expect_to_survive(const std::string& call, int error) {
        Client resident = connect();
        resident.expect_hello_works();
        expect_idle();  // the resident may be registered only after its reply
        break_call(call, error);
        std::vector<Client> newcomers;
        newcomers.reserve(40);
        for (int i = 0; i < 40; ++i) {
            newcomers.push_back(connect());
            newcomers.back().offer(get("/hello", "Connection: close\r\n"), 0s);
        }
        resident.expect_hello_works();
        expect_idle();
        mend_call(call);
        for (Client& newcomer : newcomers) expect_hello_or_refusal(newcomer);
        connect().expect_hello_works();
    }
};
using CrowdLong = Crowd;
using Descriptors = Crowd;
using ConnectionThreads = Crowd;
using Accept = Crowd;
using Epoll = Crowd;

TEST_F(Crowd, ThreeHundredClientsAtOneMomentAreAllAnswered) {
    start();
    freeze();
    std::vector<Client> clients;
    clients.reserve(300);
    for (int i = 0; i < 300; ++i) clients.push_back(send(post("/echo", std::to_string(i))));
    thaw();
    for (int i = 0; i < 300; ++i) clients[i].expect(std::to_string(i));
}

TEST_F(Crowd, ClientsThatResetBeforeTheyAreAcceptedDoNoHarm) {
    start();
    freeze();
    for (int i = 0; i < 20; ++i) connect().reset();
    Client last = send(get("/hello"));
    thaw();
    last.expect(hello);
}

TEST_F(CrowdLong, ThreadsAndMemoryStayFlatOver5000Connections) {
    measure_memory();
    start();
    const auto memory_after = [&](int connections) {
        for (int i = 0; i < connections; ++i) {
            Client client = connect();
            client.expect_hello_works();
            client.reset();  // a close would hold a port in TIME_WAIT, and ports are few
        }
        expect_descriptors_back();
        return resident_bytes(server().pid());
    };
    const std::size_t threads = count_threads();
    const std::size_t warm = memory_after(500);
    if (is_sanitized()) {  // which makes each thread slow to start, and keeps a record of it
        EXPECT_LT(memory_after(500), warm + 16 * mib);
    } else {
        EXPECT_LT(memory_after(4500), warm + 512 * kib);
    }
    // ThreadSanitizer starts one thread of its own.
    wait_until("the threads had ended", [&] { return count_threads() <= threads + 1; });
}

TEST_F(CrowdLong, SoftDescriptorLimitIsRaisedFor3000Clients) {
    limit_descriptors(1024, 3500);
    start();
    for (Client& client : idle_clients(is_sanitized() ? 1100 : 3000)) client.reset();
}

TEST_F(Descriptors, ServerWithNoneLeftServesWhomItHasAndRecovers) {
    write_file("root/a.txt", "content");
    limit_descriptors(64, 64);
    start(with_files() + loops(2));
    Client resident = connect();
    resident.expect_hello_works();

    std::vector<Client> crowd;
    crowd.reserve(200);
    for (int i = 0; i < 200; ++i) crowd.push_back(send(get("/hello")));
    wait_until("no descriptor was left", [&] { return descriptors(server().pid()).size() >= 64; });
    expect_idle();
    resident.expect_hello_works();
    resident.send(sleep_for(1) + get("/files/a.txt"));
    resident.expect(slept(1));
    resident.expect(503);

    for (Client& client : crowd) client.half_close();
    for (Client& client : crowd) {
        expect_hello_or_refusal(client);
        client.close();
    }
    resident.send(get("/files/a.txt"));
    resident.expect("content");
    expect_quiet_log();
}

TEST_F(Descriptors, ServerWithNoneLeftCanBeStopped) {
    limit_descriptors(64, 64);
    start(loops(2));
    std::vector<Client> crowd;
    crowd.reserve(100);
    for (int i = 0; i < 100; ++i) crowd.push_back(connect());
    wait_until("no descriptor was left", [&] { return descriptors(server().pid()).size() >= 64; });
    server().signal(SIGTERM);
    expect_clean_exit();
}

TEST_F(Descriptors, ServerWithNoneLeftAnswersItsBacklogAtAStop) {
    limit_descriptors(64, 64);
    start(loops(2) + Words{"--grace", "600"});
    std::vector<Client> crowd;
    crowd.reserve(100);
    for (int i = 0; i < 100; ++i) crowd.push_back(send(get("/hello")));
    wait_until("no descriptor was left", [&] { return descriptors(server().pid()).size() >= 64; });
    server().signal(SIGTERM);
    for (Client& client : crowd) {
        client.expect(hello);
        client.close();
    }
    expect_clean_exit();
}

TEST_F(ConnectionThreads, ServerWithNoneLeftServesWhomItHasAndRecovers) {
    allow_breaking_calls();
    start();
    expect_to_survive("pthread_create", EAGAIN);
    expect_quiet_log();
}

TEST_F(Accept, ShortageOfAnyKindIsSurvived) {
    allow_breaking_calls();
    start();
    for (const int error : {EMFILE, ENFILE, ENOBUFS, ENOMEM}) expect_to_survive("accept4", error);
    expect_quiet_log();
}

// Such an error is the new connection's own, and says nothing about the next: see accept(2).
TEST_F(Accept, NetworkErrorOfOneClientPausesNobody) {
    allow_breaking_calls();
    start();
    for (const int error : {ECONNABORTED, EPROTO, ENETDOWN, ENETUNREACH, EHOSTUNREACH}) {
        expect_idle();
        break_call("accept4", error);
        const Client decoy = connect();  // for a call that has already begun, and blocks
        Client client = send(get("/hello"));
        client.expect_nothing("while every call of accept4 fails", 50ms);
        mend_call("accept4");
        client.expect(hello);
    }
    EXPECT_EQ(server().errors(), "") << "a pause comes with a warning";
}

TEST_F(Epoll, FailedRegistrationCostsOnlyThatConnection) {
    allow_breaking_calls();
    start();
    for (const int error : {ENOSPC, ENOMEM}) expect_to_survive("epoll_ctl", error);
}

}  // namespace
}  // namespace sio::test
