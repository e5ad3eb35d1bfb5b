// Every reactor has a listener of its own, and the kernel deals the connections.
#include "common/testing/server_test.hpp"

#include <set>
#include <sstream>

namespace sio::test {
namespace {

using ReusePort = ServerTest;

// A line of /proc/net/tcp has a number, the two addresses in hex, and a state: 0A is listening.
std::size_t count_listeners(int port) {
    std::size_t count = 0;
    std::istringstream table(read_file("/proc/net/tcp"));
    for (std::string number, local, remote, state, rest;
         table >> number >> local >> remote >> state;) {
        if (state == "0A" && local.starts_with("0100007F:") &&
            std::stoi(local.substr(9), nullptr, 16) == port)
            ++count;
        std::getline(table, rest);
    }
    return count;
}

TEST_F(ReusePort, ThereIsAListenerForEachReactorAndNoAcceptorThread) {
    start({"--reactors", "3"});
    ASSERT_EQ(count_threads("acceptor"), 0U);
    // The table is not read at one moment, so other programs' sockets can disturb a single look.
    wait_until("three sockets listened", [&] { return count_listeners(address().port) == 3; });
}

// The odds that the kernel's hash passes over a reactor 90 times are below one in 10^15.
TEST_F(ReusePort, EveryReactorGetsConnectionsAndTheirIdsAreUnique) {
    start({"--reactors", "3", "--verbose"});
    std::set<std::string> reactors;
    for (Client& client : idle_clients(90)) reactors.insert(thread_of(client));
    EXPECT_EQ(reactors, (std::set<std::string>{"reactor-1", "reactor-2", "reactor-3"}));

    std::set<std::string> ids;
    std::istringstream log(server().errors());
    for (std::string word; log >> word;) {
        if (word.starts_with('#')) ids.insert(word);
    }
    EXPECT_EQ(ids.size(), 90U) << "expected an id for each of 90 connections, but the log has "
                               << ids.size() << " different ones";
}

}  // namespace
}  // namespace sio::test
