// Reads, writes, accepts and their time-outs, which are the same on both providers.
#include <fcntl.h>

#include <csignal>

#include "common/tests/support/captured_log.hpp"
#include "common/tests/support/folder.hpp"
#include "group_test.hpp"

namespace sio::test {
namespace {

std::string refusal_of(const std::function<void()>& misuse) try {
    misuse();
    return "nothing was refused";
} catch (const std::logic_error& error) {
    return error.what();
}

struct Operations : OnEachProvider {
    static std::string refusal_in_turn(Channel& channel, const std::function<void()>& misuse) {
        std::string refusal;
        in_turn(channel, [&] { refusal = refusal_of(misuse); });
        return refusal;
    }
};

void must_not_run(const Completion& /*done*/) {
    ADD_FAILURE() << "the handler of a refused operation was called";
}

// Writes back all that it reads, and closes at the end.
void echo(Channel& channel, const std::string& bytes = "") {
    if (bytes.empty()) {
        return channel.read(never, [&channel](const Completion& done) {
            done.count == 0 ? channel.close() : echo(channel, std::string(done.bytes));
        });
    }
    const auto kept = std::make_shared<std::string>(bytes);
    channel.write({kept->data(), kept->size()}, never, [&channel, kept](const Completion& done) {
        done.error ? channel.close() : echo(channel, kept->substr(done.count));
    });
}

TEST_P(Operations, ReadCompletesOnAThreadOfTheGroupWhenBytesCome) {
    start();
    Link& one = link();
    const Outcome& first = read(one);
    EXPECT_EQ(first.calls(), 0);
    one.peer.send("bytes");
    EXPECT_EQ(first.get().bytes, "bytes");
    EXPECT_EQ(first.get().count, 5U);
    expect_contains(first.get().thread, "proactor-");
}

TEST_P(Operations, BytesThatComeBetweenReadsKeepTheirOrder) {
    start();
    Link& one = link();
    const std::string sent = noise(2 * mib);
    const std::jthread sender([&] { one.peer.send(sent); });
    std::string received;
    while (received.size() < sent.size() && !HasFailure()) {
        const Outcome::Result& result = read(one).get();
        EXPECT_GT(result.count, 0U);
        received += result.bytes;
    }
    expect_bytes("all that was read", received, sent);
}

// The peer lets the group keep up. Sending flat out would use up a ring's buffers, and that ends a
// multishot receive even if the channel never cancels it.
TEST_P(Operations, ChannelThatIsNotReadHoldsItsPeerBack) {
    start();
    const Outcome& accepting = accept(listen());
    Client ignored(address());
    Channel& channel = *accepting.get().accepted;
    in_turn(channel, [&] { channel.read(never, outcome().handler()); });
    const std::string piece(64 * kib, 'x');
    for (std::size_t sent = 0; ignored.offer(piece, 100ms) == piece.size(); sent += piece.size()) {
        ASSERT_LT(sent, 64 * mib) << "the channel takes in bytes that nobody reads";
        in_turn(channel);
    }
}

TEST_P(Operations, EndOfInputIsAReadOfNothingAndWritesGoOn) {
    start();
    Link& one = link();
    one.peer.half_close();
    for (int again = 0; again < 2; ++again) {
        const Outcome::Result& end = read(one).get();
        EXPECT_FALSE(end.error);
        EXPECT_EQ(end.count, 0U);
    }
    EXPECT_EQ(write(one, "reply").get().count, 5U);
    EXPECT_EQ(one.peer.receive(5), "reply");
}

TEST_P(Operations, ShutdownOutputEndsThePeersInputAndReadsGoOn) {
    start();
    Link& one = link();
    write(one, "last").get();
    in_turn(*one.channel, [&] { one.channel->shutdown_output(); });
    EXPECT_EQ(one.peer.rest(), "last");
    one.peer.send("more");
    EXPECT_EQ(read(one).get().bytes, "more");
}

TEST_P(Operations, WriteTakesWhatFitsAndSaysHowMuch) {
    start();
    Link& one = link();
    static const std::string bytes = noise(8 * mib);
    const std::size_t count = write(one, bytes).get().count;
    EXPECT_TRUE(count > 0 && count < bytes.size()) << count;
    expect_bytes("what the peer got", one.peer.take(), bytes.substr(0, count));
}

TEST_P(Operations, FileRangeIsSentOnceThereIsRoom) {
    start();
    const Folder folder;
    const Descriptor file(::open(folder.write("file", "0123456789").c_str(), O_RDONLY | O_CLOEXEC));
    Link& one = clogged_link();
    Outcome& sent = outcome();
    const Chunk range{.size = 4, .file = file.fd(), .offset = 3};
    in_turn(*one.channel, [&] { one.channel->write(range, never, sent.handler()); });
    const std::string got = one.peer.receive_through("3456");
    EXPECT_TRUE(got.ends_with(".3456"))
        << "expected 3456 right after the dots that filled the socket, got "
        << shown(got.substr(got.size() - std::min<std::size_t>(got.size(), 16)));
    EXPECT_EQ(sent.get().count, 4U);
}

TEST_P(Operations, WriteToAPeerThatHasGoneFailsWithoutASignal) {
    std::signal(SIGPIPE, SIG_DFL);
    start();
    Link& one = clogged_link();
    const Outcome& waiting = write(one, "x");
    one.peer.close();
    EXPECT_TRUE(waiting.get().error)
        << "expected an error once the peer had gone, but the write reported "
        << waiting.get().count << " bytes sent";
    EXPECT_EQ(write(one, "x").get().error, std::errc::broken_pipe);
}

TEST_P(Operations, AcceptGivesAChannelOfTheSameGroupWhoseResetIsAnError) {
    start();
    const Outcome& accepting = accept(listen());
    Client client(address());
    const Link accepted{.channel = accepting.get().accepted};
    ASSERT_NE(accepted.channel, nullptr);
    EXPECT_EQ(group->channels().size(), 2U);

    const Outcome& pending = read(accepted);
    client.reset();
    EXPECT_EQ(pending.get().error, std::errc::connection_reset);
}

TEST_P(Operations, ReadAndWriteArePendingSideBySide) {
    start();
    Link& one = clogged_link();
    const Outcome& writing = write(one, "out");
    const Outcome& first = read(one);
    one.peer.send("in");
    EXPECT_EQ(first.get().bytes, "in");
    one.peer.receive_through("out");
    EXPECT_EQ(writing.get().count, 3U);

    Link& other = clogged_link();
    const Outcome& second = read(other);
    write(other, "out");
    other.peer.receive_through("out");
    other.peer.send("in");
    EXPECT_EQ(second.get().bytes, "in");
}

TEST_P(Operations, SecondOneInADirectionIsRefusedAtOnceAndHarmsNothing) {
    start();
    Link& one = clogged_link();
    const Outcome& reading = read(one);
    const Outcome& writing = write(one, "first");
    Channel& listener = listen();
    accept(listener);

    expect_contains(refusal_in_turn(*one.channel, [&] { one.channel->read(never, must_not_run); }),
                    "already pending");
    expect_contains(
        refusal_in_turn(*one.channel,
                        [&] { one.channel->write({"second", 6}, never, must_not_run); }),
        "already pending");
    expect_contains(refusal_in_turn(listener, [&] { listener.accept(must_not_run); }),
                    "already pending");

    one.peer.send("in");
    EXPECT_EQ(reading.get().bytes, "in");
    one.peer.receive_through("first");
    EXPECT_EQ(writing.get().count, 5U);
}

TEST_P(Operations, GroupThatHasEndedRefusesEverything) {
    start();
    const Link& one = link();
    expect_contains(refusal_of([&] { group->open({}); }), "no socket");
    group->shutdown_now();
    expect_contains(refusal_of([&] { group->open(Peer().other_end()); }), "shut down");
    expect_termination();
    one.channel->post([] { must_not_run({}); });
}

#ifndef NDEBUG
TEST_P(Operations, CallOutsideTheChannelsTurnStopsTheProgramAndNamesTheRule) {
    testing::GTEST_FLAG(death_test_style) = "threadsafe";
    start();
    const Link& one = link();
    const Link& other = link();
    EXPECT_DEATH(one.channel->read(never, must_not_run), "only in its turn");
    EXPECT_DEATH(in_turn(*other.channel, [&] { one.channel->close(); }), "only in its turn");
}
#endif

TEST_P(Operations, ReadTimesOutNoEarlierThanAskedAndSpoilsOnlyReading) {
    start();
    Link& one = link();
    const Deadline deadline = Clock::now() + 50ms;
    EXPECT_EQ(read(one, deadline).get().error, std::errc::timed_out);
    EXPECT_GE(Clock::now(), deadline);

    expect_contains(refusal_in_turn(*one.channel, [&] { one.channel->read(never, must_not_run); }),
                    "timed out");
    EXPECT_EQ(write(one, "408").get().count, 3U);
    one.peer.send("late");
    Outcome& discarded = outcome();
    in_turn(*one.channel, [&] { one.channel->discard(never, discarded.handler()); });
    EXPECT_EQ(discarded.get().count, 4U);
    EXPECT_EQ(discarded.get().bytes, "");
}

TEST_P(Operations, WriteTimesOutAndSpoilsOnlyWriting) {
    start();
    Link& one = clogged_link();
    const Outcome& reading = read(one);
    EXPECT_EQ(write(one, "x", Clock::now()).get().error, std::errc::timed_out);
    expect_contains(
        refusal_in_turn(*one.channel, [&] { one.channel->write({"x", 1}, never, must_not_run); }),
        "timed out");
    one.peer.send("in");
    EXPECT_EQ(reading.get().bytes, "in");
    EXPECT_FALSE(contains(one.peer.take(), "x"))
        << "the write timed out, yet its byte reached the peer";
}

TEST_P(Operations, DeadlineEndsWithItsOperation) {
    start();
    Link& one = link();
    one.peer.send("first");
    const Deadline deadline = Clock::now() + 300ms;
    EXPECT_EQ(read(one, deadline).get().bytes, "first");
    const Outcome& second = read(one);
    read(link(), deadline + 10ms).get();
    one.peer.send("second");
    EXPECT_EQ(second.get().bytes, "second");
}

// A hazard in the JDK's source.
TEST_P(Operations, ReadThatTimesOutLeavesAPendingWriteWaiting) {
    start();
    Link& one = clogged_link();
    const Outcome& writing = write(one, "out");
    EXPECT_EQ(read(one, Clock::now()).get().error, std::errc::timed_out);
    one.peer.send("an event for the read that has gone");
    in_turn(*one.channel);
    one.peer.receive_through("out");
    EXPECT_EQ(writing.get().count, 3U);
}

TEST_P(Operations, HandlersAndTasksOfOneChannelNeverOverlap) {
    start({.threads = 4});
    Link& one = link();
    std::atomic<std::thread::id> inside;
    int turns = 0;  // Plain, for ThreadSanitizer to watch.
    const auto take_turn = [&] {
        EXPECT_EQ(inside.exchange(std::this_thread::get_id()), std::thread::id());
        ++turns;
        std::this_thread::sleep_for(100us);
        inside = std::thread::id();
    };
    for (int round = 0; round < 50; ++round) {
        Outcome& reading = outcome();
        Outcome& writing = outcome();
        const auto then = [&](Outcome& result) {
            return [&](const Completion& done) {
                take_turn();
                result.handler()(done);
            };
        };
        one.channel->post([&] { one.channel->read(never, then(reading)); });
        one.channel->post([&] { one.channel->write({"x", 1}, never, then(writing)); });
        one.channel->post(take_turn);
        one.peer.send("x");
        one.channel->post(take_turn);
        reading.get();
        writing.get();
    }
    in_turn(*one.channel, [&] { EXPECT_EQ(turns, 200); });
}

TEST_P(Operations, TasksRunInTheOrderOfPosting) {
    start({.threads = 4});
    const Link& one = link();
    int next = 0;
    for (int i = 0; i < 500; ++i) one.channel->post([&next, i] { EXPECT_EQ(next++, i); });
    in_turn(*one.channel, [&] { EXPECT_EQ(next, 500); });
}

TEST_P(Operations, HandlerThatThrowsIsLoggedAndLosesNobodyAnything) {
    start({.threads = 1});
    const CapturedLog log;
    Link& one = clogged_link();
    const Outcome& writing = write(one, "out");
    const auto throws = [](const Completion&) { throw std::runtime_error("on purpose"); };
    in_turn(*one.channel, [&] { one.channel->read(never, throws); });
    {
        const Gate gate(*one.channel);  // So that both directions become ready in one event.
        one.peer.send("in");
        one.peer.take();
    }
    EXPECT_EQ(writing.get().count, 3U);
    wait_until("it is logged", [&] { return log.count("a handler threw: on purpose") == 1; });
    one.peer.send("again");
    EXPECT_EQ(read(one).get().bytes, "again");
}

TEST_P(Operations, SmallestRingsServeManyChannelsExactly) {
    start({.threads = 1, .ring_entries = 1, .ring_buffers = 1});
    std::vector<Link*> links(100);
    for (Link*& one : links) {
        one = &link();
        in_turn(*one->channel, [&] { echo(*one->channel); });
    }
    const auto message = [](std::size_t index) { return noise(40 * kib + index); };
    {
        const Gate gate(*links[0]->channel);
        for (std::size_t i = 0; i < links.size(); ++i) {
            links[i]->peer.send(message(i));
            links[i]->peer.half_close();
        }
    }
    for (std::size_t i = 0; i < links.size(); ++i) {
        expect_bytes("the echo on channel " + std::to_string(i), links[i]->peer.rest(), message(i));
    }
}

INSTANTIATE_TEST_SUITE_P(, Operations, both_providers(), provider_name);

}  // namespace
}  // namespace sio::test
