// Who is cut off for being too slow, and who is not.
#include "common/testing/server_test.hpp"

#include <thread>

namespace sio::test {
namespace {

using TimeOuts = ServerTest;
using TimeOutsLong = ServerTest;
using OneThreadLong = ServerTest;

const Words short_idle{"--idle-timeout", "0.5"};
const Words short_header{"--header-timeout", "0.5"};

TEST_F(TimeOuts, SilentClientIsClosed) {
    start(short_idle);
    const auto began = Clock::now();
    Client client = connect();
    client.expect_end();
    expect_on_time(began, 0.5s);
}

TEST_F(TimeOuts, IdleTimeCountsFromTheLastReply) {
    start({"--idle-timeout", "1"});
    Client client = connect();
    client.expect_hello_works();
    client.expect_nothing("for 0.6 s after a reply, with an idle time-out of 1 s", 600ms);
    const auto began = Clock::now();
    client.expect_hello_works();
    client.expect_end();
    expect_on_time(began, 1s);
}

TEST_F(TimeOutsLong, RequestThatCameWhileTheServerWasFrozenIsAnswered) {
    start({"--idle-timeout", "5"});
    std::vector<Client> clients = idle_clients(100);
    freeze();
    for (Client& client : clients) client.send(get("/hello"));
    clients.front().expect_nothing("while the server is frozen", 5500ms);
    thaw();
    for (Client& client : clients) client.expect(hello);
}

TEST_F(TimeOuts, RequestThatStopsHalfWayGets408) {
    start(short_idle);
    const auto began = Clock::now();
    Client in_head = send("GET /hel");
    Client in_body = send(request("POST", "/echo", "Content-Length: 9\r\n") + "half");
    for (Client* client : {&in_head, &in_body}) {
        client->expect(408);
        expect_on_time(began, 0.5s);
        client->expect_end();
    }
}

TEST_F(TimeOuts, TricklingHeadGets408) {
    start(short_header);
    const auto began = Clock::now();
    Client client = send("GET /hello HTTP/1.1\r\nSlow: ");
    for (int i = 0; i < 100 && !client.has_input(50ms); ++i) client.send("z");
    client.expect(408);
    expect_on_time(began, 0.5s);
    client.expect_end();
}

TEST_F(TimeOuts, HeaderTimeCountsOnlyWithinAHead) {
    start(short_header);
    Client silent = connect();
    Client between = submit("GET /hello HTTP/1.1\r\n");
    between.send("Host: test\r\n\r\n");
    between.expect(hello);
    Client in_body = submit(request("POST", "/echo", "Content-Length: 4\r\n") + "bo");
    send("GET /hel").expect(408);  // a younger head has timed out
    silent.expect_hello_works();
    between.expect_hello_works();
    in_body.send("dy");
    in_body.expect("body");
}

TEST_F(TimeOuts, ClientThatReadsNothingIsClosed) {
    write_file("root/big", noise(big));
    start(short_idle + with_files());
    const auto began = Clock::now();
    Client client = send(get("/files/big"));
    client.sip(1);
    expect_descriptors_back();
    expect_on_time(began, 0.5s);
    EXPECT_LT(client.rest().size(), big);
}

TEST_F(TimeOuts, SteadyDownloadAndUploadAreNotCutOff) {
    const std::string file = write_file("root/big", noise(big));
    start(Words{"--idle-timeout", "1"} + with_files());
    Client download = send(get("/files/big"));
    Client upload = send(request("POST", "/echo", "Content-Length: 100\r\n"));
    for (int i = 0; i < 100; ++i) {
        download.sip(16 * kib);
        upload.send("u");
        std::this_thread::sleep_for(22ms);  // the pace of a slow link
    }
    upload.expect(std::string(100, 'u'));
    download.expect(file);
}

TEST_F(TimeOuts, LongJobIsNotCutOffNorAreRequestsThatWaitBehindIt) {
    start(short_idle + short_header);
    Client client = send(sleep_for(1600) + "GET /hello HTTP/1.1\r\n");
    client.wait_until_read();
    client.send("Host: test\r\n\r\n");
    Client other = send(get("/hello"));
    other.expect(hello);
    client.expect(slept(1600));
    client.expect(hello);
}

TEST_F(TimeOuts, LongJobBehindAQuickRequestIsNotCutOff) {
    start(short_idle);
    Client client = send(get("/hello") + sleep_for(1600));
    client.expect(hello);
    client.expect(slept(1600));
}

TEST_F(TimeOuts, HalfAHeadBehindASlowRequestGets408) {
    start(short_header);
    Client client = send(sleep_for(0) + "GET /hel");
    client.expect(slept(0));
    client.expect(408);
}

// More clients are ready than one call of epoll_wait reports. None of them has been idle.
TEST_F(OneThreadLong, CrowdThatWaitsBehindALongJobIsNotCutOff) {
    start({"--idle-timeout", "2"});
    std::vector<Client> clients = idle_clients(1100);
    Client slow = submit(sleep_for(2500));
    for (Client& client : clients) client.send(sleep_for(1));  // so a batch takes its time too
    for (Client& client : clients) client.expect(slept(1));
    slow.expect(slept(2500));
}

TEST_F(TimeOuts, HeirOfADescriptorOutlivesTheDeadlineOfItsLastOwner) {
    start(short_header + loops(1));
    submit("GET /hel").reset();
    expect_descriptors_back();
    Client heir = connect();
    heir.expect_hello_works();
    send("GET /hel").expect(408);  // a later deadline has passed
    heir.expect_hello_works();
}

TEST_F(TimeOuts, DrainEndsAfterTwoSecondsWhateverTheClientDoes) {
    start();
    const auto began = Clock::now();
    Client silent = send("nonsense\r\n\r\n");
    Client talker = send("nonsense\r\n\r\n");
    silent.expect(400);
    talker.expect(400);
    wait_until("the server hung up", [&] { return talker.offer("more", 0s) == 0; });
    expect_descriptors_back();
    expect_within(began, 2s);
}

}  // namespace
}  // namespace sio::test
