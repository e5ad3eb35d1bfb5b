#include "common/net/stop_signal.hpp"

#include <sys/eventfd.h>

#include <csignal>

#include "common/net/errors.hpp"
#include "common/net/poll.hpp"

namespace sio {
namespace {

using namespace std::chrono_literals;

std::atomic<StopSignal*> installed = nullptr;  // A signal handler can reach only globals.

// A signal can interrupt any line of any thread, so nothing that this calls locks or allocates.
void on_signal(int number) {
    StopSignal* stop = installed;
    if (stop == nullptr) return;
    const int saved = errno;  // The interrupted code may be about to read it.
    if (number == SIGALRM && stop->overdue()) ::_exit(0);
    if (number == SIGINT && stop->raised()) stop->end_grace();
    stop->raise();
    errno = saved;
}

}  // namespace

StopSignal::StopSignal(Clock::duration grace)
    : grace_(grace), event_(check(::eventfd(0, EFD_CLOEXEC), "eventfd")) {
    check(::timer_create(CLOCK_MONOTONIC, nullptr, &last_resort_), "timer_create");
    installed = this;
    struct sigaction action{};
    action.sa_handler = on_signal;
    for (const int number : {SIGINT, SIGTERM, SIGALRM}) ::sigaction(number, &action, nullptr);
}

StopSignal::~StopSignal() {
    ::timer_delete(last_resort_);
    installed = nullptr;
}

void StopSignal::raise() {
    Deadline unset = never;
    if (!deadline_.compare_exchange_strong(unset, Clock::now() + grace_)) return;
    set_last_resort(grace_);
    ::eventfd_write(event_.fd(), 1);
}

void StopSignal::end_grace() {
    if (overdue()) return;
    deadline_ = Clock::now();
    set_last_resort(0s);
}

// A thread may be stuck where nothing reaches it, on a dead disk for instance. So SIGALRM ends the
// process shortly after the grace time, if it has not ended in good order by then.
void StopSignal::set_last_resort(Clock::duration grace) {
    const std::chrono::nanoseconds time = grace + 800ms;
    const itimerspec once{.it_value = {time / 1s, (time % 1s).count()}};
    ::timer_settime(last_resort_, 0, &once, nullptr);
}

void StopSignal::sleep(Clock::duration time) const {
    poll_one(raised() ? -1 : fd(), POLLIN, Clock::now() + time);  // A negative one is never ready.
}

}  // namespace sio
