// A cached group: the poller does the I/O, and the threads for handlers follow the work.
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/testing/probes.hpp"
// NOLINTNEXTLINE(bugprone-suspicious-include): the chapter's fixture is in no library.
#include "tests/group_test.cpp"

namespace sio::test {
namespace {

class Cached : public GroupTest {
protected:
    void start(int threads) { GroupTest::start({.provider = "epoll", .threads = threads}); }

    static long count_threads(std::string_view prefix) {
        return std::ranges::count_if(thread_names(::getpid()), [&](const std::string& name) {
            return name.starts_with(prefix);
        });
    }

    // Each gate keeps one thread busy.
    std::list<Gate> occupy(int threads) {
        std::list<Gate> gates;
        for (int i = 0; i < threads; ++i) gates.emplace_back(*link().channel);
        return gates;
    }
};

TEST_F(Cached, PollerDoesTheIoOfBusyThreadsButRunsNoHandler) {
    start(1);
    Peer sender;
    Descriptor socket = sender.other_end();
    const int fd = socket.fd();
    const Link reader{{}, group->open(std::move(socket))};
    const Outcome& first = read(reader);
    Link& writer = clogged_link();
    const Outcome& writing = write(writer, "the end");
    Link& other = link();
    const Outcome& second = read(other);

    std::list<Gate> gates = occupy(1);
    sender.send("first");
    wait_until("the bytes are read while no thread is free", [&] {
        int unread = -1;
        return ::ioctl(fd, FIONREAD, &unread) == 0 && unread == 0;
    });
    other.peer.send("other");
    writer.peer.receive_through("the end");
    EXPECT_EQ(first.calls() + second.calls() + writing.calls(), 0)
        << "a handler ran while the only thread for handlers was busy";
    EXPECT_EQ(count_threads("poller"), 1);

    gates.clear();
    EXPECT_EQ(first.get().bytes, "first");
    EXPECT_EQ(second.get().bytes, "other");
    for (const Outcome* one : {&first, &second, &writing}) {
        expect_contains(one->get().thread, "proactor-");
    }
}

TEST_F(Cached, ThreadsComeWithTheWorkAndGoWithIt) {
    start(12);
    wait_until("there is one thread for handlers", [] { return count_threads("proactor-") == 1; });
    for (int round = 0; round < 2; ++round) {
        std::list<Gate> gates = occupy(8);
        EXPECT_GE(count_threads("proactor-"), 8);
        gates.clear();
        wait_until("one is left", [] { return count_threads("proactor-") == 1; });
    }
}

TEST_F(Cached, TasksBeyondTheLimitWaitForAThread) {
    start(3);
    std::list<Gate> gates = occupy(3);
    Outcome& extra = outcome();
    link().channel->post([run = extra.handler()] { run({}); });
    std::this_thread::sleep_for(50ms);  // Time for a fourth thread to start, which it must not.
    EXPECT_EQ(count_threads("proactor-"), 3);
    EXPECT_EQ(extra.calls(), 0);
    gates.pop_front();
    expect_contains(extra.get().thread, "proactor-");
}

TEST_F(Cached, TimeOutIsDeliveredWhileAnotherHandlerBlocks) {
    start(4);
    const Outcome& reading = read(link(), Clock::now() + 100ms);
    const std::list<Gate> gates = occupy(2);
    EXPECT_EQ(reading.get().error, std::errc::timed_out);
}

}  // namespace
}  // namespace sio::test
