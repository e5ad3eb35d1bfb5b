// Chat rooms: server-sent events out, POSTs in.
#include "common/testing/server_test.hpp"

#include <future>
#include <thread>

namespace sio::test {
namespace {

class Chat : public ServerTest {
protected:
    // Publishes 5 MB to a subscriber that takes over a second for the first two, and then acts.
    void expect_slow_reader_to_survive(const std::function<void()>& act) {
        start();
        Client subscriber = subscribe("room");
        const std::string message(60'000, '.');
        const int count = 84;
        auto reading = std::async(std::launch::async, [&] {
            for (int i = 0; i < 60; ++i) {
                subscriber.sip(32 * kib);
                std::this_thread::sleep_for(22ms);  // the pace of a slow link
            }
            for (int i = 0; i < count; ++i) ASSERT_TRUE(subscriber.event() == message) << i;
        });
        Client publisher = send(repeated(post("/chat/room", message), count));
        for (int i = 0; i < count; ++i) publisher.expect(204);
        act();
        reading.get();
    }
};
using ChatLong = Chat;
using BeforeChat = ServerTest;

TEST_F(BeforeChat, ChatGets501AndAnExplanation) {
    start();
    expect_contains(send(get("/chat/room")).expect(501).body, "03");
    expect_contains(send(post("/chat/room", "hi")).expect(501).body, "03");
}

TEST_F(Chat, MessageReachesEverySubscriberOfItsRoomAndNoOther) {
    start();
    publish("a", "before anyone listens");
    Client first = subscribe("a");
    Client second = subscribe("a");
    Client other = subscribe("b");
    publish("a", "for a");
    publish("b", "for b");
    EXPECT_EQ(first.event(), "for a");
    EXPECT_EQ(second.event(), "for a");
    EXPECT_EQ(other.event(), "for b");
}

TEST_F(Chat, RoomNamesArePercentDecoded) {
    start();
    Client subscriber = subscribe("caf%C3%A9?tab=1");
    publish("%63af%c3%a9", "salut");
    EXPECT_EQ(subscriber.event(), "salut");
}

TEST_F(Chat, EachPublishersMessagesKeepTheirOrder) {
    start();
    Client subscriber = subscribe("room");
    std::vector<Client> publishers;
    for (const std::string name : {"a", "b", "c"}) {
        std::string bytes;
        for (int i = 0; i < 100; ++i) bytes += post("/chat/room", name + std::to_string(i));
        publishers.push_back(send(bytes));
    }
    std::map<char, int> next;
    for (int i = 0; i < 300; ++i) {
        const std::string message = subscriber.event();
        ASSERT_EQ(message.substr(1), std::to_string(next[message.at(0)]++));
        publishers[i % 3].expect(204);
    }
}

TEST_F(Chat, MessageStaysTextAndOneEvent) {
    start();
    Client subscriber = subscribe("room");
    for (const auto& [sent, seen] : {std::pair{"one\ntwo", "one\ntwo"},
                                     {"a\r\nb\rc", "a\nb\nc"},
                                     {"a\n\nevent: forged\r\rid: 1", "a\n\nevent: forged\n\nid: 1"},
                                     {"  indented\n", "  indented\n"},
                                     {": <b>你好</b>", ": <b>你好</b>"},
                                     {"", ""}}) {
        publish("room", sent);
        EXPECT_EQ(subscriber.event(), seen);
    }
}

TEST_F(Chat, MessageMayHave64KibAndNoMore) {
    start();
    Client subscriber = subscribe("room");
    send(post("/chat/room", std::string(64 * kib + 1, 'x'))).expect(413);
    for (const char filler : {'m', '\n'}) {
        const std::string longest(64 * kib, filler);
        publish("room", longest);
        expect_bytes("the event", subscriber.event(), longest);
    }
}

TEST_F(Chat, StreamFollowsEarlierRepliesAndNoReplyFollowsIt) {
    start();
    Client client = send(sleep_for(10) + get("/chat/room") + get("/hello"));
    client.expect(slept(10));
    EXPECT_EQ(client.head().header("content-length"), "");
    EXPECT_EQ(client.line(), ": joined");
    client.send(get("/hello"));
    publish("room", "still a stream");
    EXPECT_EQ(client.event(), "still a stream");
    expect_idle();
}

// Without this header, nginx keeps events back until its buffer is full.
TEST_F(Chat, StreamAsksProxiesNotToBufferIt) {
    start();
    EXPECT_EQ(send(get("/chat/room")).head().header("x-accel-buffering"), "no");
}

TEST_F(Chat, HeadDoesNotSubscribe) {
    start();
    Client client = send(request("HEAD", "/chat/room"));
    expect_contains(client.head().header("content-type"), "text/event-stream");
    publish("room", "unheard");
    client.half_close();
    client.expect_end();
}

TEST_F(Chat, EndOfInputEndsTheStream) {
    start();
    Client subscriber = subscribe("room");
    subscriber.half_close();
    subscriber.expect_end();
    publish("room", "to nobody");
}

TEST_F(Chat, QuietStreamNeverTimesOut) {
    start({"--idle-timeout", "0.5", "--header-timeout", "0.5"});
    Client subscriber = subscribe("room");
    publish("room", "early");
    connect().expect_end();  // a younger connection has timed out
    publish("room", "late");
    EXPECT_EQ(subscriber.event(), "early");
    EXPECT_EQ(subscriber.event(), "late");
}

TEST_F(Chat, SubscriberThatLagsByLessThan1MibMissesNothing) {
    start({"--idle-timeout", "1"});
    Client subscriber = subscribe("room");
    const Words messages = leave_behind(subscriber, "room");
    connect().expect_end();  // a younger connection has timed out
    expect_idle();
    for (const std::string& message : messages) {
        expect_bytes("the next event", subscriber.event(), message);
    }
    publish("room", "after");
    EXPECT_EQ(subscriber.event(), "after");
}

TEST_F(Chat, StalledSubscriberIsDroppedAndOthersMissNothing) {
    start();
    const auto began = Clock::now();
    Client stalled = subscribe("room");
    Client reader = subscribe("room");
    Client publisher = connect();
    for (std::size_t sent = 0; sent < stalled.under_way() + 2 * mib; sent += 60'000) {
        const std::string message = std::to_string(sent) + std::string(60'000, '.');
        publisher.send(post("/chat/room", message));
        publisher.expect(204);
        ASSERT_TRUE(reader.event() == message) << "after " << sent << " bytes";
    }
    const auto far_behind = Clock::now();
    wait_until("the stalled subscriber was dropped", [&] { return stalled.is_dropped(); });
    EXPECT_GE((Clock::now() - began) / 1ms, 1000) << "it had not stalled for a second";
    expect_within(far_behind, 1s);
    publish("room", "after");
    EXPECT_EQ(reader.event(), "after");
}

TEST_F(Chat, SteadyReaderMissesNothingThoughItIsFarBehind) {
    expect_slow_reader_to_survive([] {});
}

// The reader empties its socket meanwhile, so it is the server that has stalled.
TEST_F(ChatLong, ReaderIsNotBlamedForASecondInWhichTheServerWroteNothing) {
    expect_slow_reader_to_survive([&] {
        freeze();
        std::this_thread::sleep_for(1300ms);
        thaw();
    });
}

TEST_F(ChatLong, ReaderIsDroppedOnceItIs32MibBehind) {
    start();
    Client subscriber = subscribe("room");
    Client publisher = connect();
    const std::string four = repeated(post("/chat/room", std::string(64 * kib, '.')), 4);
    std::size_t behind = 0;
    do {
        ASSERT_LT(behind, subscriber.under_way() + 36 * mib) << "it is still connected";
        publisher.send(four);
        for (int i = 0; i < 4; ++i) publisher.expect(204);
        behind += 3 * (64 * kib);
    } while (subscriber.skip_past("\n\n") && !subscriber.is_dropped());  // it reads one of the four
    EXPECT_GT(behind, 31 * mib);
}

// A line end takes seven bytes in the stream, so those messages make the largest events.
TEST_F(Chat, ReaderMissesNothingOfABurstOfLargeMessages) {
    start(loops(2));
    Client subscriber = subscribe("room");
    for (const auto& [filler, count] : {std::pair{'m', 64}, {'\n', 12}}) {
        const std::string message(64 * kib, filler);
        publish("room", message);
        const std::string event = subscriber.raw_event();
        std::vector<Client> publishers = idle_clients(count);
        freeze();
        for (Client& publisher : publishers) publisher.send(post("/chat/room", message));
        thaw();
        for (int i = 0; i < count; ++i) ASSERT_TRUE(subscriber.raw_event() == event) << i;
        for (Client& publisher : publishers) publisher.expect(204);
    }
}

TEST_F(Chat, AbandonedStreamsLeaveNoDescriptor) {
    start();
    for (int i = 0; i < 100; ++i) {
        subscribe("room").close();
        subscribe("room" + std::to_string(i)).reset();
    }
    expect_descriptors_back();
    publish("room", "to nobody");
}

// A message to a reset subscriber closes that connection from the publisher's event, while its own
// event waits further on in the same batch, and a newcomer is about to take its descriptor.
TEST_F(Chat, ConnectionClosedByAnothersEventGetsNoMoreEvents) {
    start(loops(1));
    Client survivor = subscribe("room");
    Client publisher = connect();
    publisher.expect_hello_works();
    for (int round = 0; round < 5; ++round) {
        std::vector<Client> leavers;
        leavers.reserve(8);
        for (int i = 0; i < 8; ++i) leavers.push_back(subscribe("room"));
        freeze();
        publisher.send(post("/chat/room", "news"));
        Client newcomer = send(post("/echo", "mine"));
        for (Client& leaver : leavers) leaver.reset();
        thaw();
        publisher.expect(204);
        newcomer.expect("mine");
        newcomer.expect_hello_works();
        EXPECT_EQ(survivor.event(), "news");
    }
}

TEST_F(Chat, PublisherMayLeaveBeforeItsReply) {
    start();
    Client subscriber = subscribe("room");
    for (int i = 0; i < 50; ++i) send(post("/chat/room", "bye")).reset();
    publish("room", "last");
    std::string message = subscriber.event();
    for (int byes = 1; message == "bye"; ++byes) {
        if (byes > 50) fail("\"bye\" was published 50 times, but the subscriber got it more often");
        message = subscriber.event();
    }
    EXPECT_EQ(message, "last");
}

TEST_F(Chat, StopSignalEndsStreamsWithoutWaitingForTheGraceTime) {
    start({"--grace", "600"});
    Client subscriber = subscribe("room");
    server().signal(SIGTERM);
    subscriber.expect_end();
    expect_clean_exit();
}

}  // namespace
}  // namespace sio::test
