// The ReactorPool, with the test for its acceptor and socket pairs for connections.
#include "reactor_pool.hpp"

#include <gtest/gtest.h>

#include <future>

#include "common/testing/reply.hpp"
#include "common/tests/support/local_app.hpp"
#include "common/tests/support/peer.hpp"

namespace sio::test {
namespace {

struct ThreeReactors : testing::Test, LocalApp {
    ThreeReactors() { pool.start(); }

    Peer& deal(const std::string& request) {
        Peer& peer = peers.emplace_back();
        peer.send(request);
        pool.deal(peers.size(), peer.other_end());
        return peer;
    }

    // Returns the second reactor's subscriber and the publisher, once the first has delivered.
    std::pair<Peer&, Peer&> publish_while_one_is_held_up(std::promise<void>& release) {
        Peer& quick = deal(get("/chat/room"));
        Peer& held_up = deal(get("/chat/room"));
        for (Peer& subscriber : peers) subscriber.receive_through(": joined\n\n");
        pool.all()[1].post([released = release.get_future()] { released.wait(); });

        Peer& publisher = deal(post("/chat/room", "news"));
        quick.receive_through("data: news\n\n");
        return {held_up, publisher};
    }

    ReactorPool pool{app, {}, 3};
    std::deque<Peer> peers;
};

TEST_F(ThreeReactors, ConnectionsAreDealtInTurnAndStayWhereTheyAre) {
    for (const char* name : {"reactor-1\n", "reactor-2\n", "reactor-3\n", "reactor-1\n"}) {
        Peer& peer = deal(get("/thread") + sleep_for(0) + get("/thread"));
        peer.receive_through(name);
        peer.receive_through(slept(0));
        peer.receive_through(name);
    }
}

TEST_F(ThreeReactors, MessageIsConfirmedOnlyAfterEveryReactorHasDeliveredIt) {
    std::promise<void> release;
    auto [held_up, publisher] = publish_while_one_is_held_up(release);
    deal(get("/hello")).receive_through(hello);  // The other reactors go on meanwhile.
    EXPECT_EQ(publisher.take() + held_up.take(), "");
    release.set_value();
    publisher.receive_through("204");
    held_up.receive_through("data: news\n\n");
}

TEST_F(ThreeReactors, MessageOutlivesItsPublisher) {
    std::promise<void> release;
    auto [held_up, publisher] = publish_while_one_is_held_up(release);
    publisher.close();
    wait_until("the publisher's handler was destroyed", [&] {
        std::promise<bool> gone;
        Reactor& home = pool.all()[2];
        home.post([&] { gone.set_value(home.find(3) == nullptr); });
        return gone.get_future().get();
    });
    release.set_value();
    held_up.receive_through("data: news\n\n");
}

TEST_F(ThreeReactors, ReactorOutlastsTheStopWhileASocketIsInThePost) {
    std::optional<RequestSource> listener(std::in_place);
    std::promise<void> release;
    std::promise<void> entered;
    pool.all()[0].post([&entered, released = release.get_future()] {
        entered.set_value();
        released.wait();
    });
    entered.get_future().wait();
    stop.raise();
    Peer& late = deal("");
    listener.reset();
    EXPECT_FALSE(stop.all_answered()) << "every request counts as answered, though a reactor has "
                                         "yet to take a socket dealt to it";
    release.set_value();
    EXPECT_EQ(late.rest(), "");
}

}  // namespace
}  // namespace sio::test
