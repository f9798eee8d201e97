#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "daemon/http/messages.h"
#include "daemon/http/tls_context.h"
#include "model/result.h"

namespace rdmawatch {

using PasswordHashes = std::map<std::string, std::string>;  // by user

// A file in the format of the Prometheus exporters' --web.config.file.
struct WebConfig {
  std::shared_ptr<const TlsContext> tls;  // null: plain HTTP
  HttpHeaders headers;
  PasswordHashes users;
};

// A file as it was just before it was read.
struct FileStamp {
  std::string path;
  std::string fingerprint;
};

// Adds each file that it tries to read to `stamps`, also when it then fails.
Result<WebConfig> load_web_config(const std::string& path, std::vector<FileStamp>& stamps);

// The web configuration in force, which follows its file, certificates and keys.
class WatchedWebConfig {
 public:
  Status load(const std::string& path);
  // A change that cannot be used is logged once, and leaves the earlier configuration in force.
  const WebConfig& current();

 private:
  Status reload();

  std::string path_;
  WebConfig config_;
  std::vector<FileStamp> stamps_;
  bool try_again_ = false;
  std::string complaint_;
};

}  // namespace rdmawatch
