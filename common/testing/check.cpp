#include "common/testing/check.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace sio::test {
namespace {

std::mutex transcript_mutex;
std::deque<std::string> transcript;

[[noreturn]] void leave_test() {
    // GoogleTest takes this exception to mean that the outcome has been reported already.
    throw testing::AssertionException({testing::TestPartResult::kFatalFailure, "", 0, ""});
}

std::string in_words(Seconds time) {
    return std::to_string(time.count()) + " s";
}

long seconds_of_patience() {
    const char* text = std::getenv("SIO_PATIENCE");  // NOLINT(concurrency-mt-unsafe)
    return text != nullptr ? std::strtol(text, nullptr, 10) : 15;
}

}  // namespace

const std::chrono::seconds patience{seconds_of_patience()};

void fail(const std::string& message, Where where) {
    ADD_FAILURE_AT(where.file_name(), static_cast<int>(where.line())) << message;
    leave_test();
}

void skip(const std::string& reason) {
    [&] { GTEST_SKIP() << reason; }();
    leave_test();
}

bool eventually(const std::function<bool()>& condition) {
    const auto deadline = Clock::now() + patience;
    while (!condition()) {
        if (Clock::now() > deadline) return false;
        std::this_thread::sleep_for(2ms);
    }
    return true;
}

void wait_until(const std::string& what, const std::function<bool()>& condition, Where where) {
    if (!eventually(condition)) fail("waited in vain until " + what, where);
}

void expect_within(Clock::time_point began, Seconds asked, Where where) {
    const Seconds took = Clock::now() - began;
    if (took > asked + 3s) fail("expected " + in_words(asked) + ", took " + in_words(took), where);
}

void expect_on_time(Clock::time_point began, Seconds asked, Where where) {
    const Seconds took = Clock::now() - began;
    if (took < asked) fail("expected " + in_words(asked) + ", took only " + in_words(took), where);
    expect_within(began, asked, where);
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::size_t occurrences(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (auto at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
    return count;
}

void expect_contains(std::string_view text, std::string_view part, Where where) {
    if (!contains(text, part)) fail("expected " + shown(part) + " in " + shown(text), where);
}

void expect_one_line(std::string_view text, Where where) {
    if (text.size() < 2 || text.find('\n') != text.size() - 1) {
        fail("expected exactly one line, got " + shown(text), where);
    }
}

std::string difference(std::string_view got, std::string_view expected) {
    const auto same = std::ranges::mismatch(got, expected).in1 - got.begin();
    return ", which differs from byte " + std::to_string(same);
}

void expect_bytes(const std::string& what, std::string_view got, std::string_view expected,
                  Where where) {
    if (got == expected) return;
    fail("expected " + what + " to be " + shown(expected) + ", got " + shown(got) +
             difference(got, expected),
         where);
}

std::string shown(std::string_view bytes) {
    const auto literal = [](std::string_view part) {
        return testing::PrintToString(std::string(part));
    };
    if (bytes.size() <= 240 && literal(bytes).size() <= 300) return literal(bytes);
    const auto is_text = [](char c) { return (c >= ' ' && c <= '~') || c == '\r' || c == '\n'; };
    const std::string_view start = bytes.substr(0, 100);
    const std::string_view text(start.begin(), std::ranges::find_if_not(start, is_text));
    const std::string size = std::to_string(bytes.size()) + " bytes";
    return text.size() < 16 ? size : literal(text) + " ... (" + size + " in all)";
}

std::string last_error() {
    return std::system_category().message(errno);
}

void note(std::string line) {
    const std::scoped_lock lock(transcript_mutex);
    transcript.push_back(std::move(line));
    if (transcript.size() > 16) transcript.pop_front();
}

std::string take_transcript() {
    const std::scoped_lock lock(transcript_mutex);
    std::string text;
    for (const std::string& line : std::exchange(transcript, {})) text.append(line).append("\n");
    return text;
}

}  // namespace sio::test
