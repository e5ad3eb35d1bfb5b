// GET /next/ROOM waits, at no cost, for the room's next message.
#include "common/testing/server_test.hpp"

namespace sio::test {
namespace {

using LongPoll = ServerTest;

TEST_F(LongPoll, MessageAnswersEveryWaiterOfItsRoomAndNoOther) {
    start();
    Client subscriber = subscribe("room");
    Client first = submit(get("/next/room"));
    Client second = submit(get("/next/room"));
    Client elsewhere = submit(get("/next/other"));
    publish("room", "two\nlines");
    expect_contains(first.expect("two\nlines").header("content-type"), "text/plain");
    EXPECT_EQ(second.expect("two\nlines").header("cache-control"), "no-store");
    EXPECT_EQ(subscriber.event(), "two\nlines");
    elsewhere.expect_nothing("after a message to another room");
}

TEST_F(LongPoll, WaiterGetsOnlyTheFirstOfTwoMessagesThatComeTogether) {
    start();
    Client client = submit(get("/next/room") + get("/hello"));
    Client publisher = send(post("/chat/room", "one") + post("/chat/room", "two"));
    client.expect("one");
    client.expect(hello);
}

TEST_F(LongPoll, RequestsBehindAWaiterWaitTooAndCauseNoSpin) {
    start();
    Client client = submit(get("/hello") + get("/next/room") + post("/chat/room", "own"));
    client.expect(hello);
    client.send(get("/hello"));
    expect_idle();
    client.expect_nothing("more until the room has a message");
    publish("room", "news");
    client.expect("news");
    client.expect(204);
    client.expect(hello);
}

TEST_F(LongPoll, AnsweredConnectionMayWaitInAnotherRoom) {
    start();
    Client client = submit(get("/next/first"));
    publish("first", "one");
    client.expect("one");
    client.send(get("/next/second"));
    client.wait_until_read();
    publish("first", "not for it");
    publish("second", "two");
    client.expect("two");
}

TEST_F(LongPoll, WaiterThatLeavesIsForgotten) {
    start();
    submit(get("/next/room")).close();
    submit(get("/next/room")).reset();
    expect_descriptors_back();
    Client heir = submit(get("/next/other"));
    publish("room", "not for it");
    publish("other", "news");
    heir.expect("news");
}

TEST_F(LongPoll, SilentRoomGives204AfterTheIdleTimeOut) {
    start({"--idle-timeout", "1"});
    const auto began = Clock::now();
    Client client = send(get("/next/room") + get("/hello"));
    client.expect(204);
    EXPECT_GE((Clock::now() - began) / 1ms, 1000);
    client.expect(hello);
}

TEST_F(LongPoll, StopSignalGives204WithoutWaitingForTheGraceTime) {
    start({"--grace", "600"});
    Client client = submit(get("/next/room"));
    server().signal(SIGTERM);
    client.expect(204);
    client.expect_end();
    client.close();
    expect_clean_exit();
}

TEST_F(LongPoll, OnlyAGetForARoomWaits) {
    start();
    EXPECT_EQ(send(post("/next/room", "news")).expect(405).header("allow"), "GET");
    send(get("/next/")).expect(404);
}

}  // namespace
}  // namespace sio::test
