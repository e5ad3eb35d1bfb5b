// What each route answers. Files and chat have their own topics.
#include "common/testing/server_test.hpp"

#include <algorithm>
#include <set>

namespace sio::test {
namespace {

using Routes = ServerTest;
using RoutesLong = ServerTest;

TEST_F(Routes, HelloGreets) {
    start();
    expect_contains(send(get("/hello")).expect(hello).header("content-type"), "text/plain");
}

TEST_F(Routes, PageNamesTheChapterAndLinksTheRoutes) {
    start();
    const Reply page = send(get("/")).expect(200);
    expect_contains(page.header("content-type"), "text/html");
    expect_contains(page.body, "0" + std::to_string(chapter()));
    for (const char* route : {"/hello", "/time", "/thread", "/primes", "/sleep", "/chat/"}) {
        expect_contains(page.body, route);
    }
}

TEST_F(Routes, TimeIsUnixTimeInMilliseconds) {
    start();
    const auto now = [] { return std::chrono::system_clock::now().time_since_epoch() / 1ms; };
    const auto before = now();
    const std::string body = send(get("/time")).expect(200).body;
    const auto time = time_in(body);
    EXPECT_EQ(body, std::to_string(time) + "\n");
    EXPECT_GE(time, before - 20);  // a coarse clock lags by a tick
    EXPECT_LE(time, now());
}

TEST_F(Routes, ThreadIsNamedAsTopShowsIt) {
    start();
    Client client = connect();
    const std::string name = thread_of(client);
    EXPECT_EQ(std::ranges::count(thread_names(server().pid()), name), 1) << name;
}

TEST_F(Routes, EveryThreadHasItsOwnName) {
    start();
    const auto clients = idle_clients(3);
    for (int i = 0; i < 3; ++i) send(sleep_for(0)).expect(slept(0));
    // ThreadSanitizer's own thread takes the name of the one that was first to start another.
    const std::size_t twins = is_sanitized() ? 1 : 0;
    Words names;
    const auto distinct = [&] {
        names = thread_names(server().pid());
        return std::set(names.begin(), names.end()).size() + twins >= names.size();
    };
    EXPECT_TRUE(eventually(distinct)) << testing::PrintToString(names);
}

TEST_F(Routes, EchoReturnsAnyBytes) {
    start();
    Client client = connect();
    for (const std::size_t size : {0UL, 1UL, 4 * kib, 64 * kib + 1, mib}) {
        client.send(post("/echo", noise(size)));
        client.expect(noise(size));
    }
}

TEST_F(Routes, PrimesAreCounted) {
    start();
    for (const auto& [below, count] : {std::pair{0, 0},
                                       {2, 0},
                                       {3, 1},
                                       {11, 4},
                                       {12, 5},
                                       {26, 9},
                                       {10'000, 1229},
                                       {10'008, 1230},
                                       {100'000, 9592}}) {
        send(get("/primes?below=" + std::to_string(below))).expect(std::to_string(count) + "\n");
    }
}

TEST_F(Routes, SleepReallyWaits) {
    start();
    const auto began = Clock::now();
    send(sleep_for(120)).expect("slept 120 ms\n");
    EXPECT_GE(Clock::now() - began, 120ms);
}

TEST_F(RoutesLong, LargestNumbersAreAccepted) {
    start();
    Client sleeper = send(sleep_for(10'000));
    if (!is_sanitized()) {  // where it would take long, and show nothing new
        Client counter = send(get("/primes?below=10000000"));
        ASSERT_TRUE(counter.has_input(2min))
            << "expected the count of primes below 10,000,000, got nothing for two minutes";
        counter.expect("664579\n");
    }
    sleeper.expect(slept(10'000));
}

TEST_F(Routes, MissingOrOutOfRangeNumberGets400) {
    start();
    Client client = connect();
    for (const char* target :
         {"/primes", "/primes?below=", "/primes?below=-1", "/primes?below=10000001",
          "/primes?below=12abc", "/primes?below=1e3", "/primes?notbelow=5",
          "/primes?below=18446744073709551621", "/sleep", "/sleep?ms", "/sleep?ms=-1",
          "/sleep?ms=10001", "/sleep?ms=0.5", "/sleep?ms=4294967297"}) {
        client.send(get(target));
        client.expect(400);
    }
}

TEST_F(Routes, OtherQueryParametersAreIgnored) {
    start();
    send(get("/hello?a=1&b")).expect(hello);
    send(get("/primes?notbelow=100&below=10&z=")).expect("4\n");
    send(get("/sleep?items=9&ms=1")).expect(slept(1));
}

TEST_F(Routes, UnknownPathGets404) {
    start();
    Client client = connect();
    for (const char* target : {"/absent", "/hello/more", "/hellos", "/HELLO", "/a%0Ab"}) {
        client.send(get(target));
        client.expect(404);
    }
}

TEST_F(Routes, WrongMethodGets405AndTheRightOne) {
    start();
    Client client = send(get("/echo"));
    expect_contains(client.expect(405).header("allow"), "POST");
    for (const char* method : {"POST", "PUT", "DELETE"}) {
        client.send(request(method, "/hello", "Content-Length: 0\r\n"));
        expect_contains(client.expect(405).header("allow"), "GET");
    }
}

}  // namespace
}  // namespace sio::test
