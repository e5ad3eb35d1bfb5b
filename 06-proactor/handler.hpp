// Serves one connection by starting operations on its channel. Its state is the operation that is
// pending. It runs on any thread of the group, but only in its channel's turn, so it needs no lock.
#pragma once

#include "aio/channel.hpp"
#include "common/http/session.hpp"

namespace sio {

class Server;

class Handler final : public Attachment {
public:
    Handler(Server& server, ConnectionId id, Channel& channel);
    static Handler& of(Channel& channel) { return static_cast<Handler&>(*channel.attachment); }

    void start();
    void on_response(http::Response response);
    void on_news();
    void on_stop();
    void close();

private:
    void read();
    void on_read(const Completion& done);
    void serve();
    bool encode_batch();
    void hand_off(http::Request& request);
    void send();
    void on_sent(const Completion& done);
    void drain();

    void subscribe(const http::Request& request);
    void await_goodbye();
    void send_events();

    Server& server_;
    Channel& channel_;
    http::Session session_;        // Our input and output buffers, and the HTTP between them.
    bool awaits_request_ = false;  // A read() is pending.
    bool serving_ = false;         // serve() is on the stack.
    bool subscribed_ = false;
    bool writing_ = false;
};

}  // namespace sio
