// Connections that wait to write have a selector of their own, and few turns in each round.
#include "common/testing/server_test.hpp"

#include <algorithm>
#include <sstream>

namespace sio::test {
namespace {

using TwoSelectors = ServerTest;

TEST_F(TwoSelectors, EachReactorHasBothAndStillOneThread) {
    start({"--reactors", "3"});
    EXPECT_GE(std::ranges::count(descriptors(server().pid()), "anon_inode:[eventpoll]"), 7)
        << "the server has too few epoll descriptors: expected two for each of three reactors, and "
           "one for the acceptor";
    wait_until("there were four threads", [&] { return count_threads() == 4; });
}

TEST_F(TwoSelectors, RequestWaitsForFourDownloadsAtMostAndAllOfThemFinish) {
    const std::string file = write_file("root/big", noise(2 * mib));
    start(Words{"--reactors", "1", "--verbose"} + with_files());
    Client quick = connect();
    quick.expect_hello_works();
    std::vector<Client> downloads;
    downloads.reserve(24);
    for (int i = 0; i < 24; ++i) downloads.push_back(submit(get("/files/big")));

    // Every download gets room to go on, and only then does the request arrive.
    freeze();
    const std::size_t old_log = server().errors().size();
    for (Client& download : downloads) download.sip(mib);
    quick.send(get("/hello"));
    thaw();
    quick.expect(hello);

    int turns = 0;
    std::istringstream log(server().errors().substr(old_log));
    for (std::string line; std::getline(log, line) && !contains(line, " #1 ");) {
        turns += contains(line, " send ") ? 1 : 0;
    }
    EXPECT_LE(turns, 4) << "so many downloads were served before the request was read";
    for (Client& download : downloads) {
        download.expect(file);
        download.expect_hello_works();
    }
}

}  // namespace
}  // namespace sio::test
