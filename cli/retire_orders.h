#pragma once

#include <cstdint>
#include <string>

#include "cli/local_reading.h"

namespace rdmawatch {

enum class RetireAction : std::uint8_t { Retire, Undo, Forget };

// Changes `reading.retirements`, and gives a sentence that says what it did. `name` is "device" or
// "device/port", where the device is a present, remembered or retired one, by its name or PCI address.
Result<std::string> apply_retire_order(LocalReading& reading, RetireAction action, const std::string& name);

std::string name_of(const NamedPort& port);

}  // namespace rdmawatch
