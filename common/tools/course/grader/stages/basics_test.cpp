// What any design must get right, told by behaviour alone. The first steps serve one client at a
// time, so a test that judges them never has two.
#include <algorithm>
#include <thread>

#include "stage.hpp"

namespace sio::test {
namespace {

// More than the sockets' buffers hold, even where the kernel lets them grow furthest.
constexpr std::size_t flood = 96 * mib;

class Echo : public Stage {
protected:
    void TearDown() override {}  // There is no /hello yet.

    static void expect_echo(Client& client, const std::string& text) {
        client.send(text + "\n");
        const std::string got = client.line();
        if (got != text) fail("sent the line " + shown(text) + ", and got " + shown(got));
    }
};
using Start = Stage;
using Requests = Stage;
using Replies = Stage;
using Departures = Stage;
using Subscribers = Stage;
using Workers = Stage;
using Races = Stage;

TEST_F(Echo, ReturnsEveryByteOnce) {
    start();
    Client client = connect();
    expect_echo(client, "hello");
    expect_echo(client, std::string("a zero \0 is a byte too", 22));
    expect_echo(client, repeated("0123456789", 7000));
    client.half_close();
    client.expect_end();
}

TEST_F(Echo, OutlivesAClientThatVanishes) {
    start();
    Client first = connect();
    expect_echo(first, "first");
    freeze();
    first.send("nobody will hear this\n");
    vanish(first);
    thaw();
    Client second = connect();
    expect_echo(second, "second");
}

TEST_F(Start, ServerPrintsItsReadyLineAndAnswers) {
    start();
    connect().expect_hello_works();
}

TEST_F(Requests, OneInPiecesGetsOneReply) {
    start();
    Client client = connect();
    for (const char byte : get("/hello")) {
        if (client.has_input()) fail("the server answered or closed before the request was whole");
        client.send({&byte, 1});
        client.wait_until_read();
    }
    client.expect(hello);
    client.half_close();
    client.expect_end();
}

TEST_F(Requests, ManyInOnePieceGetAReplyEach) {
    start();
    Client client = send(repeated(get("/hello"), 3) + "GET /hello HTTP/1.1\r\nHost: test\r\n");
    for (int i = 0; i < 3; ++i) client.expect(hello);
    client.send("\r\n");
    client.expect(hello);
}

TEST_F(Requests, LongOneIsAnswered) {
    start();
    send(get("/hello", "Cookie: " + std::string(60 * kib, 'c') + "\r\n")).expect(hello);
}

TEST_F(Requests, OneWithoutEndIsCutOff) {
    start();
    Client client = send("GET /hello HTTP/1.1\r\nHost: ");
    const std::string more(mib, 'a');
    for (std::size_t sent = 0; client.offer(more, patience) == mib; sent += mib) {
        if (sent > flood) fail("the server took 96 MiB of one request, and still wants more");
    }
    client.rest();
}

TEST_F(Requests, BodyIsAsLongAsItsHeaderSays) {
    start();
    const std::string body("one\r\n\r\nTWO\0three", 16);
    const std::string head = request("POST", "/echo", "content-LENGTH: 16\r\n");
    Client client = send(get("/hello", "X-Content-Length: 5\r\n") + head + body.substr(0, 15));
    client.expect(hello);
    client.wait_until_read();
    client.send(body.substr(15) + post("/echo", "next") + get("/hello"));
    client.expect(body);
    client.expect("next");
    client.expect(hello);
}

TEST_F(Requests, EachRouteAnswers) {
    start();
    Client client = send(get("/nowhere"));
    client.expect(404);
    thread_of(client);
    const auto began = Clock::now();
    client.send(sleep_for(100));
    client.expect(slept(100));
    if (Clock::now() - began < 100ms) fail("/sleep?ms=100 was answered in less than 100 ms");
}

TEST_F(Requests, ThoseOfDifferentClientsAreKeptApart) {
    start();
    std::vector<Client> clients = idle_clients(10);
    const auto body = [](int number) { return "I am client " + std::to_string(number); };
    for (int i = 0; i < 10; ++i) clients[i].send(post("/echo", body(i)).substr(0, 20));
    for (Client& client : clients) client.wait_until_read();
    for (int i = 9; i >= 0; --i) {
        clients[i].send(post("/echo", body(i)).substr(20));
        clients[i].expect(body(i));
    }
}

TEST_F(Replies, LargeOneArrivesWhole) {
    start();
    const std::string body = noise(8 * mib);
    Client client = send(post("/echo", body));
    client.sip(1);
    expect_quiet();
    client.expect(body);
    expect_quiet();
    client.expect_hello_works();
}

TEST_F(Replies, UnreadOnesStopTheReading) {
    start();
    const std::string body = noise(64 * kib);
    const std::string one = post("/echo", body);
    Client client = connect();
    std::size_t sent = 0;
    const auto offer_more = [&] {
        const std::size_t taken = client.offer(std::string_view(one).substr(sent % one.size()), 0s);
        sent += taken;
        if (sent > flood) fail("the server took 96 MiB from a client that had read nothing");
        return taken > 0;
    };
    do {
        while (offer_more()) continue;
        expect_quiet();
    } while (offer_more());
    for (std::size_t i = 0; i < sent / one.size(); ++i) client.expect(body);
}

TEST_F(Replies, UnreadOnesHoldNoThreadOfAGroup) {
    start();
    const std::string large = post("/echo", noise(8 * mib));
    std::vector<Client> stalled = idle_clients(8);
    for (Client& client : stalled) {
        client.send(large);
        client.sip(1);
    }
    connect().expect_hello_works();
}

TEST_F(Replies, KeepTheOrderOfTheirRequests) {
    start();
    Client client = send(post("/echo", "first") + sleep_for(200) + get("/hello") + sleep_for(1));
    client.wait_until_read();
    client.send(post("/echo", "last"));
    client.half_close();
    client.expect("first");
    client.expect(slept(200));
    client.expect(hello);
    client.expect(slept(1));
    client.expect("last");
}

TEST_F(Departures, InMidReplyKillNobody) {
    start();
    Client client = send(post("/echo", noise(8 * mib)));
    client.sip(1);
    expect_quiet();
    vanish(client);
    connect().expect_hello_works();

    client = send(get("/hello"));
    client.expect(hello);
    freeze();
    client.send(get("/hello"));
    vanish(client);
    thaw();
    expect_quiet();
}

TEST_F(Departures, LeaveNoSocketAndNoSpin) {
    start();
    const std::vector<Client> resident = idle_clients(1);
    const std::size_t before = usage().sockets;
    for (int i = 0; i < 20; ++i) {
        connect().expect_hello_works();
        send("GET /hel").close();
        send(get("/hello")).reset();
    }
    connect().expect_hello_works();
    expect_sockets_back_to(before);
    expect_quiet();

    Client half = send("GET /hel");
    half.wait_until_read();
    half.close();
    expect_sockets_back_to(before);
    connect().expect_hello_works();  // It inherits the descriptor.
}

TEST_F(Subscribers, HearTheirOwnRoomUntilTheyLeave) {
    start();
    Client staying = subscribe("red");
    Client publisher = send(post("/chat/blue", "not for you"));
    publisher.expect(204);
    const std::size_t before = usage().sockets;
    subscribe("red").close();
    expect_sockets_back_to(before);
    publisher.send(post("/chat/red", "two\n\nlines"));
    publisher.expect(204);
    expect_bytes("the event", staying.event(), "two\n\nlines");
    expect_quiet();
}

TEST_F(Subscribers, AreSentNothingButEvents) {
    start();
    Client talker = send(get("/chat/room") + get("/hello"));
    if (!talker.skip_past(": joined\n\n")) fail("the stream ended before \": joined\"");
    talker.send(get("/hello"));
    talker.wait_until_read();
    publish("room", "news");
    expect_bytes("the next line", talker.line(), "data: news");
}

TEST_F(Subscribers, OneThatHasJustLeftIsPassedOver) {
    start();
    Client leaver = subscribe("room");
    Client publisher = connect();
    publisher.expect_hello_works();
    expect_quiet();
    freeze();  // The server will find these three in one batch, in this order.
    leaver.close();
    Client heir = connect();
    publisher.send(post("/chat/room", "news"));
    thaw();
    publisher.expect(204);
    heir.expect_hello_works();
}

TEST_F(Subscribers, OneThatFallsFarBehindIsDropped) {
    start();
    Client stalled = subscribe("room");
    Client publisher = connect();
    const std::string message = post("/chat/room", std::string(60'000, 'm'));
    for (std::size_t sent = 0; !stalled.is_dropped(); sent += message.size()) {
        if (sent > flood) fail("the server keeps 96 MiB for a subscriber that reads nothing");
        publisher.send(message);
        publisher.expect(204);
    }
}

TEST_F(Workers, DelayNoReplyThatIsReady) {
    start();
    Client client = send(get("/hello") + sleep_for(3 * a_while));
    client.expect(hello);
    if (client.has_input()) fail("the reply to /hello was held back until the /sleep had ended");
}

TEST_F(Workers, NoWakeUpIsLost) {
    start();
    std::vector<Client> clients = idle_clients(4);
    for (int round = 0; round < 200; ++round) {
        for (Client& client : clients) client.send(sleep_for(0));
        for (Client& client : clients) client.expect(slept(0));
    }
}

TEST_F(Workers, SlowRequestStallsNoneThatCameWithIt) {
    start();
    std::vector<Client> clients = idle_clients(3);
    expect_quiet();
    freeze();
    clients[0].send(get("/hello"));
    clients[1].send(sleep_for(3 * a_while));
    clients[2].send(get("/hello"));
    thaw();
    for (const int quick : {0, 2}) clients[quick].expect(hello);
    if (clients[1].has_input()) fail("/hello had to wait for another client's /sleep");
}

TEST_F(Workers, WaitingForOneCostsNoCpu) {
    start();
    send(sleep_for(1)).expect(slept(1));
    Client talking = begin_sleep(for_ages);
    talking.send(get("/hello"));
    Client leaving = begin_sleep(for_ages);
    if (talking.has_input()) fail("the second /sleep lay unread until the first had ended");
    leaving.reset();
    expect_quiet();
    if (talking.has_input()) fail("the server was never idle before the /sleep had its reply");
}

TEST_F(Workers, LateReplyReachesNobodyElse) {
    start();
    std::vector<Client> leaving = idle_clients(4);
    for (Client& client : leaving) client.send(sleep_for(2 * a_while));
    for (Client& client : leaving) client.wait_until_read();
    expect_quiet();  // The jobs have begun, so it is too late to cancel them.
    for (Client& client : leaving) client.reset();
    expect_quiet();
    std::vector<Client> heirs = idle_clients(4);
    for (int i = 0; i < 2; ++i) heirs[i].send(sleep_for(2 * a_while + 100));
    for (int i = 0; i < 2; ++i) heirs[i].expect(slept(2 * a_while + 100));
    expect_quiet();
    for (Client& client : heirs) client.expect_hello_works();
}

// A busy machine delays some replies, but a loop that polls delays one of any three in a row: no
// period of 10 ms or more is about to end after each of these times.
TEST_F(Workers, ReplyLeavesAsSoonAsItIsReady) {
    start();
    Client client = connect();
    Clock::duration delay{};
    const auto is_prompt = [&](int milliseconds) {
        const auto began = Clock::now();
        client.send(sleep_for(milliseconds));
        client.expect(slept(milliseconds));
        delay = Clock::now() - began - milliseconds * 1ms;
        return delay < 6ms;
    };
    if (eventually([&] { return is_prompt(21) && is_prompt(11) && is_prompt(16); })) return;
    fail("replies kept coming late, the last by " + std::to_string(delay / 1ms) + " ms");
}

TEST_F(Workers, FullQueueGets503) {
    start();
    std::vector<Client> clients = idle_clients(300);
    for (Client& client : clients) client.send(sleep_for(for_ages) + get("/hello"));
    const auto answered = [&] {
        return std::ranges::find_if(clients, [](Client& client) { return client.has_input(); });
    };
    wait_until("one of 300 slow requests was refused", [&] { return answered() != clients.end(); });
    Client& refused = *answered();
    refused.expect(503);
    refused.expect(hello);
}

// Even with 32 workers, the last job begins only once 64 others are done.
TEST_F(Workers, TakeTheOldestJobFirst) {
    start();
    std::vector<Client> clients = idle_clients(96);
    expect_quiet();
    freeze();
    for (Client& client : clients) client.send(sleep_for(150));
    thaw();
    clients.back().expect(slept(150));
    const auto before = std::ranges::count_if(clients, [](Client& c) { return c.has_input(); });
    if (before < 48) fail("the 96th request was answered after only " + std::to_string(before));
}

TEST_F(Workers, ClientThatResetsIsClosedAtOnce) {
    start();
    Client witness = begin_sleep(for_ages);
    const std::size_t before = usage().sockets;
    begin_sleep(for_ages).reset();
    expect_sockets_back_to(before);
    if (witness.has_input()) fail("the socket stayed open until its /sleep had ended");
}

// When the server thaws, the reset and the reply race each other to its loop.
TEST_F(Workers, ResetJustAsTheReplyIsReadyDoesNoHarm) {
    start();
    const std::vector<Client> resident = idle_clients(1);
    const std::size_t before = usage().sockets;
    for (int i = 0; i < 10; ++i) {
        Client client = send(sleep_for(20) + sleep_for(1));
        client.wait_until_read();
        freeze();
        std::this_thread::sleep_for(20ms);
        client.reset();
        thaw();
    }
    expect_sockets_back_to(before);
}

// ThreadSanitizer needs no unlucky moment: it is enough that two threads use the same data, and
// that nothing orders them. So this keeps every kind of thread at work at once.
TEST_F(Races, NoTwoThreadsShareDataWithoutALock) {
    start();
    for (int round = 0; round < 3; ++round) {
        std::vector<Client> clients;
        clients.reserve(16);
        for (int i = 0; i < 16; ++i) clients.push_back(send(sleep_for(i / 4 * 20) + get("/hello")));
        for (int i = 0; i < 16; ++i) {
            clients[i].expect(slept(i / 4 * 20));
            clients[i].expect(hello);
            connect().expect_hello_works();
        }
    }
    // Alone, as other clients' operations would order by chance what a group's threads do for it.
    Client single = connect();
    for (int i = 0; i < 500; ++i) single.expect_hello_works();
}

}  // namespace
}  // namespace sio::test
