#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>

#include "mesh/control.h"
#include "simulator/scheduler.h"

namespace rdmawatch::sim {

class SimulatedControl;

// The management network, which never fails: it only finds hosts by name.
struct Switchboard {
  Scheduler& scheduler;
  std::unordered_map<std::string, SimulatedControl*> hosts;
  SessionId last_session = 0;
};

// One host's TCP sessions. It must outlive the scheduler's last run.
class SimulatedControl final : public Control {
 public:
  using Sink = std::function<void(const ControlEvent&)>;
  enum class State : std::uint8_t {
    PoweredOff,  // silence
    NoDaemon,    // connections are reset
    Stopped,     // open sessions stay open, and no new one gets its greeting
    Listening,
  };

  SimulatedControl(Switchboard& board, std::string name, Sink sink);

  SessionId dial(const Member& member) override;
  void send(SessionId id, Message message) override;
  void close(SessionId id) override;

  void set_state(State state);
  [[nodiscard]] bool is_open(SessionId id) const { return sessions_.contains(id); }

 private:
  void answer(SimulatedControl& caller, SessionId id);
  void deliver(Duration delay, SessionId id, ControlEvent event);

  Switchboard& board_;
  std::string name_;
  Sink sink_;
  State state_ = State::PoweredOff;
  std::map<SessionId, SimulatedControl*> sessions_;  // both ends use one id
};

}  // namespace rdmawatch::sim
