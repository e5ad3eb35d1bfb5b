// What no client can see, as the reactor is busy with the job anyway.
#include <gtest/gtest.h>

#include <atomic>
#include <latch>

#include "common/testing/check.hpp"
#include "worker_pool.hpp"

namespace sio::test {
namespace {

TEST(CallerRuns, WorkersGoOnMeanwhile) {
    std::latch callers_turn(1);
    std::atomic<bool> first_is_done = false;
    std::atomic<bool> went_on = false;
    WorkerPool pool({.workers = 1, .queue = 0, .when_full = WhenFull::caller_runs});
    pool.execute({.work = [&] { callers_turn.wait(); }, .done = [&] { first_is_done = true; }});
    const auto await_first = [&] {
        callers_turn.count_down();
        went_on = eventually([&] { return first_is_done.load(); });
    };
    pool.execute({.work = await_first, .done = [] {}});
    if (!callers_turn.try_wait()) callers_turn.count_down();  // Or the pool would never end.
    if (!went_on) fail("the worker's job was not done while the caller ran the second");
}

}  // namespace
}  // namespace sio::test
