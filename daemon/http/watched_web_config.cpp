#include <algorithm>
#include <cerrno>
#include <utility>

#include <spdlog/spdlog.h>

#include "daemon/http/web_config.h"
#include "model/file_fingerprint.h"

namespace rdmawatch {

Status WatchedWebConfig::load(const std::string& path) {
  std::vector<FileStamp> stamps;
  auto loaded = load_web_config(path, stamps);
  if (!loaded) return loaded.error();
  path_ = path;
  stamps_ = std::move(stamps);
  config_ = std::move(*loaded);
  return {};
}

const WebConfig& WatchedWebConfig::current() {
  const auto changed = [](const FileStamp& stamp) {
    return file_fingerprint(stamp.path) != stamp.fingerprint;
  };
  if (!try_again_ && std::none_of(stamps_.begin(), stamps_.end(), changed)) return config_;
  const Status outcome = reload();
  try_again_ = !outcome && (outcome.error().code == EMFILE || outcome.error().code == ENFILE);
  if (outcome) {
    spdlog::info("read the changed web configuration {}", path_);
    complaint_.clear();
  } else if (complaint_ != outcome.error().message) {
    complaint_ = outcome.error().message;
    spdlog::error("keeping the earlier web configuration: {}", complaint_);
  }
  return config_;
}

Status WatchedWebConfig::reload() {
  stamps_.clear();
  auto loaded = load_web_config(path_, stamps_);
  if (!loaded) return loaded.error();
  // A file is cut short for a moment while it is rewritten, and that must not let everyone in.
  if (loaded->users.empty() && !config_.users.empty()) {
    return Error{path_ + ": turning passwords off takes a restart"};
  }
  if (static_cast<bool>(loaded->tls) != static_cast<bool>(config_.tls)) {
    return Error{path_ + ": turning TLS on or off takes a restart"};
  }
  config_ = std::move(*loaded);
  return {};
}

}  // namespace rdmawatch
