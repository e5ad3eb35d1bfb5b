// The chat rooms, and the events that each subscriber has still to be sent. It moves no bytes and
// has no lock: its owner decides which thread may use it.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "common/net/stop_signal.hpp"
#include "common/service/chat.hpp"

namespace sio::chat {

class Rooms {
public:
    explicit Rooms(const StopSignal& stop) : stop_(stop) {}

    void join(std::string_view room, ConnectionId id, int socket);
    void leave(ConnectionId id);  // Harmless for one who never joined.
    void add(std::string_view room, const Event& event);

    // Subscribers who had been sent everything, and now have news. The default is a turn's worth.
    bool has_woken() const { return !woken_.empty(); }
    std::vector<ConnectionId> take_woken(std::size_t most = 512);

    // The next bytes for a subscriber, if it has any. They last for as long as this is kept.
    struct Unsent {
        std::string_view bytes;
        std::shared_ptr<const Bytes> owner;
    };
    Unsent unsent(ConnectionId id) const;
    void sent(ConnectionId id, std::size_t count);

    // When its stream should end: it has stalled, or the server is stopping and owes it nothing.
    Deadline deadline(ConnectionId id) const;

private:
    // A room's events form a chain, and each subscriber points to its own place in it. So there is
    // one copy however many they are, and a block is freed when the slowest has passed it.
    struct Block {
        std::shared_ptr<Bytes> text;
        bool can_grow = false;
        std::shared_ptr<Block> next;
    };
    struct Subscriber;
    struct Room {
        std::unordered_set<Subscriber*> members;
        std::size_t caught_up = 0;  // How many of them have been sent everything.
        std::uint64_t length = 0;   // Of all its events so far.
        std::weak_ptr<Block> last;
    };
    using RoomsByName = std::map<Bytes, Room, std::less<>>;
    struct Subscriber {
        ~Subscriber() { let_go(); }
        void let_go();
        std::uint64_t lag() const { return room->second.length - position; }

        ConnectionId id;
        int socket;
        RoomsByName::iterator room;
        std::uint64_t position;
        std::shared_ptr<Block> block;  // Null once it has caught up, or was dropped.
        std::size_t offset = 0;
        bool dropped = false;
    };

    static std::shared_ptr<Block> append(Room& room, const Event& event);

    const StopSignal& stop_;
    RoomsByName rooms_;
    std::unordered_map<ConnectionId, Subscriber> subscribers_;  // Never moves an element.
    std::deque<ConnectionId> woken_;
};

}  // namespace sio::chat
