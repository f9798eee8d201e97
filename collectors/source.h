#pragma once

#include <memory>
#include <string>

#include "collectors/tree_watch.h"

namespace rdmawatch {

// Where readings come from.
struct Source {
  std::string sysfs;
  std::string procfs;     // empty when there is none that belongs with `sysfs`
  bool live = false;      // `sysfs` is this machine's, so verbs, netlink and ioctls describe the same devices
  bool one_shot = false;  // read once, on behalf of the calling process
  std::shared_ptr<TreeWatch> watch = one_shot ? nullptr : std::make_shared<TreeWatch>();
};

}  // namespace rdmawatch
