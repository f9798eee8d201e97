#pragma once

#include <string>

namespace rdmawatch {

// Differs whenever the file was written, replaced, removed or given other permissions.
std::string file_fingerprint(const std::string& path);

}  // namespace rdmawatch
