// A moment that is rare between real clients, made certain with a socket that is full from the
// start.
#include <gtest/gtest.h>

#include <atomic>

#include "common/net/listener.hpp"
#include "common/testing/client.hpp"
#include "common/tests/support/local_app.hpp"
#include "common/tests/support/peer.hpp"
#include "handler.hpp"
#include "server.hpp"

namespace sio::test {
namespace {

TEST(Subscriber, MessageWaitsForAHeadThatIsStillBeingWritten) {
    Peer subscriber;
    Peer publisher;
    std::atomic<bool> was_told = false;
    LocalApp local;
    const auto group = open_group({.threads = 1});
    Server server(local.app, {}, *group, listen_on("127.0.0.1", 0));

    subscriber.fill_other_end();
    subscriber.send(get("/chat/room"));
    const auto channel = group->open(subscriber.other_end());
    server.adopt(1, *channel);
    server.adopt(2, *group->open(publisher.other_end()));
    wait_until("the client had subscribed, and a message was waiting for it", [&] {
        publisher.send(post("/chat/room", "news"));
        publisher.receive_through("204");
        return !server.chat().unsent(1).bytes.empty();
    });
    channel->post([&] {  // The group would only log the exception.
        EXPECT_NO_THROW(Handler::of(*channel).on_news()) << "a second write was started";
        was_told = true;
    });
    wait_until("the subscriber was told of it", [&] { return was_told.load(); });
    subscriber.receive_through(": joined\n\ndata: news\n\n");
}

}  // namespace
}  // namespace sio::test
