#include "server.hpp"

#include "handler.hpp"

namespace sio {

Server::Server(const App& app, const PoolOptions& options, ChannelGroup& group, Descriptor listener)
    : app_(app), group_(group), workers_(options), acceptor_(*this, std::move(listener)) {}

// The handlers use this object, so none may run after it.
Server::~Server() {
    group_.shutdown_now();
    group_.await_termination(never);
}

// The group's threads do all the serving. This one only sweeps, and passes the stop signal on.
void Server::run() {
    while (!app_.stop.raised()) {
        sweep();
        app_.stop.sleep(app_.sweep_interval());
    }
    for (const auto& channel : group_.channels()) {
        channel->post([channel] {
            if (channel->attachment) Handler::of(*channel).on_stop();
        });
    }
    do {
        sweep();
    } while (!group_.await_termination(last_sweep_ + app_.sweep_interval()) &&
             !app_.stop.overdue());
}

// We are in the listener's turn, so the new channel is reached by posting. It owns its handler,
// which is why `this` is good in whatever it runs. The RequestSource is as in chapter 05's deal().
void Server::adopt(ConnectionId id, Channel& channel) {
    channel.post([this, id, &channel, source = RequestSource()] {
        channel.attachment = std::make_unique<Handler>(*this, id, channel);
        Handler::of(channel).start();
    });
}

void Server::sweep() {
    chat_.drop_overdue(std::exchange(last_sweep_, Clock::now()));
    acceptor_.resume();
    app_.tidy_up();
}

}  // namespace sio
