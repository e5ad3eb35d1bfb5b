// PUT /upload/NAME stores a whole new file in the root, or changes nothing at all.
#include <arpa/inet.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <filesystem>

#include "common/net/descriptor.hpp"
#include "common/testing/server_test.hpp"

namespace sio::test {
namespace {

namespace fs = std::filesystem;

std::string put_head(const std::string& name, std::size_t size, const std::string& headers = "") {
    const std::string length = "Content-Length: " + std::to_string(size) + "\r\n";
    return request("PUT", "/upload/" + name, length + headers);
}

std::string put(const std::string& name, const std::string& body) {
    return put_head(name, body.size()) + body;
}

const std::string expect_100 = "Expect: 100-continue\r\n";

class Upload : public ServerTest {
protected:
    void expect_file(const std::string& name, const std::string& content) {
        send(get("/files/" + name)).expect(content);
    }

    void expect_nothing_stored(Where where = Where::current()) {
        expect_descriptors_back(where);
        const fs::directory_iterator first(path("root"));
        if (first == fs::directory_iterator()) return;
        fail("expected an empty root, found " + shown(first->path().filename().string()), where);
    }
};

TEST_F(Upload, BodyOfAnySizeIsStoredAndNothingAfterIt) {
    start(with_files());
    for (const std::size_t size : {std::size_t{0}, std::size_t{5}, 9 * mib + 1}) {
        const std::string name = std::to_string(size);
        Client client = send(get("/hello") + put(name, noise(size)) + get("/time"));
        client.expect(hello);
        client.expect(201);
        client.expect_end();
        expect_file(name, noise(size));
    }
}

TEST_F(Upload, BodyInProgressIsInvisibleAndHoldsNobodyUp) {
    start(with_files());
    Client client = submit(put_head("a", 6) + "one");
    send(get("/files/a")).expect(404);
    expect_idle();
    client.send("two");
    client.expect(201);
    expect_file("a", "onetwo");
}

TEST_F(Upload, BodyNeedsSplice) {
    forbid_calls({SYS_splice}, ENOSYS);
    start(with_files());
    Client client = send(put_head("a", 3, expect_100));
    ASSERT_EQ(client.head().status, 100);
    client.send("one");
    EXPECT_FALSE(contains(client.rest(), "201 Created"))
        << "the upload got 201 though every call of splice fails: the body must go through splice";
    client.close();
    expect_nothing_stored();
}

TEST_F(Upload, ExistingFileOrLinkIsNeverOverwritten) {
    write_file("root/old", "old");
    fs::create_symlink(path("outside"), path("root/link"));
    start(with_files());
    send(put_head("old", 3, expect_100)).expect(409);
    send(put("link", "new")).expect(409);
    expect_file("old", "old");
    EXPECT_FALSE(fs::exists(path("outside")))
        << "an upload followed a symbolic link, and made a file outside the root";
}

TEST_F(Upload, FirstToFinishKeepsTheName) {
    start(with_files());
    Client slow = submit(put_head("a", 4) + "sl");
    send(put("a", "quick")).expect(201);
    slow.send("ow");
    slow.expect(409);
    expect_file("a", "quick");
}

TEST_F(Upload, NameMustBeOnePlainName) {
    start(with_files());
    for (const std::string& name : Words{"", "..", "../outside", "%2e%2e%2foutside", "a/b",
                                         ".hidden", path("outside"), std::string(256, 'a')}) {
        send(put(name, "new")).expect(400);
    }
    EXPECT_FALSE(fs::exists(path("outside")))
        << "an upload with a bad name made a file outside the root";
    expect_nothing_stored();
}

TEST_F(Upload, LengthMustBeGivenAndAtMost1Gib) {
    start(with_files());
    send(request("PUT", "/upload/a")).expect(411);
    send(request("PUT", "/upload/a", "Transfer-Encoding: chunked\r\n")).expect(411);
    send(put_head("a", 1024 * mib + 1, expect_100)).expect(413);
    EXPECT_EQ(send(put_head("a", 1024 * mib, expect_100)).head().status, 100);
    expect_nothing_stored();
}

TEST_F(Upload, GoesToTheFolderThatTheRootNamesNow) {
    start(with_files());
    fs::rename(path("root"), path("former"));
    fs::create_directory(path("root"));
    send(put("a", "new")).expect(201);
    expect_file("a", "new");
}

TEST_F(Upload, NeedsARoot) {
    start();
    send(put_head("a", 3, expect_100)).expect(404);
}

TEST_F(Upload, BodyThatEndsEarlyLeavesNothing) {
    start(with_files());
    submit(put_head("a", 6) + "one").reset();
    Client client = send(put_head("b", 6) + "one");
    client.half_close();
    client.expect(400);
    expect_nothing_stored();
}

// A Client cannot send urgent data, so this test has a socket of its own.
TEST_F(Upload, UrgentDataGets400AndCausesNoSpin) {
    start(with_files());
    const Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
    const sockaddr_in to{AF_INET, htons(address().port), {htonl(INADDR_LOOPBACK)}};
    ASSERT_EQ(::connect(socket.fd(), reinterpret_cast<const sockaddr*>(&to), sizeof to), 0);
    const auto say = [&](const std::string& bytes, int flags) {
        ASSERT_EQ(::send(socket.fd(), bytes.data(), bytes.size(), flags | MSG_NOSIGNAL),
                  std::ssize(bytes));
    };
    const auto hear = [&] {
        std::string reply(kib, 0);
        wait_until("a reply came", [&] {
            return ::recv(socket.fd(), reply.data(), reply.size(), MSG_DONTWAIT) > 0;
        });
        return reply;
    };
    say(put_head("a", 100, expect_100), 0);
    expect_contains(hear(), "HTTP/1.1 100");
    say("!", MSG_OOB);
    say("more", 0);
    expect_contains(hear(), "HTTP/1.1 400");
}

TEST_F(Upload, StalledBodyGets408AndASteadyOneDoesNot) {
    start(with_files() + Words{"--idle-timeout", "1"});
    Client steady = send(put_head("steady", 1000));
    Client stalled = send(put_head("stalled", 6) + "one");
    std::size_t sent = 0;
    for (; sent < 999 && !stalled.has_input(50ms); ++sent) steady.send("x");
    stalled.expect(408);
    steady.send(std::string(1000 - sent, 'x'));
    steady.expect(201);
    EXPECT_FALSE(fs::exists(path("root/stalled")))
        << "the upload that got 408 left a file in the root";
}

TEST_F(Upload, FileThatCannotGrowGets507) {
    prepare([limit = rlimit{mib, mib}] { ::setrlimit(RLIMIT_FSIZE, &limit); });
    start(with_files());
    send(put("a", noise(2 * mib))).expect(507);
    expect_nothing_stored();
}

TEST_F(Upload, MayFinishAfterTheStopSignal) {
    start(with_files() + Words{"--grace", "600"});
    Client client = submit(put_head("a", 6) + "one");
    server().signal(SIGTERM);
    wait_until("connections were refused", [&] { return Client::is_refused(address()); });
    client.send("two");
    client.expect(201);
    client.close();
    expect_clean_exit();
    EXPECT_EQ(read_file(path("root/a")), "onetwo");
}

}  // namespace
}  // namespace sio::test
