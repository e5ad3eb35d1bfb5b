// The states, one turn at a time: the test plays the reactor's loop, and asks epoll what each state
// is waiting for.
#include <gtest/gtest.h>

#include "chat.hpp"
#include "common/testing/reply.hpp"
#include "common/tests/support/local_app.hpp"
#include "common/tests/support/peer.hpp"
#include "reactor.hpp"

namespace sio::test {
namespace {

// Such as "EPOLLIN | EPOLLHUP", so that a failure shows names and not a number.
std::string names_of(Interest events) {
    std::string names;
    for (const auto& [bit, name] : {std::pair{EPOLLIN, "EPOLLIN"},
                                    {EPOLLOUT, "EPOLLOUT"},
                                    {EPOLLERR, "EPOLLERR"},
                                    {EPOLLHUP, "EPOLLHUP"},
                                    {EPOLLRDHUP, "EPOLLRDHUP"}}) {
        if ((events & bit) != 0) names.append(" | ").append(name);
        events &= ~Interest{bit};
    }
    if (events != 0) names.append(" | ").append(std::to_string(events));
    return names.empty() ? "no event" : names.substr(3);
}

void expect_ends_with(std::string_view got, std::string_view end, Where where = Where::current()) {
    if (got.ends_with(end)) return;
    const std::string_view tail = got.substr(got.size() - std::min<std::size_t>(got.size(), 60));
    fail("expected the client's input to end in " + shown(end) + ", but it ends in " + shown(tail),
         where);
}

struct States : testing::Test, LocalApp {
    // Dispatches what is ready now, and returns what that was.
    std::string turn() {
        Interest ready = 0;
        for (const epoll_event& event : reactor.selector().select(Clock::now())) {
            ready |= event.events;
            static_cast<Attachment*>(event.data.ptr)->on_ready();
        }
        send_news(reactor);
        return names_of(ready);
    }

    std::string turn_after(Peer& client, const std::string& bytes) {
        client.send(bytes);
        return turn();
    }

    void adopt(Peer& client) { reactor.adopt(++last_id, client.other_end()); }

    Reactor reactor{app};
    ConnectionId last_id = 0;
    Peer peer;
};

TEST_F(States, ReadingAnswersInTheSameTurnAndNeverWaitsToWrite) {
    adopt(peer);
    EXPECT_EQ(turn(), "no event");
    EXPECT_EQ(turn_after(peer, get("/hello")), "EPOLLIN");
    expect_contains(peer.take(), hello);
    EXPECT_EQ(turn(), "no event");
}

TEST_F(States, SendingIgnoresInputUntilTheReplyHasLeft) {
    peer.fill_other_end();
    adopt(peer);
    turn_after(peer, get("/hello"));
    EXPECT_EQ(turn_after(peer, post("/echo", "second")), "no event");
    peer.take();
    EXPECT_EQ(turn(), "EPOLLOUT");
    expect_ends_with(peer.take(), hello);
    EXPECT_EQ(turn(), "EPOLLIN");
    expect_contains(peer.take(), "second");
}

TEST_F(States, ServingTakesTheRestOfALongPipelineInLaterTurns) {
    adopt(peer);
    EXPECT_EQ(turn_after(peer, repeated(get("/hello"), 100) + post("/echo", "last")), "EPOLLIN");
    EXPECT_FALSE(contains(peer.take(), "last"))
        << "expected a long pipeline to take more than one turn, but the first answered all 101";
    EXPECT_EQ(turn(), "EPOLLOUT");
    expect_ends_with(peer.take(), "last");
    EXPECT_EQ(turn(), "no event");
}

TEST_F(States, DrainingEndsTheOutputAndDrainsTheInput) {
    adopt(peer);
    turn_after(peer, get("/hello", "Connection: close\r\n") + "more");
    expect_contains(peer.rest(), hello);
    EXPECT_EQ(turn_after(peer, get("/hello")), "EPOLLIN");
    EXPECT_EQ(turn(), "no event");
    EXPECT_FALSE(peer.is_dropped())
        << "the connection was closed before the client had ended its side";
}

TEST_F(States, ClosedLeavesTheHandlerAliveForTheRestOfTheBatch) {
    adopt(peer);
    peer.half_close();
    EXPECT_EQ(turn(), "EPOLLIN");
    EXPECT_EQ(turn(), "EPOLLIN") << "a second event must find the handler, and do nothing";
    EXPECT_FALSE(peer.is_dropped()) << "the socket was closed before the batch of events was over";
}

TEST_F(States, ClosedIsNeverLeft) {
    adopt(peer);
    peer.half_close();
    turn();
    reactor.find(last_id)->enter(states::sending);
    EXPECT_EQ(turn(), "EPOLLIN") << "a closed connection has begun to wait for room to send";
}

TEST_F(States, StateIsToldOnlyOnceThatItIsEntered) {
    struct Staying final : State {
        void on_enter(Handler& /*handler*/) const override { ++entries; }
        const State& on_ready(Handler& /*handler*/) const override { return *this; }
        Interest interest(const Handler& /*handler*/) const override { return EPOLLOUT; }
        mutable int entries = 0;
    } staying;
    adopt(peer);
    reactor.find(last_id)->enter(staying);
    turn();
    EXPECT_EQ(staying.entries, 1) << "on_enter() is for a change of state, not for every turn";
}

TEST_F(States, StreamingWaitsToWriteOnlyWhileItHasEventsUnsent) {
    Peer publisher;
    peer.fill_other_end();
    adopt(peer);
    adopt(publisher);
    turn_after(peer, get("/chat/room"));
    turn_after(publisher, post("/chat/room", "first"));
    expect_contains(publisher.take(), "204");
    EXPECT_EQ(turn(), "no event");

    peer.take();
    int turns = 0;
    while (turn() == "EPOLLOUT") {
        ASSERT_LT(++turns, 5)
            << "the subscriber has room for its one event, yet still waits to write";
    }
    expect_ends_with(peer.take(), ": joined\n\ndata: first\n\n");
    turn_after(publisher, post("/chat/room", "second"));
    EXPECT_EQ(peer.take(), "data: second\n\n");
}

TEST_F(States, SubscriberLeavesItsRoomWithItsHandler) {
    peer.send(get("/chat/room"));
    {
        Handler subscriber(reactor, 1, peer.other_end());
        subscriber.on_ready();
        reactor.rooms().add("room", chat::to_event("news"));
        EXPECT_NE(reactor.rooms().unsent(1).bytes, "");
    }
    EXPECT_EQ(reactor.rooms().unsent(1).bytes, "");
}

}  // namespace
}  // namespace sio::test
