#include "common/testing/server_test.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <thread>
#include <utility>

namespace sio::test {
namespace {

namespace fs = std::filesystem;

// Takes "listening on http://127.0.0.1:8080" or "listening on http://[::1]:8080 (epoll)".
Address parse_ready_line(const std::string& line, Where where) {
    const std::string opening = "listening on http://";
    const std::size_t colon = line.substr(0, line.find(' ', opening.size())).rfind(':');
    if (!line.starts_with(opening) || colon < opening.size()) {
        fail("expected a line that starts " + shown(opening) + ", got " + shown(line), where);
    }
    Address address{line.substr(opening.size(), colon - opening.size()),
                    std::stoi(line.substr(colon + 1))};
    std::erase_if(address.host, [](char c) { return c == '[' || c == ']'; });
    if (address.host != "127.0.0.1" && address.host != "::1") {
        fail("expected a loopback address in " + shown(line), where);
    }
    return address;
}

rlimit own_descriptor_limit() {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    return limit;
}

// Ours come first, so that the user's own win.
std::string sanitizer_options(const char* name, const std::string& options) {
    return name + ("=" + options + ":" + setting(name));
}

}  // namespace

std::string setting(const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any
    return value != nullptr ? value : "";
}

int chapter() {
    return static_cast<int>(std::strtol(setting("SIO_CHAPTER").c_str(), nullptr, 10));
}

bool is_sanitized() {
    return contains(read_file(setting("SIO_SERVER")), "__asan_init") || is_thread_sanitized();
}

bool is_thread_sanitized() {
    return contains(read_file(setting("SIO_SERVER")), "__tsan_init");
}

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Words loops(int count) {
    if (chapter() < 5) return {};
    return {chapter() == 5 ? "--reactors" : "--threads", std::to_string(count)};
}

void expect_hello_or_refusal(Client& client, Where where) {
    const std::string got = client.rest(where);
    if (!got.empty() && !got.ends_with(hello) && !got.starts_with("HTTP/1.1 503")) {
        fail("expected a whole reply or none, got " + shown(got), where);
    }
}

ServerTest::ServerTest() : folder_(fs::temp_directory_path() / "sio-test-XXXXXX") {
    if (::mkdtemp(folder_.data()) == nullptr) fail("mkdtemp: " + last_error());
    fs::create_directory(path("root"));
    take_transcript();

    const rlim_t most = own_descriptor_limit().rlim_max;
    const rlimit raised{most, most};
    ::setrlimit(RLIMIT_NOFILE, &raised);

    set_variable(sanitizer_options("ASAN_OPTIONS", "verify_asan_link_order=0"));
    set_variable(sanitizer_options("TSAN_OPTIONS", "atexit_sleep_ms=0"));
    if (!setting("SIO_FAULTS").empty()) {
        seed_ = setting("SIO_SEED");
        if (seed_.empty()) seed_ = std::to_string(std::random_device()());
        set_variable("SIO_FAULT_SEED=" + seed_);
        allow_breaking_calls();
    }
}

ServerTest::~ServerTest() {
    if (HasFailure()) report();
    server_.reset();
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

void ServerTest::TearDown() {
    if (server_ && !stopped_ && !HasFailure() && !IsSkipped()) stop();
}

void ServerTest::limit_descriptors(unsigned soft, unsigned hard) {
    if (own_descriptor_limit().rlim_max < hard) {
        skip("needs " + std::to_string(hard) + " descriptors, more than `ulimit -Hn` allows");
    }
    prepare([limit = rlimit{soft, hard}] { ::setrlimit(RLIMIT_NOFILE, &limit); });
}

void ServerTest::forbid_calls(const std::vector<unsigned>& numbers, int error) {
    // A program for seccomp(2): load the call's number, and return the error if it is one of these.
    std::vector<sock_filter> filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
    for (const unsigned number : numbers) {
        filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1));
        filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | static_cast<__u32>(error)));
    }
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    prepare([filter]() mutable {
        const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
        ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
    });
}

void ServerTest::allow_breaking_calls() {
    // The folder is named apart, because LD_PRELOAD would split a path at its spaces.
    const std::string libraries = fs::read_symlink("/proc/self/exe").parent_path();
    const std::string others = setting("LD_LIBRARY_PATH");
    set_variable("LD_LIBRARY_PATH=" + libraries + (others.empty() ? "" : ":" + others));
    set_variable("LD_PRELOAD=libsio-faults.so");
    set_variable("SIO_FAULT_FOLDER=" + folder_);
}

void ServerTest::measure_memory() {
    // AddressSanitizer holds on to freed memory and stack frames, which would look like growth.
    set_variable(sanitizer_options("ASAN_OPTIONS",
                                   "verify_asan_link_order=0:quarantine_size_mb=0:"
                                   "detect_stack_use_after_return=0"));
}

void ServerTest::spawn(const Words& flags) {
    const bool has_port = std::ranges::count(flags, "--port") > 0;
    const Words all = has_port ? flags : Words{"--port", "0"} + flags;
    server_ = std::make_unique<Process>(Words{setting("SIO_SERVER")} + all, environment_, prepare_);
    stopped_ = false;
    victims_.clear();
}

void ServerTest::start(const Words& flags, Where where) {
    spawn(flags);
    const std::string line = server_->first_line(where);
    if (line.empty()) {
        skip_if_provider_is_refused();
        fail("the server did not start (SIO_SERVER=" + setting("SIO_SERVER") + ")", where);
    }
    address_ = parse_ready_line(line, where);
    eventually([&] { return is_asleep(server_->pid()); });
    descriptors_at_start_ = descriptors(server_->pid()).size();
}

void ServerTest::start_unheard(const Words& flags, Where where) {
    skip_if_provider_is_refused();
    spawn(flags);
    const auto listens = [&] {
        if (!server_->is_running()) fail("the server did not start", where);
        address_.port = listening_port(server_->pid());
        return address_.port != 0;
    };
    wait_until("the server listened", listens, where);
    Client(address_, where).expect_hello_works(where);
    settle(where);
    descriptors_at_start_ = descriptors(server_->pid()).size();
}

void ServerTest::skip_if_provider_is_refused() {
    if (setting("SIO_PROVIDER") != "io_uring") return;
    // Asked plainly, so that a failure which the test's own flags cause is never excused.
    Process plain({setting("SIO_SERVER"), "--port", "0"});
    if (plain.first_line().empty() && plain.outcome().starts_with("exit") &&
        contains(plain.errors(), "io_uring") && !contains(plain.errors(), "Sanitizer")) {
        skip(plain.errors());
    }
}

Process ServerTest::launch(const Words& flags) {
    note("the test runs a copy with " + testing::PrintToString(flags));
    return Process(Words{setting("SIO_SERVER")} + flags, environment_, prepare_);
}

void ServerTest::expect_refusal(const Words& flags, const std::string& cause, Where where) {
    Process copy = launch(flags);
    const std::string line = copy.first_line(where);
    if (!line.empty()) fail("expected a refusal, but it printed " + shown(line), where);
    const std::string outcome = copy.outcome(where);
    if (outcome == "exit 0" || !outcome.starts_with("exit")) {
        fail("expected an exit with an error, got " + outcome + "\n" + copy.errors(), where);
    }
    expect_one_line(copy.errors(), where);
    expect_contains(copy.errors(), cause, where);
}

std::string ServerTest::write_file(const std::string& name, std::string content) const {
    fs::create_directories(fs::path(path(name)).parent_path());
    if (!(std::ofstream(path(name)) << content << std::flush)) fail("cannot write " + path(name));
    return content;
}

Client ServerTest::connect(Where where) {
    if (!seed_.empty() && victims_.size() < 8) send_victim();
    return Client(address_, where);
}

Client ServerTest::send(std::string_view bytes, Where where) {
    Client client = connect(where);
    client.send(bytes, where);
    return client;
}

Client ServerTest::submit(std::string_view bytes, Where where) {
    Client client = send(bytes, where);
    client.wait_until_read(where);
    settle(where);
    return client;
}

Client ServerTest::submit_pipelined(std::string_view bytes, Where where) {
    Client client = connect(where);
    client.expect_hello_works(where);  // Or a server that has paused its accepting looks settled.
    client.send(bytes, where);
    client.wait_until_arrived(where);
    settle(where);
    return client;
}

void ServerTest::settle(Where where) {
    // Threads are looked at one by one, so a single look could miss work that passes between two.
    const pid_t pid = server_->pid();
    const auto settled = [&] {
        const Seconds before = cpu_time(pid);
        return is_asleep(pid) && cpu_time(pid) == before;
    };
    wait_until("the server had nothing to do", settled, where);
}

std::vector<Client> ServerTest::idle_clients(int count, Where where) {
    std::vector<Client> clients;
    clients.reserve(static_cast<std::size_t>(count));
    for (int i = 0; i < count; ++i) clients.push_back(send(get("/hello"), where));
    for (Client& client : clients) client.expect(hello, where);
    return clients;
}

Client ServerTest::subscribe(const std::string& room, Where where) {
    Client client = send(get("/chat/" + room), where);
    const Reply reply = client.head(where);
    if (reply.status != 200) fail("expected a stream, got " + std::to_string(reply.status), where);
    expect_contains(reply.header("content-type"), "text/event-stream", where);
    if (client.line(where) != ": joined") fail("the stream did not open with \": joined\"", where);
    if (!client.line(where).empty()) fail("expected an empty line after \": joined\"", where);
    return client;
}

std::vector<Client> ServerTest::subscribers(int count, const std::string& room, Where where) {
    std::vector<Client> clients;
    clients.reserve(static_cast<std::size_t>(count));
    for (int i = 0; i < count; ++i) clients.push_back(subscribe(room, where));
    return clients;
}

void ServerTest::publish(const std::string& room, const std::string& message, Where where) {
    send(post("/chat/" + room, message), where).expect(204, where);
}

Words ServerTest::leave_behind(Client& subscriber, const std::string& room, Where where) {
    const std::size_t size = 60'000;
    Words messages;
    while (messages.size() * size < subscriber.under_way() + 256 * kib) {
        for (int i = 0; i < 4; ++i) {
            messages.emplace_back(size, static_cast<char>('a' + messages.size() % 26));
            publish(room, messages.back(), where);
        }
        settle(where);
    }
    return messages;
}

std::string ServerTest::thread_of(Client& client, Where where) {
    client.send(get("/thread"), where);
    const std::string name = client.expect(200, where).body;
    expect_one_line(name, where);
    return name.substr(0, name.size() - 1);
}

void ServerTest::freeze() {
    server_->signal(SIGSTOP);
    wait_until("the server was frozen", [&] { return is_stopped(server_->pid()); });
}

void ServerTest::break_call(const std::string& name, int error) const {
    note(name + " now fails with: " + std::system_category().message(error));
    fs::create_symlink(std::to_string(error), path(name));
}

void ServerTest::mend_call(const std::string& name) const {
    note(name + " works again");
    fs::remove(path(name));
}

// A connection that gets no thread or no place in epoll is lost, through no fault of the server.
// So those faults strike only these extra clients, and the test's own must never notice.
void ServerTest::send_victim() {
    victims_.emplace_back(Address{address_.host, address_.port, "127.0.0.2"});
    victims_.back().offer("GET /hello HTTP/1.0\r\n\r\n", 0s);
    victims_.back().half_close();
}

std::size_t ServerTest::count_threads(std::string_view prefix) {
    const auto matches = [&](const std::string& name) { return name.starts_with(prefix); };
    return static_cast<std::size_t>(std::ranges::count_if(thread_names(server_->pid()), matches));
}

void ServerTest::expect_idle(Where where) {
    // A spinning server may get no CPU on a busy machine, but then it is not asleep either.
    const auto idle = [pid = server_->pid()] {
        const Seconds before = cpu_time(pid);
        std::this_thread::sleep_for(25ms);
        return is_asleep(pid) && cpu_time(pid) - before < 1ms;
    };
    wait_until("the server was idle: it seems to spin", idle, where);
}

void ServerTest::expect_descriptors_back(Where where) {
    const pid_t pid = server_->pid();
    if (eventually([&] { return descriptors(pid).size() <= descriptors_at_start_; })) return;
    fail("the server began with " + std::to_string(descriptors_at_start_) +
             " descriptors, and now has " + std::to_string(descriptors(pid).size()) + ": " +
             testing::PrintToString(descriptors(pid)),
         where);
}

void ServerTest::expect_exit(const std::string& expected, Where where) {
    stopped_ = true;
    const std::string outcome = server_->outcome(where);
    if (outcome != expected) fail("expected " + expected + ", got " + outcome, where);
    const std::string errors = server_->errors();
    if (contains(errors, "Sanitizer") || contains(errors, "runtime error:")) {
        fail("a sanitizer has something to say", where);
    }
}

void ServerTest::stop(Where where) {
    if (!setting("SIO_CORE").empty()) {
        note("all went well so far; last, the test sees whether a new client is served");
        return Client(address_, where).expect_hello_works(where);
    }
    note("the test checks the server's health");
    for (Client& victim : std::exchange(victims_, {})) {
        // A connection may be registered with epoll only when it has to wait, even in mid-reply.
        if (chapter() == 1) expect_hello_or_refusal(victim, where);
        victim.rest(where);
    }
    expect_descriptors_back(where);
    Client(address_, where).expect_hello_works(where);
    expect_descriptors_back(where);
    expect_idle(where);
    server_->signal(SIGTERM);
    expect_clean_exit(where);
}

void ServerTest::report() {
    std::cout << "--- the last things that happened\n" << take_transcript();
    if (server_) {
        // A process that crashes closes its sockets a moment before it counts as ended.
        eventually([&] { return !server_->is_running() || !descriptors(server_->pid()).empty(); });
        std::cout << "--- the server: "
                  << (server_->is_running() ? "still running" : server_->outcome())
                  << ". Its standard error:\n"
                  << server_->errors().substr(0, 16 * kib);
    }
    if (!seed_.empty()) {
        const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
        std::cout << "--- faults were injected with seed " << seed_ << ". To repeat them:\n";
        for (const char* name : {"SIO_SERVER", "SIO_CHAPTER", "SIO_PROVIDER", "SIO_FAULTS"}) {
            std::cout << name << "='" << setting(name) << "' ";
        }
        std::cout << "SIO_SEED=" << seed_ << " " << fs::read_symlink("/proc/self/exe")
                  << " --gtest_filter=" << test.test_suite_name() << "." << test.name() << "\n";
    }
    std::cout << std::flush;
}

}  // namespace sio::test
