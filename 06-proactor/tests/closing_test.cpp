// Close, shutdown and shutdown_now, which are the same on both providers.
#include "group_test.hpp"

namespace sio::test {
namespace {

using Closing = OnEachProvider;

constexpr auto cancelled = std::errc::operation_canceled;

TEST_P(Closing, CloseFailsPendingOperationsOnTheGroupAndThePeerSeesIt) {
    start();
    Link& one = clogged_link();
    const Outcome& reading = read(one);
    const Outcome& writing = write(one, "x");
    close(*one.channel);
    close(*one.channel);
    EXPECT_EQ(reading.get().error, cancelled);
    EXPECT_EQ(writing.get().error, cancelled);
    expect_contains(reading.get().thread, "proactor-");
    wait_until("the peer sees the end", [&] { return one.peer.is_dropped(); });
    EXPECT_TRUE(group->channels().empty())
        << "the group still lists a channel after its only one was closed";
}

TEST_P(Closing, OperationOnAClosedChannelFailsAndNeverReachesTheNextOwnerOfItsNumber) {
    start();
    Link& old = link();
    close(*old.channel);
    wait_until("it is closed", [&] { return old.peer.is_dropped(); });
    old.peer.close();
    Link& heir = link();
    heir.peer.send("for the heir");
    EXPECT_EQ(read(old).get().error, cancelled);
    EXPECT_EQ(write(old, "x").get().error, cancelled);
    in_turn(*old.channel, [&] { old.channel->shutdown_output(); });
    EXPECT_EQ(read(heir).get().bytes, "for the heir");
    EXPECT_EQ(write(heir, "own").get().count, 3U);
    EXPECT_EQ(heir.peer.take(), "own");
}

// On io_uring a receive stays in the kernel between reads, and would keep the socket open.
TEST_P(Closing, CloseBetweenReadsReachesThePeer) {
    start();
    Link& one = link();
    one.peer.send("x");
    read(one).get();
    close(*one.channel);
    wait_until("the peer sees the end", [&] { return one.peer.is_dropped(); });
}

TEST_P(Closing, ClosedListenerFailsItsAcceptAndFreesThePort) {
    start();
    Channel& listener = listen();
    const Outcome& accepting = accept(listener);
    close(listener);
    EXPECT_EQ(accepting.get().error, cancelled);
    wait_until("the port is free", [&] { return Client::is_refused(address()); });
}

TEST_P(Closing, ChannelLivesWhileOpenAndThenFreesItsAttachment) {
    struct Witness final : Attachment {
        std::shared_ptr<int> alive = std::make_shared<int>();
    };
    start();
    Channel& channel = *std::exchange(link().channel, nullptr);
    auto witness = std::make_unique<Witness>();
    const std::weak_ptr<int> alive = witness->alive;
    in_turn(channel, [&] { channel.attachment = std::move(witness); });
    in_turn(channel, [&] {
        EXPECT_NE(channel.attachment, nullptr);
        channel.close();
        EXPECT_FALSE(alive.expired())
            << "close() freed the attachment while the channel's turn was still running";
    });
    wait_until("the attachment is freed", [&] { return alive.expired(); });
}

TEST_P(Closing, ShutdownWaitsForTheLastChannelWhichGoesOnWorking) {
    start();
    Link& one = link();
    group->shutdown();
    EXPECT_FALSE(group->await_termination(Clock::now() + 20ms))
        << "the group terminated after shutdown(), though a channel was still open";
    one.peer.send("still");
    EXPECT_EQ(read(one).get().bytes, "still");
    close(*one.channel);
    expect_termination();
}

TEST_P(Closing, ClientThatComesAfterShutdownIsTurnedAway) {
    start();
    const Outcome& accepting = accept(listen());
    group->shutdown();
    Client client(address());
    EXPECT_EQ(accepting.get().error, cancelled);
    EXPECT_TRUE(client.has_ended())
        << "expected a client that came after shutdown() to be closed, but it got "
        << client.what_came();
}

TEST_P(Closing, ShutdownNowCancelsMoreOperationsThanARingHolds) {
    start({.threads = 2, .ring_entries = 2, .ring_buffers = 1});
    std::vector<const Outcome*> pending;
    for (int i = 0; i < 50; ++i) {
        const Link& one = clogged_link();
        pending.push_back(&read(one));
        pending.push_back(&write(one, "x"));
    }
    group->shutdown_now();
    expect_termination();
    for (const Outcome* one : pending) {
        ASSERT_EQ(one->calls(), 1);
        EXPECT_EQ(one->get().error, cancelled);
    }
}

TEST_P(Closing, HandlerMayShutItsOwnGroupDown) {
    start();
    Link& one = link();
    read(link());
    const auto shut_down = [this](const Completion&) { group->shutdown_now(); };
    in_turn(*one.channel, [&] { one.channel->read(never, shut_down); });
    one.peer.send("x");
    expect_termination();
}

// ASan cannot see the kernel read freed memory, but the peer would get those bytes.
TEST_P(Closing, DestroyedGroupLeavesNothingInFlight) {
    start();
    Link& one = clogged_link();
    const Outcome& reading = read(one);
    const Outcome& writing = write(one, "x");
    group = nullptr;
    EXPECT_EQ(reading.calls() + writing.calls(), 2);
    EXPECT_TRUE(one.peer.is_dropped())
        << "the group is destroyed, but its channel's socket is still open";
    EXPECT_FALSE(contains(one.peer.rest(), "x"))
        << "the byte of a write that was pending when the group was destroyed reached the peer";
}

// A hazard in the JDK's source. Each handler here starts one more operation, long after the close.
TEST_P(Closing, HandlersOfTheLastChannelAllRunBeforeTheGroupEnds) {
    start();
    const Link& last = link();
    int left = 20;
    CompletionHandler again = [&](const Completion& done) {
        EXPECT_EQ(done.error, cancelled);
        if (--left > 0) last.channel->read(never, again);
    };
    in_turn(*last.channel, [&] { last.channel->read(never, again); });
    group->shutdown();
    close(*last.channel);
    expect_termination();
    EXPECT_EQ(left, 0);
}

INSTANTIATE_TEST_SUITE_P(, Closing, both_providers(), provider_name);

}  // namespace
}  // namespace sio::test
