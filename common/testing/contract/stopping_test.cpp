// SIGINT and SIGTERM.
#include "common/testing/server_test.hpp"

namespace sio::test {
namespace {

class Stopping : public ServerTest {
protected:
    // The requests and the signal reach the server at one moment.
    void expect_all_answered(int open_connections, int new_connections) {
        start(endless_grace + loops(2));
        std::vector<Client> clients = idle_clients(open_connections);
        freeze();
        for (int i = 0; i < new_connections; ++i) clients.push_back(connect());
        for (std::size_t i = 0; i < clients.size(); ++i) {
            clients[i].send(post("/echo", std::to_string(i)));
        }
        for (Client& client : clients) client.wait_until_arrived();
        server().signal(SIGTERM);
        thaw();
        for (std::size_t i = 0; i < clients.size(); ++i) {
            clients[i].expect(std::to_string(i));
            expect_end_and_close(clients[i]);
        }
        expect_clean_exit();
    }

    static void expect_end_and_close(Client& client, Where where = Where::current()) {
        client.expect_end(where);
        client.close();
    }

    const Words endless_grace{"--grace", "600"};  // a server that waits it out fails
};
using StoppingLong = Stopping;
using ChatStopping = Stopping;

TEST_F(Stopping, IdleConnectionsAreClosedAtOnce) {
    for (const int number : {SIGTERM, SIGINT}) {
        start(endless_grace);
        Client fresh = connect();
        std::vector<Client> used = idle_clients(3);
        server().signal(number);
        for (Client& client : used) client.expect_end();
        EXPECT_EQ(fresh.rest(), "");
        expect_clean_exit();
    }
}

TEST_F(Stopping, RunningRequestGetsItsReply) {
    start(endless_grace);
    Client client = submit(sleep_for(300));
    server().signal(SIGTERM);
    client.expect(slept(300));
    expect_end_and_close(client);
    expect_clean_exit();
}

TEST_F(Stopping, UnreadRequestsOnOpenConnectionsAreAnswered) {
    expect_all_answered(300, 0);
}

TEST_F(Stopping, RequestsInTheBacklogAreAnswered) {
    expect_all_answered(0, 300);
}

// They take several turns, and wait behind nothing, behind a job, or behind a reply.
TEST_F(Stopping, PipelinedRequestsAreAllAnsweredThoughTheLastHasOnlyBegun) {
    const std::string file = write_file("root/big", noise(8 * mib));
    for (const auto& [first, body] : {std::pair{get("/hello"), std::string(hello)},
                                      {sleep_for(200), slept(200)},
                                      {get("/files/big"), file}}) {
        start(endless_grace + with_files());
        Client client = submit(first);
        freeze();
        client.send(repeated(get("/hello"), 600) + sleep_for(1) + "GET /hel");
        client.wait_until_arrived();
        server().signal(SIGTERM);
        thaw();
        client.expect(body);
        for (int i = 0; i < 600; ++i) client.expect(hello);
        client.expect(slept(1));
        client.send("lo HTTP/1.1\r\nHost: test\r\n\r\n");
        client.expect(hello);
        expect_end_and_close(client);
        expect_clean_exit();
    }
}

TEST_F(Stopping, HalfSentRequestMayFinishButNobodyNewIsAccepted) {
    start(endless_grace);
    Client in_head = submit("GET /hello HTTP/1.1\r\n");
    Client in_body = submit(request("POST", "/echo", "Content-Length: 4\r\n") + "bo");
    std::vector<Client> idle = idle_clients(8);
    server().signal(SIGTERM);
    for (Client& client : idle) client.expect_end();
    wait_until("connections were refused", [&] { return Client::is_refused(address()); });
    expect_idle();

    in_head.send("Host: test\r\n\r\n" + get("/time"));
    in_head.expect(hello);
    if (!in_head.has_ended()) in_head.expect(200);  // it came too late to be owed a reply
    in_body.send("dy");
    in_body.expect("body");
    for (Client* client : {&in_head, &in_body}) expect_end_and_close(*client);
    expect_clean_exit();
}

TEST_F(Stopping, DownloadMayFinishDespiteASecondSignal) {
    const std::string file = write_file("root/big", noise(big));
    start(endless_grace + with_files());
    Client client = send(get("/files/big"));
    client.sip(1);
    server().signal(SIGTERM);
    wait_until("connections were refused", [&] { return Client::is_refused(address()); });
    server().signal(SIGTERM);
    expect_idle();
    client.expect(file);
    expect_end_and_close(client);
    expect_clean_exit();
}

TEST_F(Stopping, StalledClientsAreClosedAfterTheGraceTime) {
    write_file("root/big", noise(big));
    start(Words{"--grace", "0.4"} + with_files());
    Client in_head = submit("GET /hel");
    Client download = submit(get("/files/big"));
    Client echo = submit(post("/echo", noise(8 * mib)));
    const auto began = Clock::now();
    server().signal(SIGTERM);
    expect_clean_exit();
    expect_on_time(began, 0.4s);
    EXPECT_LT(download.rest().size(), big);
}

TEST_F(StoppingLong, GraceTimeIsFiveSecondsByDefault) {
    start();
    Client stalled = submit("GET /hel");
    const auto began = Clock::now();
    server().signal(SIGTERM);
    expect_clean_exit();
    expect_on_time(began, 5s);
}

TEST_F(Stopping, SleepGivesUpAtTheEndOfTheGraceTime) {
    for (const Seconds grace : {0.0s, 0.3s}) {
        start({"--grace", std::to_string(grace.count())});
        Client client = submit_pipelined(repeated(sleep_for(for_ages), 2));
        const auto began = Clock::now();
        server().signal(SIGTERM);
        expect_clean_exit();
        expect_on_time(began, grace);
        EXPECT_EQ(client.rest(), "") << "a reply was begun after the grace time";
    }
}

TEST_F(Stopping, ComputationGivesUpAtTheEndOfTheGraceTime) {
    start({"--grace", "0.1"});
    std::vector<Client> clients = idle_clients(16);
    freeze();
    const Seconds before = cpu_time(server().pid());
    for (Client& client : clients) client.send(get("/primes?below=10000000"));
    thaw();
    wait_until("it computed", [&] { return cpu_time(server().pid()) > before + 30ms; });
    const auto began = Clock::now();
    server().signal(SIGTERM);
    expect_clean_exit();
    expect_within(began, 0.1s);
    for (Client& client : clients) {
        const std::string got = client.rest();
        if (got.starts_with("HTTP/1.1 200")) expect_contains(got, "\n664579\n");  // no part-count
    }
}

TEST_F(Stopping, SecondCtrlCEndsTheGraceTime) {
    for (const std::string& bytes : {std::string("GET /hel"), sleep_for(for_ages)}) {
        start(endless_grace);
        Client client = submit(bytes);
        server().signal(SIGINT);
        expect_idle();  // or the two signals could merge
        client.expect_nothing("after the first Ctrl-C, while its request is in progress");
        const auto began = Clock::now();
        server().signal(SIGINT);
        expect_clean_exit();
        expect_within(began, 0s);
        const std::string got = client.rest();
        EXPECT_FALSE(contains(got, "200 OK"))
            << "expected the second Ctrl-C to give up the request in progress, got " << shown(got);
    }
}

TEST_F(Stopping, UnderLoadEveryReplyIsWhole) {
    start(endless_grace);
    const std::string body = noise(10 * kib);
    const std::string burst = repeated(post("/echo", body) + sleep_for(1), 4);
    std::vector<Client> clients = idle_clients(30);
    for (Client& client : clients) client.send(burst);
    for (Client& client : clients) client.sip(1);
    for (Client& client : clients) client.wait_until_arrived();
    server().signal(SIGTERM);
    for (Client& client : clients) {
        for (int i = 0; i < 8; ++i) client.expect(i % 2 == 0 ? body : slept(1));
        expect_end_and_close(client);
    }
    expect_clean_exit();
}

// The publishers are an open connection, a new one, and one whose message waits behind a job.
TEST_F(ChatStopping, MessagesThatHadArrivedReachEverySubscriber) {
    start(endless_grace + loops(2));
    std::vector<Client> readers = subscribers(4, "room");
    std::vector<Client> publishers = idle_clients(1);
    publishers.push_back(submit(sleep_for(300)));
    freeze();
    publishers.push_back(connect());
    for (Client& publisher : publishers) publisher.send(repeated(post("/chat/room", "news"), 2));
    for (Client& publisher : publishers) publisher.wait_until_arrived();
    server().signal(SIGINT);
    thaw();
    publishers[1].expect(slept(300));
    for (Client& publisher : publishers) {
        for (int i = 0; i < 2; ++i) publisher.expect(204);
        expect_end_and_close(publisher);
    }
    for (Client& reader : readers) {
        for (int i = 0; i < 6; ++i) EXPECT_EQ(reader.event(), "news");
        expect_end_and_close(reader);
    }
    expect_clean_exit();
}

TEST_F(ChatStopping, StreamsWaitForAMessageThatHadBegunToArrive) {
    start(endless_grace + loops(2));
    std::vector<Client> readers = subscribers(4, "room");
    Client publisher = submit(request("POST", "/chat/room", "Content-Length: 4\r\n") + "ne");
    server().signal(SIGTERM);
    wait_until("connections were refused", [&] { return Client::is_refused(address()); });
    expect_idle();
    publisher.send("ws");
    publisher.expect(204);
    expect_end_and_close(publisher);
    for (Client& reader : readers) {
        EXPECT_EQ(reader.event(), "news");
        expect_end_and_close(reader);
    }
    expect_clean_exit();
}

TEST_F(ChatStopping, SubscriberThatLagsIsSentWhatItIsOwed) {
    start(endless_grace);
    Client subscriber = subscribe("room");
    const Words messages = leave_behind(subscriber, "room");
    server().signal(SIGTERM);
    wait_until("connections were refused", [&] { return Client::is_refused(address()); });
    expect_idle();
    for (const std::string& message : messages) {
        expect_bytes("the next event", subscriber.event(), message);
    }
    expect_end_and_close(subscriber);
    expect_clean_exit();
}

TEST_F(ChatStopping, SubscriberThatReadsNothingIsClosedAfterTheGraceTime) {
    start({"--grace", "0.3"});
    Client subscriber = subscribe("room");
    leave_behind(subscriber, "room");
    const auto began = Clock::now();
    server().signal(SIGTERM);
    expect_clean_exit();
    expect_on_time(began, 0.3s);
}

}  // namespace
}  // namespace sio::test
