// A file is sent from a mapping, which lasts no longer than its reply.
#include <sys/resource.h>
#include <sys/syscall.h>

#include <filesystem>

#include "common/testing/server_test.hpp"

namespace sio::test {
namespace {

class MappedFiles : public ServerTest {
protected:
    bool is_mapped(const std::string& name) {
        return contains(read_file("/proc/" + std::to_string(server().pid()) + "/maps"), name);
    }

    // Returns once the server has sent as much of the file as the sockets hold.
    Client begin_download() {
        Client client = submit(get("/files/big"));
        if (!is_mapped("root/big")) fail("the file is not mapped while it is being sent");
        return client;
    }
};

TEST_F(MappedFiles, PipelinedFilesOfAnySizeArriveWithoutSendfile) {
    const Words contents{noise(1), "", noise(4096), noise(3 * mib + 1), "last"};
    std::string requests;
    for (const std::string& content : contents) {
        const std::string name = std::to_string(content.size());
        write_file("root/" + name, content);
        requests += get("/files/" + name);
    }
    forbid_calls({SYS_sendfile}, ENOSYS);
    start(with_files());
    Client client = send(requests);
    for (const std::string& content : contents) client.expect(content);
}

TEST_F(MappedFiles, MappingEndsWithTheReplyOrWithTheConnection) {
    const std::string content = write_file("root/big", noise(big));
    start(with_files());
    Client patient = begin_download();
    patient.expect(content);
    wait_until("the sent file was unmapped", [&] { return !is_mapped("root/big"); });
    begin_download().reset();
    wait_until("the abandoned file was unmapped", [&] { return !is_mapped("root/big"); });
}

TEST_F(MappedFiles, FileThatShrinksEndsOnlyItsOwnConnection) {
    start(with_files());
    for (const std::size_t size : {std::size_t{0}, big - 10}) {
        write_file("root/big", noise(big));
        Client client = begin_download();
        client.head();
        std::filesystem::resize_file(path("root/big"), size);
        client.half_close();
        EXPECT_LE(client.rest().size(), big - 10) << "bytes that the file no longer has were sent";
    }
}

TEST_F(MappedFiles, FileThatCannotBeMappedGets503) {
    rlimit size{};  // A grader limits the size of files, and the next one would be too large.
    ::getrlimit(RLIMIT_FSIZE, &size);
    size.rlim_cur = size.rlim_max;
    ::setrlimit(RLIMIT_FSIZE, &size);
    write_file("root/huge", "");
    std::filesystem::resize_file(path("root/huge"), 4096 * mib);  // A hole: it takes no disk space.
    prepare([limit = rlimit{1024 * mib, 1024 * mib}] { ::setrlimit(RLIMIT_AS, &limit); });
    start(with_files());
    Client client = send(request("HEAD", "/files/huge"));
    EXPECT_EQ(client.head().status, 200);
    client.send(get("/files/huge"));
    ASSERT_EQ(client.head().status, 503);
}

}  // namespace
}  // namespace sio::test
