// The time server runs out of descriptors, and then has them again.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include "common/tests/support/example.hpp"

namespace sio::test {
namespace {

TEST(Shortage, ServerRestsWhileItLastsAndServesOnceItIsOver) {
    Example server({program("sio-time-handlers"), "--port", "0", "--provider", "epoll"});
    const pid_t pid = server.process().pid();
    rlimit limit{};
    ASSERT_EQ(::prlimit(pid, RLIMIT_NOFILE, nullptr, &limit), 0);
    const rlimit none{0, limit.rlim_max};
    ASSERT_EQ(::prlimit(pid, RLIMIT_NOFILE, &none, nullptr), 0);

    Client client(server.address());
    client.send("time");
    client.half_close();
    wait_until("the server says that it cannot accept",
               [&] { return contains(server.process().errors(), "cannot accept"); });
    wait_until("the server was idle: it seems to spin", [&] {
        const Seconds before = cpu_time(pid);
        return !client.has_input(25ms) && is_asleep(pid) && cpu_time(pid) - before < 1ms;
    });

    ASSERT_EQ(::prlimit(pid, RLIMIT_NOFILE, &limit, nullptr), 0);
    const std::string reply = client.rest();
    EXPECT_EQ(reply.size(), 13U)
        << "expected the time in 13 digits once the shortage was over, got " << shown(reply);
}

}  // namespace
}  // namespace sio::test
