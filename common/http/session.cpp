#include "common/http/session.hpp"

#include "common/http/decoder.hpp"
#include "common/http/encoder.hpp"
#include "common/http/output.hpp"
#include "common/http/spares.hpp"

namespace sio::http {
namespace {

constexpr int requests_per_batch = 64;  // Then other connections get the thread.
constexpr std::size_t max_spare_bytes = 32 * 1024;
constexpr auto drain_time = std::chrono::seconds(2);

// Some clients end a body with this. Neither it nor a part of it begins a request.
constexpr std::string_view stray_line_end = "\r\n";

}  // namespace

// All that a connection needs only while bytes are passing through it.
struct Session::Workspace {
    Bytes input;
    std::string_view unread;   // The end of `input` that the decoder has not taken.
    bool fresh = false;        // Some of that is new to the decoder.
    bool has_request = false;  // The decoder holds a whole request, which has no response yet.
    bool refused = false;      // The decoder stopped in the middle of something.
    int batch = 0;             // Replies encoded since the output was last empty.
    bool slow_batch = false;   // One of those was to a slow request.
    Deadline head_deadline = never;
    std::optional<long> owed;  // After stop(): bytes that came in time, and are not decoded yet.
    Decoder decoder;
    Output output;

    bool owes_a_request() const { return *owed > std::ssize(stray_line_end); }
    bool is_blank() const { return unread.empty() && !decoder.in_body() && !refused && !owed; }
    std::size_t capacity() const {
        return input.capacity() + output.capacity() + decoder.request.body.capacity();
    }
};

Session::Session(ConnectionId id, const Rules& rules) : rules_(rules), id_(id) {
    trace::note("accept", id_);
}

Session::~Session() {
    trace::note("close", id_);
}

void Session::receive(std::string_view bytes) {
    if (is_over()) return;
    if (!work_) work_ = Spares<Workspace>::borrow();
    work_->input.erase(0, work_->input.size() - work_->unread.size());
    work_->unread = work_->input.append(bytes);
    work_->fresh = true;
    received_ += bytes.size();
}

Request* Session::decode() {
    if (has_input() && !batch_is_full() && (work_->has_request || parse_request())) {
        // A slow request waits for the replies that are ready, so that it delays none of them.
        Request& request = work_->decoder.request;
        if (!request.slow || work_->output.empty()) return &request;
    }
    note_progress();
    return nullptr;
}

bool Session::batch_is_full() const {
    if (work_->batch == 0) return false;
    return work_->batch >= requests_per_batch || work_->slow_batch || work_->output.full() ||
           budget::is_spent();
}

bool Session::parse_request() {
    trace::Span span("decode", id_);
    if (work_->input.size() > budget::small && budget::is_spent()) {
        refuse(refusal(503, "the server has no memory to spare"));
        return false;
    }
    Decoder& decoder = work_->decoder;
    const long before = std::ssize(work_->unread);
    const Decoder::Result result = decoder.decode(work_->unread);
    if (work_->owed) *work_->owed -= before - std::ssize(work_->unread);
    work_->has_request = result == Decoder::Result::complete;
    work_->fresh = work_->has_request && !work_->unread.empty();
    if (result == Decoder::Result::expects_continue) {
        work_->output.append("HTTP/1.1 100 Continue\r\n\r\n");
    }
    if (result == Decoder::Result::refused) refuse(std::move(decoder.error));
    if (!work_->has_request) return false;

    span.describe(decoder.request.path);
    decoder.request.connection = id_;
    decoder.request.slow = rules_.is_slow(decoder.request);
    work_->head_deadline = never;
    return true;
}

void Session::encode(Response&& response) {
    trace::Span span("encode", id_);
    span.describe(response.status);
    Framing framing = work_->decoder.framing;
    if (response.stream || (work_->owed && !work_->owes_a_request())) framing.keep_alive = false;
    const int status = response.status;
    if (status == no_reply) framing.keep_alive = false;
    if (status != no_reply) encode_response(std::move(response), framing, work_->output);
    work_->has_request = false;
    work_->slow_batch = work_->decoder.request.slow;
    ++work_->batch;
    if (framing.keep_alive) return;

    client_may_send_ = !(status == 200 && client_is_done());
    work_->unread = {};
    work_->fresh = false;
    source_.reset();
}

// The client said that this request was its last, nothing followed it, and the reply is quick and
// small. Draining would then cost three system calls and protect nothing.
bool Session::client_is_done() const {
    const Decoder& decoder = work_->decoder;
    return !decoder.framing.keep_alive && work_->unread.empty() && !work_->output.full() &&
           decoder.request.method != Method::post && !decoder.request.slow;
}

// Answers input that never became a request. Nothing can follow it, as its end is unknown.
void Session::refuse(Response&& response) {
    work_->refused = true;
    work_->decoder.framing.keep_alive = false;
    encode(std::move(response));
    Bytes().swap(work_->input);
    Bytes().swap(work_->decoder.request.body);
}

Chunk Session::output() {
    return work_->output.front();
}

void Session::sent(std::size_t count) {
    work_->output.consume(count);
    if (work_->output.empty()) work_->batch = 0;
    note_progress();
}

// Starts the wait for the client afresh, and lets go of the workspace if nothing is left in it.
void Session::note_progress() {
    last_progress_ = Clock::now();
    if (!work_ || has_output() || has_input()) return;
    // A head's deadline is set once, so trickling its bytes does not put it off.
    if (mid_request() && !work_->decoder.in_body() && work_->head_deadline == never) {
        work_->head_deadline = last_progress_ + rules_.header_timeout;
    }
    if (work_->is_blank() && work_->capacity() <= max_spare_bytes && budget::is_ample()) {
        Spares<Workspace>::give_back(std::move(work_));
    } else if (work_->is_blank() || is_over()) {
        work_ = nullptr;
    }
}

bool Session::has_output() const {
    return work_ && !work_->output.empty();
}

bool Session::has_input() const {
    return work_ && (work_->fresh || work_->has_request);
}

bool Session::mid_request() const {
    return work_ && !is_over() &&
           (work_->decoder.in_body() || !stray_line_end.starts_with(work_->unread));
}

Deadline Session::deadline() const {
    const Deadline idle = last_progress_ + rules_.idle_timeout;
    if (has_output()) return idle;
    if (is_over()) return last_progress_ + drain_time;
    return work_ && !work_->decoder.in_body() ? std::min(idle, work_->head_deadline) : idle;
}

void Session::time_out() {
    trace::note("time-out", id_);
    refuse(refusal(408, "the request did not arrive in time"));
    note_progress();
}

void Session::stop(std::uint64_t arrived) {
    if (is_over() || (work_ && work_->owed)) return;
    if (!work_) work_ = Spares<Workspace>::borrow();
    const auto in_socket = static_cast<std::int32_t>(arrived - received_);
    work_->owed = std::ssize(work_->unread) + std::max(in_socket, 0);
    if (work_->has_request || mid_request() || work_->owes_a_request()) return;
    work_->fresh = false;
    client_may_send_ = has_output();
    source_.reset();
}

}  // namespace sio::http
