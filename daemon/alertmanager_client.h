#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "config/settings.h"
#include "model/result.h"
#include "model/time.h"

namespace rdmawatch {

struct AlertmanagerUrl {
  std::string text;  // as the settings give it
  bool tls = false;
  std::string authority;
  std::string host;
  std::uint16_t port = 0;
  std::string target;  // ends in /api/v2/alerts

  static Result<AlertmanagerUrl> parse(const std::string& text);
};

// Whether the files of passwords, tokens and certificates can be used now.
Status check_alertmanager_files(const AlertmanagerSettings& settings);

struct PushReceipt {
  std::optional<Duration> skew;  // how far its clock is ahead of ours, to within a second
};

// Blocks: the answer may take `patience`, and connecting half of that. It reads the files anew, so that they
// can be rotated.
Result<PushReceipt> post_alerts(const AlertmanagerUrl& url, const AlertmanagerSettings& settings,
                                const std::string& body, Duration patience);

}  // namespace rdmawatch
