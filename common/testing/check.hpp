// How a test waits, and how it stops with a message that explains itself. Any thread may call.
#pragma once

#include <chrono>
#include <functional>
#include <source_location>
#include <string>
#include <string_view>

namespace sio::test {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
// As a default argument, it makes a failure point at the line of the test.
using Where = std::source_location;

// How long we wait for something that should happen at once. Only a failing test waits this long.
// It is 15 s, unless SIO_PATIENCE in the environment gives another number.
extern const std::chrono::seconds patience;

// Both end the running test, by an exception that GoogleTest knows.
[[noreturn]] void fail(const std::string& message, Where where = Where::current());
[[noreturn]] void skip(const std::string& reason);

// Returns whether the condition came true before our patience ran out.
bool eventually(const std::function<bool()>& condition);
// Fails unless it does. `what` completes the sentence "waited in vain until ...".
void wait_until(const std::string& what, const std::function<bool()>& condition,
                Where where = Where::current());

// For a time that the contract states. It allows a second more, and two are for a busy machine.
void expect_within(Clock::time_point began, Seconds asked, Where where = Where::current());
// Likewise, and no earlier than asked.
void expect_on_time(Clock::time_point began, Seconds asked, Where where = Where::current());

bool contains(std::string_view text, std::string_view part);
std::size_t occurrences(std::string_view text, std::string_view part);
void expect_contains(std::string_view text, std::string_view part, Where where = Where::current());
void expect_one_line(std::string_view text, Where where = Where::current());

// Bytes as a C++ string literal, cut short if they are many or are not text.
std::string shown(std::string_view bytes);
std::string last_error();

// ", which differs from byte N", to follow what was got.
std::string difference(std::string_view got, std::string_view expected);
// For bytes that may be too many to print. `what` names them, such as "the event".
void expect_bytes(const std::string& what, std::string_view got, std::string_view expected,
                  Where where = Where::current());

// The transcript keeps the latest things that clients did, to print after a failure.
void note(std::string line);
std::string take_transcript();

}  // namespace sio::test
