// Clients that read slowly, never read, half-close or vanish while replies are on their way.
#include "common/testing/server_test.hpp"

#include <algorithm>

namespace sio::test {
namespace {

class Writing : public ServerTest {
protected:
    std::string start_with_big_file() {
        start(with_files());
        return write_file("root/big", noise(big));
    }

    // Each pause lasts until the server has filled the socket and shown that it can wait quietly.
    void expect_exact_despite_pauses(const std::string& bytes, const std::string& body) {
        Client client = send(bytes);
        for (int pause = 0; pause < 4; ++pause) {
            for (int i = 0; i < 10; ++i) client.sip(50'001);
            expect_idle();
            connect().expect_hello_works();
        }
        client.expect(body);
        client.expect_hello_works();
        expect_idle();
    }

    void expect_all_after_half_close(const std::string& bytes, const Words& bodies,
                                     Where where = Where::current()) {
        Client client = send(bytes);
        client.half_close();
        for (const std::string& body : bodies) client.expect(body, where);
        client.expect_end(where);
    }

    // Repeats one request, reading nothing, until the server stops taking them.
    void expect_back_pressure(const std::string& bytes, const std::string& body) {
        Client client = send(bytes);
        client.expect(body);
        const std::size_t before = resident_bytes(server().pid());
        const std::string batch = repeated(bytes, mib / bytes.size());
        std::size_t sent = 0;
        while (sent % batch.size() == 0) {
            ASSERT_LT(sent, 128 * mib) << "the server keeps reading, though nobody reads replies";
            const std::size_t taken = client.offer(batch, 200ms);
            if (taken == 0) break;
            sent += taken;
        }
        expect_idle();
        // io_uring needs most: 4 MiB of ring buffers, and as much again of input that came early.
        // ThreadSanitizer keeps four bytes of its own for each byte, which makes that 40 MiB.
        EXPECT_LT(resident_bytes(server().pid()), before + (is_thread_sanitized() ? 64 : 24) * mib);
        connect().expect_hello_works();
        for (std::size_t i = 0; i < sent / bytes.size(); ++i) client.expect(body);
    }
};
using WritingLong = Writing;

TEST_F(Writing, BigFileSurvivesAReaderThatPauses) {
    const std::string file = start_with_big_file();
    expect_exact_despite_pauses(get("/files/big"), file);
}

TEST_F(Writing, LargeEchoSurvivesAReaderThatPauses) {
    start();
    const std::string body = noise(8 * mib);
    expect_exact_despite_pauses(post("/echo", body), body);
}

TEST_F(Writing, ClientsThatAskForBigAndLeaveCauseNoSigpipe) {
    start_with_big_file();
    for (int i = 0; i < 50; ++i) {
        send(get("/files/big")).close();
        send(get("/files/big")).reset();
    }
    connect().expect_hello_works();
}

TEST_F(Writing, ClientThatLeavesWithRequestsLeftOverCausesNoSpin) {
    start_with_big_file();
    Client client = send(repeated(get("/files/big"), 3));
    client.sip(1);
    client.reset();
    expect_descriptors_back();
}

TEST_F(Writing, AbandonedDownloadsLeaveNoDescriptor) {
    start_with_big_file();
    for (int round = 0; round < 10; ++round) {
        std::vector<Client> clients;
        clients.reserve(20);
        for (int i = 0; i < 20; ++i) clients.push_back(send(get("/files/big") + get("/files/big")));
        for (Client& client : clients) client.sip(1);
    }
    expect_descriptors_back();
}

TEST_F(Writing, HalfClosedClientStillGetsItsReplies) {
    const std::string file = start_with_big_file();
    const std::string quick(hello);
    expect_all_after_half_close(get("/hello"), {quick});
    expect_all_after_half_close(sleep_for(50), {slept(50)});
    expect_all_after_half_close(get("/files/big"), {file});
    expect_all_after_half_close(repeated(get("/hello"), 500), Words(500, quick));
    expect_all_after_half_close(sleep_for(1) + get("/files/big") + sleep_for(2) + get("/hello"),
                                {slept(1), file, slept(2), quick});
}

TEST_F(Writing, HalfClosedClientThatReadsNothingCausesNoSpin) {
    start_with_big_file();
    for (const std::string& bytes : {post("/echo", noise(8 * mib)), get("/files/big")}) {
        Client client = send(bytes);
        client.half_close();
        client.sip(1);
        expect_idle();
    }
}

TEST_F(Writing, LastReplyIsNotLostToUnreadInput) {
    const std::string file = start_with_big_file();
    Client client = send(get("/files/big", "Connection: close\r\n"));
    client.sip(1);
    client.send(get("/hello"));  // closing with this unread would send a reset
    client.expect(file);
    client.expect_end();
}

TEST_F(Writing, NoReplyWaitsOnNaglesAlgorithm) {
    write_file("root/tiny", "tiny");
    start(with_files());
    Client client = connect();
    // The stall would add 40 ms to nearly every round. A busy machine delays only some of them.
    for (const std::string& second : {get("/files/tiny"), sleep_for(0)}) {
        std::vector<long> milliseconds;
        for (int i = 0; i < 50; ++i) {
            const auto began = Clock::now();
            client.send(get("/files/tiny") + second);
            client.expect("tiny");
            client.expect(200);
            milliseconds.push_back((Clock::now() - began) / 1ms);
        }
        const auto prompt = std::ranges::count_if(milliseconds, [](long ms) { return ms < 35; });
        EXPECT_GE(prompt, 20) << testing::PrintToString(milliseconds);
    }
}

TEST_F(Writing, ClientThatNeverReadsIsNoLongerReadFrom) {
    measure_memory();
    start();
    expect_back_pressure(post("/echo", noise(8 * kib)), noise(8 * kib));
}

TEST_F(WritingLong, SmallRequestsForLargeRepliesAreHeldBackToo) {
    measure_memory();
    start();
    expect_back_pressure(get("/", "Pad: " + std::string(500, 'p') + "\r\n"),
                         send(get("/")).expect(200).body);
}

TEST_F(Writing, PipelinedFilesAreNotAllOpenedAtOnce) {
    const std::string file = write_file("root/a", noise(64 * kib));
    start(with_files());
    const std::size_t before = descriptors(server().pid()).size();
    Client client = send(repeated(get("/files/a"), 300));
    client.sip(1);
    expect_idle();
    EXPECT_LT(descriptors(server().pid()).size(), before + 70);
    for (int i = 0; i < 300; ++i) client.expect(file);
}

}  // namespace
}  // namespace sio::test
