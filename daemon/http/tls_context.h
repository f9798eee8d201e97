#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <openssl/ossl_typ.h>

#include "model/result.h"

namespace rdmawatch {

// Certificates or a key, and where they came from, for errors.
struct Pem {
  std::string origin;
  std::string text;

  // An empty path gives an empty Pem.
  static Result<Pem> read(const std::string& path);
  [[nodiscard]] bool given() const { return !origin.empty(); }
};

struct ClientCertificatePolicy {
  bool requested = false;
  bool required = false;
  bool verified = false;
  std::vector<std::string> allowed_names;  // subject alternative names; empty: any
};

struct TlsOptions {
  Pem certificate;
  Pem key;
  Pem authorities;  // a client without any trusts the system's
  ClientCertificatePolicy clients;
  int min_version = 0;        // OpenSSL's numbers; zero: TLS 1.2
  int max_version = 0;        // zero: the newest
  std::string cipher_suites;  // in OpenSSL's spelling; empty: its defaults
  std::string curves;
  bool prefer_server_ciphers = true;
};

enum class TlsRole : std::uint8_t { Server, Client };

// It must outlive the connections that use it.
class TlsContext {
 public:
  static Result<std::shared_ptr<const TlsContext>> make(TlsRole role, const TlsOptions& options);

  explicit TlsContext(TlsRole role);
  [[nodiscard]] SSL_CTX* get() const { return context_.get(); }

 private:
  Status set_protocol(const TlsOptions& options);
  void set_client_policy(const ClientCertificatePolicy& policy);

  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context_;
  ClientCertificatePolicy clients_;
};

// OpenSSL's reason for the latest failure on this thread. It clears the queue.
std::string take_openssl_reason();

}  // namespace rdmawatch
