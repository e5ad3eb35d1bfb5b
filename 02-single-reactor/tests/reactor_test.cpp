// The Selector, and the Reactor that is built on it, with socket pairs for connections.
#include "reactor.hpp"

#include <gtest/gtest.h>

#include "common/testing/reply.hpp"
#include "common/tests/support/local_app.hpp"
#include "common/tests/support/peer.hpp"

namespace sio::test {
namespace {

struct OneSocket : testing::Test {
    // What is ready now, or 0.
    Interest ready() {
        const auto events = selector.select(Clock::now());
        if (events.empty()) return 0;
        EXPECT_EQ(static_cast<void*>(events.front().data.ptr), &attachment);
        return events.front().events;
    }

    struct Marker final : Attachment {
        void on_ready() override {}
    } attachment;
    Peer peer;
    const Descriptor socket = peer.other_end();
    Selector selector;
};

TEST_F(OneSocket, IsReportedForAsLongAsItsBytesAreUnread) {
    ASSERT_EQ(selector.add(socket.fd(), EPOLLIN, &attachment), 0);
    EXPECT_EQ(ready(), 0U);
    peer.send("x");
    EXPECT_EQ(ready(), EPOLLIN);
    EXPECT_EQ(ready(), EPOLLIN);
    char byte = 0;
    ASSERT_EQ(::read(socket.fd(), &byte, 1), 1);
    EXPECT_EQ(ready(), 0U);
}

TEST_F(OneSocket, NewInterestReplacesTheOld) {
    peer.send("x");
    ASSERT_EQ(selector.add(socket.fd(), EPOLLIN, &attachment), 0);
    ASSERT_EQ(selector.modify(socket.fd(), EPOLLOUT, &attachment), 0);
    EXPECT_EQ(ready(), EPOLLOUT);
}

TEST_F(OneSocket, HangUpIsReportedWithNoInterestUntilItIsRemoved) {
    ASSERT_EQ(selector.add(socket.fd(), 0, &attachment), 0);
    peer.close();
    EXPECT_EQ(ready(), EPOLLHUP);
    selector.remove(socket.fd());
    EXPECT_EQ(ready(), 0U);
}

TEST_F(OneSocket, SelectWithNothingReadyLastsUntilTheDeadline) {
    const Deadline deadline = Clock::now() + 10500us;
    EXPECT_TRUE(selector.select(deadline).empty());
    EXPECT_GE(Clock::now(), deadline);
}

struct OneReactor : testing::Test, LocalApp {
    Running run() {
        reactor.adopt(1, first.other_end());
        reactor.adopt(2, second.other_end());
        return {stop, [this] { reactor.run(); }};
    }

    Reactor reactor{app};
    Peer first;
    Peer second;
};

TEST_F(OneReactor, HalfARequestHoldsNobodyUp) {
    const Running loop = run();
    first.send("GET /hel");
    second.send(get("/hello"));
    second.receive_through(hello);
    first.send("lo HTTP/1.1\r\nHost: a\r\n\r\n");
    first.receive_through(hello);
}

TEST_F(OneReactor, ReplyThatTheSocketHasNoRoomForHoldsNobodyUp) {
    first.fill_other_end();
    first.send(get("/hello"));
    const Running loop = run();
    second.send(get("/hello"));
    second.receive_through(hello);
    first.receive_through(hello);
}

TEST_F(OneReactor, ClosesAConnectionThatHasEnded) {
    const Running loop = run();
    first.half_close();
    wait_until("its handler is destroyed", [&] { return first.is_dropped(); });
    EXPECT_FALSE(second.is_dropped())
        << "one client ended, and the other's connection was closed too";
}

TEST_F(OneReactor, SweepsUpSilentClientsWithNoEventToWakeIt) {
    rules.idle_timeout = 1ms;
    const Running loop = run();
    EXPECT_EQ(first.rest() + second.rest(), "");
}

TEST_F(OneReactor, StopClosesIdleConnectionsAndWaitsForBusyOnes) {
    first.send("GET /hel");
    const Running loop = run();
    stop.raise();
    EXPECT_EQ(second.rest(), "");
    first.send("lo HTTP/1.1\r\nHost: a\r\n\r\n");
    expect_contains(first.rest(), hello);
    first.close();
}

}  // namespace
}  // namespace sio::test
