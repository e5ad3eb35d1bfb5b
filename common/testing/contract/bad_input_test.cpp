// Requests that must be refused: with the right status, one line that says why, and a clean end.
#include "common/testing/server_test.hpp"

namespace sio::test {
namespace {

constexpr std::size_t head_limit = 16 * kib;
constexpr std::size_t body_limit = 8 * mib;

std::string echo_with(const std::string& headers) {
    return request("POST", "/echo", headers + "\r\n");
}

std::string head_of_size(std::size_t size) {
    const std::size_t bare = get("/hello", "Pad: \r\n").size();
    return get("/hello", "Pad: " + std::string(size - bare, 'p') + "\r\n");
}

const std::string chunked = echo_with("Transfer-Encoding: chunked");

class BadInput : public ServerTest {
protected:
    // A good request follows each bad one, and must not be served. A bystander must not notice.
    void expect_refused(int status, const Words& requests, Where where = Where::current()) {
        Client bystander = send("GET /hello HT");
        for (const std::string& bytes : requests) {
            Client client = send(bytes + get("/hello"));
            client.expect(status, where);
            client.expect_end(where);
        }
        bystander.send("TP/1.1\r\nHost: test\r\n\r\n");
        bystander.expect(hello, where);
    }

    // The refusal must come although the input has no end in sight.
    void expect_cut_short(const std::string& opening, std::string_view filler,
                          Where where = Where::current()) {
        Client client = send(opening + repeated(filler, 256 * kib / filler.size()));
        const int status = client.reply(where).status;
        EXPECT_TRUE(status == 400 || status == 413 || status == 414 || status == 431) << status;
        client.expect_end(where);
    }
};

TEST_F(BadInput, MalformedRequestLineGets400) {
    start();
    const std::string host = "\r\nHost: test\r\n\r\n";
    expect_refused(400, {"nonsense" + host, "GET /hello" + host, "GET  HTTP/1.1" + host,
                         "GET /a b HTTP/1.1" + host, "GET /hello HTTP/1.1 more" + host,
                         "GET /hello http/1.1" + host, "GET /hello HTTP/1.x" + host,
                         "G(T /hello HTTP/1.1" + host, "GET /a\rb HTTP/1.1" + host,
                         std::string("\x16\x03\x01\x02\x00\x01", 6) + host});
    send(get("hello")).expect(400);
}

TEST_F(BadInput, MalformedHeaderLineGets400) {
    start();
    expect_refused(400, {get("/hello", "No colon\r\n"), get("/hello", "Space : before\r\n"),
                         get("/hello", ": no name\r\n"), get("/hello", "Bare: a\rb\r\n"),
                         get("/hello", {"Nul: a\0b\r\n", 10}),
                         "GET /hello HTTP/1.1\r\n Host: indented\r\n\r\n"});
}

TEST_F(BadInput, FoldedHeaderIsNeverTakenForOneOfItsOwn) {
    start();
    const Reply reply = send(echo_with("A: b\r\n Content-Length: 4") + "body").reply();
    EXPECT_TRUE(reply.status == 400 || (reply.status == 200 && reply.body.empty()))
        << "the indented Content-Length is no header: expected 400, or 200 with no body, got "
        << reply.status << " " << shown(reply.body);
}

TEST_F(BadInput, MissingDoubledOrInvalidHostGets400) {
    start();
    expect_refused(400, {"GET /hello HTTP/1.1\r\n\r\n", get("/hello", "Host: other\r\n"),
                         "GET /hello HTTP/1.1\r\nHost: two words\r\n\r\n",
                         "GET /hello HTTP/1.1\r\nHost: a/b\r\n\r\n",
                         "GET /hello HTTP/1.1\r\nHost: a:b:c]\r\n\r\n"});
}

TEST_F(BadInput, AbsoluteTargetWithoutAHostOrForTlsGets400) {
    start();
    expect_refused(400, {get("http://:80/hello"), get("https://x/hello")});
}

TEST_F(BadInput, DoubtfulLengthGets400) {
    start();
    const std::string last_chunk = "0\r\n\r\n";
    expect_refused(400, {echo_with("Content-Length: -1"), echo_with("Content-Length: +1"),
                         echo_with("Content-Length: 0x1"), echo_with("Content-Length: 1 1"),
                         echo_with("Content-Length:"), echo_with("Content-Length: 1, 2"),
                         echo_with("Content-Length: 1\r\nContent-Length: 2"),
                         echo_with("Content-Length: 5\r\nTransfer-Encoding: chunked") + last_chunk,
                         echo_with("Transfer-Encoding: chunked\r\nContent-Length: 5") + last_chunk,
                         echo_with("Transfer-Encoding: gzip"),
                         echo_with("Transfer-Encoding: chunked, gzip") + last_chunk,
                         "POST /echo HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n" + last_chunk});
}

TEST_F(BadInput, MalformedChunkGets400) {
    start();
    expect_refused(400, {chunked + "z\r\n", chunked + "-1\r\n", chunked + "\r\n\r\n",
                         chunked + "0x1\r\na\r\n0\r\n\r\n", chunked + "1\r\nabc\r\n0\r\n\r\n",
                         chunked + "1\na\n0\n\n"});
}

TEST_F(BadInput, LengthThatOverflowsIsRefused) {
    start();
    expect_cut_short(echo_with("Content-Length: 18446744073709551617"), "a");
    expect_cut_short(chunked + "10000000000000001\r\na\r\n0\r\n\r\n", "a");
}

TEST_F(BadInput, UnknownMethodOrCodingGets501) {
    start();
    send(request("BREW", "/hello")).expect(501);
    expect_refused(501, {echo_with("Transfer-Encoding: gzip, chunked") + "0\r\n\r\n"});
}

TEST_F(BadInput, OtherVersionGets505) {
    start();
    expect_refused(505, {"GET /hello HTTP/2.0\r\nHost: test\r\n\r\n", "GET /hello HTTP/0.9\r\n\r\n",
                         "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"});
}

TEST_F(BadInput, BareLineFeedsAreServedOrExplainedAtTheFirstLine) {
    start();
    Client client = submit("GET /hello HTTP/1.1\n");
    if (client.has_input(1s)) {
        expect_contains(client.expect(400).body, "nc -C");
    } else {
        client.send("Host: test\n\n");
        client.expect(hello);
    }
}

TEST_F(BadInput, HeadMayHave16KibAndNoMore) {
    start();
    send(head_of_size(head_limit)).expect(hello);
    expect_refused(431, {head_of_size(head_limit + 1), get("/hello", repeated("A: b\r\n", 3000))});
}

TEST_F(BadInput, TooLongATargetGets414) {
    start();
    send(get("/hello?" + std::string(16'000, 'a'))).expect(hello);
    expect_refused(414, {get("/" + std::string(20'000, 'a'))});
}

TEST_F(BadInput, HeadLimitAlsoHoldsForAHeadInPieces) {
    start();
    Client client = send("GET /hello HTTP/1.1\r\nHost: test\r\n");
    for (int i = 0; i < 17; ++i) {
        client.wait_until_read();
        client.send("Pad: " + std::string(1000, 'p') + "\r\n");
    }
    client.send("\r\n");
    client.expect(431);
}

TEST_F(BadInput, HeadOrChunkHeaderThatNeverEndsIsCutShort) {
    start();
    expect_cut_short("", "A");
    expect_cut_short("", "\r\n");
    expect_cut_short("GET /", "a");
    expect_cut_short("GET / HTTP/1.1\r\n", "A: b\r\n");
    expect_cut_short(chunked, "0");
    expect_cut_short(chunked + "1;", "a");
    expect_cut_short(chunked + "0\r\n", "Trailer: b\r\n");
}

TEST_F(BadInput, BodyMayHave8MibAndNoMore) {
    start();
    const std::string body = noise(body_limit);
    send(post("/echo", body)).expect(body);
    expect_refused(
        413, {echo_with("Content-Length: " + std::to_string(body_limit + 1)),
              chunked + "800001\r\n", chunked + "800000\r\n" + body + "\r\n1\r\n!\r\n0\r\n\r\n"});
}

TEST_F(BadInput, TooLongABodyGets413InsteadOfContinue) {
    start();
    Client client = send(echo_with("Expect: 100-continue\r\nContent-Length: 9000000"));
    client.expect(413);
    client.expect_end();
}

TEST_F(BadInput, RefusalIsNotLostWhenTheClientKeepsUploading) {
    start();
    Client client = send(post("/echo", std::string(body_limit + mib, 'a')));
    client.expect(413);
    client.expect_end();
}

TEST_F(BadInput, EarlierRepliesComeBeforeTheRefusal) {
    start();
    Client client = send(get("/hello") + sleep_for(10) + "nonsense\r\n\r\n");
    client.expect(hello);
    client.expect(slept(10));
    EXPECT_EQ(client.expect(400).header("connection"), "close");
    client.expect_end();
}

TEST_F(BadInput, RefusalOfAHeadRequestHasNoBody) {
    start();
    const std::string pad(head_limit, 'a');
    for (const auto& [bytes, status] : {std::pair<std::string, int>{"HEAD / HTTP/1.1\r\n\r\n", 400},
                                        {"HEAD / HTTP/1.1\n", 400},
                                        {request("HEAD", "/" + pad), 414},
                                        {request("HEAD", "/", "Pad: " + pad + "\r\n"), 431},
                                        {"HEAD / HTTP/2.0\r\n\r\n", 505}}) {
        Client client = send(bytes);
        EXPECT_EQ(client.head().status, status);
        client.expect_end();
    }
}

TEST_F(BadInput, RequestCutOffByTheEndOfInputIsNotServed) {
    start();
    for (const std::string& bytes :
         Words{"", "GET /hello HTTP/1.1\r\nHost: test\r\n", echo_with("Content-Length: 9") + "half",
               chunked + "4\r\nhalf\r\n"}) {
        Client client = send(bytes);
        client.half_close();
        client.expect_end();
        submit(bytes).reset();
    }
}

}  // namespace
}  // namespace sio::test
