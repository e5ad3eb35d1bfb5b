#include "common/service/service.hpp"

#include <fmt/format.h>

#include <thread>

#include "common/http/target.hpp"
#include "common/runtime/number.hpp"
#include "common/runtime/thread.hpp"
#include "common/service/chat.hpp"

namespace sio {
namespace {

using http::Method;
using http::Request;
using http::Response;

constexpr std::string_view page_template =
#include "page.inc"
    ;

std::optional<int> number_in(const Request& request, std::string_view name, int most) {
    return parse_number(http::query_value(request.query, name).value_or(""), 0, most);
}

std::optional<int> primes_limit(const Request& request) {
    return number_in(request, "below", 10'000'000);
}

Response text(std::string_view body) {
    return {200, Bytes(body)};
}

// Slow routes look up now and then, so that none keeps a stopping server past its grace time. The
// connection is being closed by then, so a reply could be cut off in the middle. We begin none.
Response given_up() {
    return {http::no_reply};
}

// Trial division is slow on purpose: this route stands for work that needs the CPU.
bool is_prime(unsigned number) {
    for (unsigned divisor = 2; divisor * divisor <= number; ++divisor) {
        if (number % divisor == 0) return false;
    }
    return true;
}

Response primes(const Request& request, const StopSignal& stop) {
    const auto below = primes_limit(request);
    if (!below) return http::refusal(400, "below must be a whole number from 0 to 10000000");
    int count = 0;
    for (int number = 2; number < *below; ++number) {
        if (number % 1024 == 0 && stop.overdue()) return given_up();
        count += is_prime(number);
    }
    return text(fmt::format("{}\n", count));
}

// Really blocks, as a call to a database would.
Response sleep(const Request& request, const StopSignal& stop) {
    const auto ms = number_in(request, "ms", 10'000);
    if (!ms) return http::refusal(400, "ms must be a whole number from 0 to 10000");
    const Deadline end = Clock::now() + std::chrono::milliseconds(*ms);
    for (Deadline now = Clock::now(); now < end; now = Clock::now()) {
        if (stop.overdue()) return given_up();
        std::this_thread::sleep_until(std::min(end, now + std::chrono::milliseconds(250)));
    }
    return text(fmt::format("slept {} ms\n", *ms));
}

Response unix_time() {
    const auto elapsed = std::chrono::system_clock::now().time_since_epoch();
    return text(fmt::format("{}\n", elapsed / std::chrono::milliseconds(1)));
}

Response wrong_method(std::string_view allow_line) {
    Response response = http::refusal(405, "this path does not take that method");
    response.extra_headers = allow_line;
    return response;
}

Response echo(Request& request) {
    if (request.method != Method::post) return wrong_method("Allow: POST\r\n");
    return {200, std::move(request.body), "application/octet-stream"};
}

// A chapter that has chat takes good chat requests itself, and never passes them here.
Response refuse_chat(const Request& request) {
    if (request.method == Method::other) return wrong_method("Allow: GET, HEAD, POST\r\n");
    if (chat::is_subscription(request) || chat::is_message(request)) {
        return http::refusal(501, "chat arrives in chapter 03");
    }
    return http::refusal(413, "a chat message is at most 64 KiB");
}

}  // namespace

Service::Service(const std::string& chapter, const std::string& root, const StopSignal& stop)
    : page_(page_template), files_(root), stop_(stop) {
    constexpr std::string_view blank = "{chapter}";
    for (std::size_t at = 0; (at = page_.find(blank, at)) != std::string::npos;) {
        page_.replace(at, blank.size(), chapter);
    }
}

bool Service::is_slow(const Request& request) {
    const std::string_view path = request.path;
    return path == "/sleep" || (path == "/primes" && primes_limit(request) > 10'000);
}

Response Service::process(Request& request) const {
    const std::string_view path = request.path;
    trace::Span span("process", request.connection);
    span.describe(path);

    const auto get = [&request](const auto& route) {
        const bool reads = request.method == Method::get || request.method == Method::head;
        return reads ? route() : wrong_method("Allow: GET, HEAD\r\n");
    };
    if (path == "/hello") return get([] { return Response{200, "Hello, World!"}; });
    if (path == "/time") return get(unix_time);
    if (path == "/thread") return get([] { return text(thread_name() + '\n'); });
    if (path == "/primes") return get([&] { return primes(request, stop_); });
    if (path == "/sleep") return get([&] { return sleep(request, stop_); });
    if (path == "/") return get([&] { return Response{200, page_, "text/html; charset=utf-8"}; });
    if (path.starts_with("/files/")) {
        return get([&] { return files_.open(request.path.substr(7), request.preconditions); });
    }
    if (path == "/echo") return echo(request);
    if (!chat::room_of(request).empty()) return refuse_chat(request);
    return http::refusal(404, "there is no such path");
}

}  // namespace sio
