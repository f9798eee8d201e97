#include "model/counter_name.h"

#include <mutex>
#include <unordered_set>

namespace rdmawatch {

CounterName::CounterName(const std::string& text) {
  struct Table {
    std::mutex mutex;
    std::unordered_set<std::string> names;
  };
  static Table& table = *new Table;  // never destroyed: a read that hangs may return during the exit
  const std::lock_guard lock(table.mutex);
  text_ = &*table.names.insert(text).first;
}

}  // namespace rdmawatch
