// A request and a response as plain values, which may be moved to another thread.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "common/net/descriptor.hpp"
#include "common/runtime/budget.hpp"
#include "common/runtime/trace.hpp"

namespace sio::http {

inline constexpr std::size_t max_head = 16 * 1024;
inline constexpr std::size_t max_body = 8 * 1024 * 1024;

enum class Method { get, head, post, other };

// What a request says about the form of its reply.
struct Framing {
    bool head_only = false;
    bool keep_alive = false;
    bool http_1_0 = false;
};

// A request may ask to be served only in some state of its target.
struct Preconditions {
    bool needs_a_tag = false;    // If-Match, with anything but "*".
    bool needs_absence = false;  // If-None-Match: *
};

struct Request {
    ConnectionId connection = 0;
    Method method = Method::other;
    std::string path;   // Percent-escapes are decoded.
    std::string query;  // What followed the '?', as it came.
    Bytes body;
    bool slow = false;  // Processing it would hold a thread for long.
    Preconditions preconditions;
};

struct File {
    Descriptor descriptor;
    std::size_t size = 0;
};

struct Response {
    int status = 200;
    Bytes body;
    std::string_view content_type = "text/plain; charset=utf-8";  // Always a literal.
    std::string_view extra_headers;  // A literal too: whole lines, each with its CRLF.
    File file;                       // When open, it is the body.
    bool stream = false;  // It has no length: more may follow until the connection closes.
};

// In place of a status: nothing is sent, and the connection ends.
inline constexpr int no_reply = 0;

// An error reply: one line of plain text that names the cause.
inline Response refusal(int status, std::string_view cause) {
    return {status, Bytes(cause) + '\n'};
}

}  // namespace sio::http
