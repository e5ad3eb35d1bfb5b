#include "common/service/rooms.hpp"

#include "common/net/arrivals.hpp"

namespace sio::chat {
namespace {

constexpr std::size_t block_size = 64 * 1024;
constexpr std::size_t largest_to_copy = 16 * 1024;

// A subscriber may lag by the first for ever, and by the second for as long as it keeps reading.
constexpr std::size_t harmless_lag = 1024 * 1024;
constexpr std::size_t hopeless_lag = 32 * 1024 * 1024;
constexpr auto stall_time = std::chrono::seconds(1);

}  // namespace

void Rooms::join(std::string_view name, ConnectionId id, int socket) {
    const auto room = rooms_.try_emplace(Bytes(name)).first;
    Subscriber& subscriber = subscribers_[id];
    subscriber.id = id;
    subscriber.socket = socket;
    subscriber.room = room;
    subscriber.position = room->second.length;
    room->second.members.insert(&subscriber);
    ++room->second.caught_up;
}

void Rooms::leave(ConnectionId id) {
    const auto entry = subscribers_.extract(id);
    if (!entry) return;
    Room& room = entry.mapped().room->second;
    if (entry.mapped().lag() == 0) --room.caught_up;
    room.members.erase(&entry.mapped());
    if (room.members.empty()) rooms_.erase(entry.mapped().room);
}

void Rooms::add(std::string_view name, const Event& event) {
    const auto found = rooms_.find(name);
    if (found == rooms_.end()) return;
    Room& room = found->second;
    const std::shared_ptr<Block> block = append(room, event);
    const std::size_t offset = block->text->size() - event->size();
    room.length += event->size();

    // Those who are behind will come to the event by themselves. Once a block is often enough to
    // see whether they are too far behind.
    if (room.caught_up == 0 && offset > 0) return;
    room.caught_up = 0;
    for (Subscriber* member : room.members) {
        if (member->lag() == event->size()) {
            member->block = block;
            member->offset = offset;
            woken_.push_back(member->id);
        } else if (member->lag() >= hopeless_lag) {
            member->dropped = true;
            member->let_go();
        }
    }
}

// Small events are copied together, so that many leave in one write. Returns the event's block.
std::shared_ptr<Rooms::Block> Rooms::append(Room& room, const Event& event) {
    const bool is_small = event->size() <= largest_to_copy;
    std::shared_ptr<Block> last = room.last.lock();
    if (is_small && last && last->can_grow && last->text->size() + event->size() <= block_size) {
        // The kernel may be reading the text for a write, so it is replaced rather than moved.
        if (last->text->size() + event->size() > last->text->capacity()) {
            last->text = std::make_shared<Bytes>(*last->text);
        }
        *last->text += *event;
        return last;
    }
    auto block = std::make_shared<Block>();
    block->text = is_small ? std::make_shared<Bytes>(*event) : event;
    block->can_grow = is_small;
    if (last) last->next = block;
    room.last = block;
    return block;
}

std::vector<ConnectionId> Rooms::take_woken(std::size_t most) {
    std::vector<ConnectionId> taken;
    for (; has_woken() && taken.size() < most; woken_.pop_front()) {
        if (subscribers_.contains(woken_.front())) taken.push_back(woken_.front());
    }
    return taken;
}

Rooms::Unsent Rooms::unsent(ConnectionId id) const {
    const auto found = subscribers_.find(id);
    if (found == subscribers_.end() || !found->second.block) return {};
    const std::shared_ptr<Bytes>& text = found->second.block->text;
    return {std::string_view(*text).substr(found->second.offset), text};
}

void Rooms::sent(ConnectionId id, std::size_t count) {
    const auto found = subscribers_.find(id);
    if (found == subscribers_.end() || found->second.dropped) return;
    Subscriber& subscriber = found->second;
    subscriber.position += count;
    subscriber.offset += count;
    if (subscriber.offset == subscriber.block->text->size()) {
        subscriber.block = subscriber.block->next;
        subscriber.offset = 0;
    }
    if (!subscriber.block) ++subscriber.room->second.caught_up;
}

Deadline Rooms::deadline(ConnectionId id) const {
    const Subscriber& subscriber = subscribers_.at(id);
    if (subscriber.dropped) return long_ago;
    if (subscriber.lag() == 0) return stop_.all_answered() ? long_ago : never;
    if (subscriber.lag() <= harmless_lag && !budget::is_tight()) return never;
    return Clock::now() - time_stalled(subscriber.socket) + stall_time;
}

// One block at a time: freeing a long chain from its head would nest a destructor for each.
void Rooms::Subscriber::let_go() {
    while (block && block.use_count() == 1) block = block->next;
    block = nullptr;
}

}  // namespace sio::chat
