#pragma once

#include <string>

#include "model/descriptor.h"
#include "model/time.h"

namespace rdmawatch {

// Lets one thread sleep until a file is written, replaced or removed, or another thread wakes it.
class FileWatch {
 public:
  explicit FileWatch(const std::string& path);

  // Call it before each look at the file: its folder may be new. False when a change would not end wait().
  bool renew();
  // Ends at once after a change or a wake() that no earlier wait has seen.
  void wait(Duration longest);
  void wake() const;

 private:
  bool take_changes();

  std::string folder_;
  std::string name_;
  Descriptor changes_;
  Descriptor wakes_;
  int watch_ = -1;
};

}  // namespace rdmawatch
