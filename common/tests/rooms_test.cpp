// The chat rooms: who is owed what, what that costs, and who is dropped.
#include "common/service/rooms.hpp"

#include <gtest/gtest.h>

#include "common/testing/check.hpp"
#include "common/testing/reply.hpp"

namespace sio::test {
namespace {

using Ids = std::vector<ConnectionId>;

struct Rooms : testing::Test {
    // With no socket, a subscriber never counts as stalled.
    void join(std::string_view room, ConnectionId id) { rooms.join(room, id, -1); }

    void add(std::string_view text, std::string_view room = "a") {
        rooms.add(room, std::make_shared<Bytes>(text));
    }

    std::string send_all(ConnectionId id) {
        std::string all;
        while (!rooms.unsent(id).bytes.empty()) {
            const std::string_view part = rooms.unsent(id).bytes.substr(0, 5000);
            all += part;
            rooms.sent(id, part.size());
        }
        return all;
    }

    StopSignal stop{60s};
    chat::Rooms rooms{stop};
};

TEST_F(Rooms, SubscriberGetsWhatCameToItsRoomAfterItJoined) {
    join("a", 1);
    add("one");
    join("a", 2);
    join("b", 3);
    add("two");
    add(noise(mib));
    add("three");
    EXPECT_TRUE(send_all(1) == "onetwo" + noise(mib) + "three");
    EXPECT_TRUE(send_all(2) == "two" + noise(mib) + "three");
    EXPECT_EQ(send_all(3), "");
}

TEST(Events, NotEvenASmallOneIsMadeOnceTheBudgetIsSpent) {
    Bytes all;
    all.reserve(budget::default_limit + 1);
    EXPECT_EQ(chat::to_event("hi"), nullptr);
    Bytes().swap(all);
    EXPECT_NE(chat::to_event("hi"), nullptr);
}

TEST_F(Rooms, BurstWakesASubscriberOnceAndLeavesInOneWrite) {
    join("a", 1);
    join("a", 2);
    for (int i = 0; i < 64; ++i) add("news");
    rooms.leave(2);
    EXPECT_EQ(rooms.take_woken(), Ids{1});
    EXPECT_EQ(rooms.unsent(1).bytes, repeated("news", 64));
    send_all(1);
    EXPECT_FALSE(rooms.has_woken());
    add("more");
    EXPECT_EQ(rooms.take_woken(), Ids{1});
}

// With io_uring, the kernel reads them while others go on publishing.
TEST_F(Rooms, BytesThatWereGivenOutNeverMove) {
    join("a", 1);
    add(noise(100));
    const chat::Rooms::Unsent first = rooms.unsent(1);
    for (int i = 0; i < 100; ++i) add(noise(500));
    rooms.leave(1);
    EXPECT_EQ(first.bytes.data(), first.owner->data());
    EXPECT_EQ(first.bytes, noise(100));
}

TEST_F(Rooms, OneCopyServesAllAndGoesWithTheSlowest) {
    const std::size_t before = budget::used();
    for (ConnectionId id = 1; id <= 2000; ++id) join("a", id);
    add(noise(mib));
    EXPECT_LT(rooms.take_woken().size(), 2000U) << "a turn must be bounded";
    for (ConnectionId id = 2; id <= 2000; ++id) rooms.sent(id, mib);
    EXPECT_NEAR(budget::used() - before, mib, kib);
    rooms.sent(1, mib);
    EXPECT_EQ(budget::used(), before);
}

TEST_F(Rooms, OnlyASubscriberOverAMebibyteBehindHasADeadline) {
    join("a", 1);
    add(noise(mib));
    EXPECT_EQ(rooms.deadline(1), never);
    add("xx");
    const Deadline earliest = Clock::now() + 1s;
    rooms.sent(1, 1);
    const Deadline deadline = rooms.deadline(1);
    EXPECT_GE(deadline, earliest);
    EXPECT_LE(deadline, Clock::now() + 1s);
}

TEST_F(Rooms, SubscriberThatIs32MibBehindLosesThemAtOnce) {
    const std::size_t before = budget::used();
    join("a", 1);
    const std::string event = noise(16 * kib);
    for (int i = 0; i < 2 * 1024 + 4; ++i) add(event);
    EXPECT_EQ(rooms.deadline(1), long_ago);
    EXPECT_EQ(budget::used(), before);
}

TEST_F(Rooms, StreamOutlastsTheStopUntilNoMessageCanComeAndAllAreSent) {
    join("a", 1);
    std::optional<RequestSource> publisher(std::in_place);
    stop.raise();
    EXPECT_EQ(rooms.deadline(1), never);
    add("last");
    publisher.reset();
    EXPECT_EQ(rooms.deadline(1), never);
    send_all(1);
    EXPECT_EQ(rooms.deadline(1), long_ago);
}

}  // namespace
}  // namespace sio::test
