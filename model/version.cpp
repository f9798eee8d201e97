#include "model/version.h"

namespace rdmawatch {

std::string_view version() { return RDMAWATCH_VERSION; }

}  // namespace rdmawatch
