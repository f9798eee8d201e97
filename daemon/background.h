#pragma once

#include <string>
#include <utility>

#include "mesh/io/workers.h"

namespace rdmawatch {

// Calls job() on a worker, then done(its result) on the loop, unless `workers` is destroyed first. Nothing
// waits for a job, so it must own all that it uses.
template <typename Job, typename Done>
void in_background(Workers& workers, const std::string& lane, Job job, Done done) {
  workers.run(lane, [job = std::move(job), done = std::move(done)]() -> Action {
    return [outcome = job(), done]() mutable { done(std::move(outcome)); };
  });
}

}  // namespace rdmawatch
