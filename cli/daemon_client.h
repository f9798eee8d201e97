#pragma once

#include <string>

#include "model/result.h"
#include "model/time.h"

namespace rdmawatch {

// One HTTP request to the daemon's Unix socket; gives the body of a 200 answer. When no daemon is there, the
// error's code is ENOENT or ECONNREFUSED.
Result<std::string> ask_daemon(const std::string& socket, const std::string& target, Duration patience);

}  // namespace rdmawatch
