#pragma once

#include <cstddef>
#include <list>

#include "daemon/http/web_session.h"

namespace rdmawatch {

// Accepts one audience's clients. When there is no room, or no descriptor, the session that has been of no
// use for longest makes way, so a newcomer is always served.
class WebAcceptor {
 public:
  WebAcceptor(WebSite& site, Audience audience, std::size_t max_sessions);

  void add(Descriptor listener);

 private:
  struct Entrance {
    Entrance(EventLoop& loop, Descriptor listener);

    Descriptor socket;
    Readiness readiness;
    Alarm pause;
  };

  void await_client(Entrance& entrance);
  void accept_client(Entrance& entrance);
  bool evict_idlest();
  void keep_spare();

  WebSite& site_;
  Audience audience_;
  std::size_t max_sessions_;
  Descriptor spare_;  // given up for a client when the process has no other
  std::list<Entrance> entrances_;
  std::list<WebSession> sessions_;
};

}  // namespace rdmawatch
