#include "mesh/protocol/defect_check.h"

#include <utility>

namespace rdmawatch {
namespace {

// One failure may be the edge of an outage, or bad luck on a lossy path.
constexpr int kStrikesNeeded = 2;

}  // namespace

bool DefectCheck::advance(const LinkPlan& plan, Instant path_worked, bool may_open) {
  if (trial_) {
    trial_->check_deadline();
    if (trial_->outcome() == Link::Outcome::Pending) return true;
    if (!take_outcome(*plan.port)) return false;
  }
  if (!confirmed_ && strikes_ >= kStrikesNeeded && path_worked >= last_strike_) {
    confirmed_ = true;
    context_.news = true;
  }
  const bool port_recovered = confirmed_ && plan.port->recovered > last_strike_;
  if (may_open && (context_.now >= due_ || port_recovered)) {
    LinkPlan trial = plan;
    trial.flow_label = flow_label_;
    trial.largest = size_;
    trial_ = std::make_unique<Link>(context_, std::move(trial));
  }
  return true;
}

bool DefectCheck::take_outcome(LocalPort& port) {
  const std::unique_ptr<Link> trial = std::move(trial_);
  if (trial->outcome() == Link::Outcome::Passed) {
    if (confirmed_) {
      port.note_recovery(context_.now);
      context_.news = true;
    }
    return false;
  }
  const bool strike = trial->outcome() == Link::Outcome::Failed &&
                      trial->cause() == FailureCause::NoAcknowledgement && trial->size() == size_;
  if (!strike && !confirmed_) return false;
  last_strike_ = context_.now;
  if (strikes_ < kStrikesNeeded) ++strikes_;
  due_ = strikes_ < kStrikesNeeded ? context_.now : port.book_retry(context_.now + kRetrySpacing);
  return true;
}

std::optional<PathDefect> DefectCheck::defect() const {
  if (!confirmed_) return std::nullopt;
  return PathDefect{.flow_label = flow_label_, .full_size_only = size_ == BeatSize::Full};
}

}  // namespace rdmawatch
