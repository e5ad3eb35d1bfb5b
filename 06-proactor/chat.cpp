#include "chat.hpp"

#include "handler.hpp"

namespace sio {

void Chat::join(std::string_view room, ConnectionId id, std::shared_ptr<Channel> channel) {
    const std::scoped_lock lock(mutex_);
    rooms_.join(room, id, channel->fd());
    channels_.emplace(id, std::move(channel));
}

void Chat::leave(ConnectionId id) {
    const std::scoped_lock lock(mutex_);
    rooms_.leave(id);
    channels_.erase(id);
}

// Once the event is in the room, every subscriber who keeps up will get it. Only those who had
// caught up need a task, so a burst of messages costs each subscriber one.
http::Response Chat::publish(const http::Request& request) {
    const chat::Event event = chat::to_event(request.body);
    if (!event) return chat::no_memory();
    const std::scoped_lock lock(mutex_);
    rooms_.add(chat::room_of(request), event);
    for (const ConnectionId id : rooms_.take_woken(channels_.size())) {
        Channel& channel = *channels_.at(id);
        channel.post([&channel] { Handler::of(channel).on_news(); });
    }
    return chat::delivered();
}

chat::Rooms::Unsent Chat::unsent(ConnectionId id) {
    const std::scoped_lock lock(mutex_);
    return rooms_.unsent(id);
}

void Chat::sent(ConnectionId id, std::size_t count) {
    const std::scoped_lock lock(mutex_);
    rooms_.sent(id, count);
}

// A subscriber's deadline moves as others publish, so its write cannot carry one.
void Chat::drop_overdue(Deadline cutoff) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, channel] : channels_) {
        if (rooms_.deadline(id) > cutoff) continue;
        channel->post([&late = *channel] { Handler::of(late).close(); });
    }
}

}  // namespace sio
