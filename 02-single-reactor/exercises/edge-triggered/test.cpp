// Edge-triggered epoll reports a change once. Whatever a turn leaves undone, the server must
// remember.
#include <sys/epoll.h>

#include <filesystem>
#include <sstream>

#include "common/testing/server_test.hpp"

namespace sio::test {
namespace {

class EdgeTriggered : public ServerTest {
protected:
    // The kernel lists an epoll's entries under fdinfo, each with "events:" and a hexadecimal mask.
    int count_entries_with(unsigned bits) {
        int count = 0;
        const std::string folder = "/proc/" + std::to_string(server().pid()) + "/fdinfo";
        for (const auto& file : std::filesystem::directory_iterator(folder)) {
            std::istringstream words(read_file(file.path()));
            unsigned mask = 0;
            for (std::string word; words >> word;) {
                if (word == "events:" && words >> std::hex >> mask && (mask & bits) == bits)
                    ++count;
            }
        }
        return count;
    }
};

TEST_F(EdgeTriggered, EveryConnectionIsWatchedInBothDirectionsWhateverItsState) {
    start();
    constexpr unsigned wanted = EPOLLIN | EPOLLOUT | EPOLLET;
    const int before = count_entries_with(wanted);
    const Client reading = submit("GET /hello HT");
    const Client sending = submit(post("/echo", noise(8 * mib)));
    EXPECT_EQ(count_entries_with(wanted) - before, 2)
        << "expected both connections, one reading and one sending, to be in epoll with "
           "EPOLLIN | EPOLLOUT | EPOLLET";
    expect_idle();
}

TEST_F(EdgeTriggered, RequestAndEndOfInputMayShareOneEvent) {
    start();
    Client client = connect();
    client.expect_hello_works();
    freeze();
    client.send(get("/hello"));
    client.half_close();
    thaw();
    client.expect(hello);
    client.expect_end();
}

TEST_F(EdgeTriggered, OneEventMayBringMoreRequestsThanATurnServes) {
    start();
    Client client = send(repeated(get("/hello"), 500));
    for (int i = 0; i < 500; ++i) client.expect(hello);
}

TEST_F(EdgeTriggered, RequestThatCameDuringALongReplyIsNotForgotten) {
    const std::string content = write_file("root/big", noise(big));
    start(with_files());
    Client client = submit(get("/files/big"));
    client.send(get("/hello"));
    expect_idle();
    client.expect(content);
    client.expect(hello);
}

}  // namespace
}  // namespace sio::test
