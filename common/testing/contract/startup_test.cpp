// Starting: the ready line, the flags, the port, and what goes to the log and the trace.
#include "common/testing/server_test.hpp"

#include <thread>

namespace sio::test {
namespace {

using Startup = ServerTest;
using Logs = ServerTest;

TEST_F(Startup, PrintsOneLineWithTheRealPort) {
    start();
    stop();
    expect_one_line(server().output());
    expect_contains(server().output(), "http://127.0.0.1:" + std::to_string(address().port));
    expect_contains(server().output(), chapter() == 6 ? setting("SIO_PROVIDER") : "");
}

TEST_F(Startup, DefaultPortIs8080) {
    skip_if_provider_is_refused();
    Process copy = launch({});
    const std::string line = copy.first_line();
    expect_contains(line.empty() ? copy.errors() : line, "8080");  // it may well be taken
}

TEST_F(Startup, ListensOnLoopbackWithTheLargestBacklog) {
    start();
    const Listener listener = listener_on(address().port);
    EXPECT_EQ(listener.host, "127.0.0.1");
    EXPECT_EQ(listener.backlog, std::stoul(read_file("/proc/sys/net/core/somaxconn")));
}

TEST_F(Startup, ListensOnAnIpv6Address) {
    if (!contains(read_file("/proc/net/if_inet6"), " lo\n")) skip("this machine has no ::1");
    start({"--host", "::1"});
    expect_contains(server().output(), "http://[::1]:");
    connect().expect_hello_works();
}

TEST_F(Startup, SecondCopyOnTheSamePortExitsAndNamesIt) {
    start();
    const std::string port = std::to_string(address().port);
    expect_refusal({"--port", port}, port);
}

TEST_F(Startup, PortCanBeBoundAgainAtOnce) {
    start();
    // The side that closes first leaves the port in TIME_WAIT, which a careless bind trips over.
    send(get("/hello", "Connection: close\r\n")).rest();
    stop();
    start({"--port", std::to_string(address().port)});
}

TEST_F(Startup, CanBeStoppedTheMomentItIsReady) {
    for (const int number : {SIGTERM, SIGINT}) {
        skip_if_provider_is_refused();
        Process copy = launch({"--port", "0"});
        const auto deadline = Clock::now() + patience;
        while (copy.output().empty() && Clock::now() < deadline) continue;  // a sleep would be late
        copy.signal(number);
        // GCC 12's ThreadSanitizer can lose a signal that meets a thread's first blocking call.
        for (int i = 0; is_sanitized() && i < 100 && copy.is_running(); ++i) {
            std::this_thread::sleep_for(20ms);
            copy.signal(number);
        }
        EXPECT_EQ(copy.outcome(), "exit 0") << copy.errors();
    }
}

TEST_F(Startup, BadFlagGetsOneLineThatNamesIt) {
    skip_if_provider_is_refused();
    const Words free_port{"--port", "0"};
    expect_refusal({"--port", "65536"}, "65536");
    expect_refusal({"--port", "-1"}, "--port");
    expect_refusal({"--port", "http"}, "--port");
    expect_refusal({"--port"}, "--port");
    expect_refusal(free_port + Words{"--colour"}, "--colour");
    expect_refusal(free_port + Words{"--host", "1.2.3"}, "1.2.3");
    expect_refusal(free_port + Words{"--root", path("absent")}, path("absent"));
    expect_refusal(free_port + Words{"--root", "/dev/null"}, "/dev/null");
    expect_refusal(free_port + Words{"--trace", path("absent/trace")}, path("absent/trace"));
    expect_refusal(free_port + Words{"--idle-timeout", "-1"}, "--idle-timeout");
    expect_refusal(free_port + Words{"--idle-timeout", "nan"}, "--idle-timeout");
    expect_refusal(free_port + Words{"--header-timeout", "soon"}, "--header-timeout");
    expect_refusal(free_port + Words{"--grace", "-0.5"}, "--grace");
    expect_refusal(free_port + Words{"--memory", "15"}, "--memory");
    expect_refusal(free_port + Words{"--memory", "plenty"}, "--memory");
    if (chapter() >= 5) expect_refusal(free_port + loops(0), loops(0).front());
}

TEST_F(Startup, HelpShowsOnlyThisChaptersFlags) {
    Process copy = launch({"--help"});
    ASSERT_EQ(copy.outcome(), "exit 0");
    const std::string help = copy.output();
    const auto expect_shown = [&](bool shown, const Words& flags) {
        for (const std::string& flag : flags) EXPECT_EQ(contains(help, flag), shown) << flag;
    };
    expect_shown(true, {"--host", "--port", "--root", "--idle-timeout", "--header-timeout",
                        "--grace", "--memory", "--verbose", "--trace"});
    expect_shown(chapter() >= 4,
                 {"--workers", "--max-workers", "--queue", "--when-full", "--offload"});
    expect_shown(chapter() == 5, {"--reactors"});
    expect_shown(chapter() == 6, {"--threads", "--provider"});
}

const Words steps{"read", "decode", "process", "encode", "send"};

TEST_F(Logs, AreSilentAboutRequestsByDefault) {
    start();
    const std::string at_start = server().errors();
    connect().expect_hello_works();
    send(get("/absent")).expect(404);
    send("nonsense\r\n\r\n").expect(400);
    submit("GET /hel").reset();
    expect_descriptors_back();
    EXPECT_EQ(server().errors(), at_start);
}

TEST_F(Logs, VerboseNamesTheThreadAndEachStep) {
    start({"--verbose"});
    std::string thread;
    {
        Client client = connect();
        thread = thread_of(client);
    }
    stop();
    const std::string log = server().errors();
    for (const std::string& word : steps + Words{thread}) expect_contains(log, word);
    expect_one_line(server().output());
}

TEST_F(Logs, ClientCannotWriteControlCharactersToTheLog) {
    start({"--verbose"});
    send(get("/%0Aforged%1B[2J")).reply();
    send(get("/\x1b[2J")).reply();
    stop();
    EXPECT_FALSE(contains(server().errors(), "\nforged"))
        << "a %0A in a client's request began a new line in the log";
    EXPECT_FALSE(contains(server().errors(), "\x1b[2J"))
        << "a client's escape character reached the log, where it can clear a terminal";
}

TEST_F(Logs, TraceHoldsEachStepInChromesFormat) {
    start({"--trace", path("trace.json")});
    send(get(R"(/hello?"quoted"\q)")).reply();
    stop();
    std::string trace = read_file(path("trace.json"));
    std::erase_if(trace, [](char c) { return c == ' ' || c == '\n'; });
    ASSERT_TRUE(trace.starts_with("[{") && trace.ends_with("}]")) << trace;
    for (const std::string& name : steps + Words{"thread_name"}) {
        expect_contains(trace, R"("name":")" + name + '"');
    }
    expect_contains(trace, R"("ph":"X")");
    EXPECT_FALSE(contains(trace, R"("quoted")")) << "a client's quotes broke the JSON: " << trace;
}

TEST_F(Logs, TraceReplacesAnOldTraceButNoOtherFile) {
    for (int run = 0; run < 2; ++run) {
        start({"--trace", path("trace.json")});
        stop();
    }
    const std::string notes = write_file("notes.txt", "a week of work\n");
    expect_refusal({"--port", "0", "--trace", path("notes.txt")}, "notes.txt");
    EXPECT_EQ(read_file(path("notes.txt")), notes);
}

}  // namespace
}  // namespace sio::test
