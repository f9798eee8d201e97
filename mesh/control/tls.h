#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "mesh/control/keys.h"
#include "model/result.h"

struct ssl_ctx_st;
struct ssl_st;

// TLS 1.3 with pre-shared keys and no certificates, from bytes to bytes.
namespace rdmawatch {

enum class Side : std::uint8_t { Dialling, Answering };

struct FreeTls {
  void operator()(ssl_ctx_st* context) const;
  void operator()(ssl_st* connection) const;
};

class TlsKeys {
 public:
  explicit TlsKeys(MeshKeys keys);

  [[nodiscard]] const MeshKeys& all() const { return keys_; }
  [[nodiscard]] const MeshKey* find(std::string_view identity) const;
  [[nodiscard]] ssl_ctx_st* context() const { return context_.get(); }

 private:
  MeshKeys keys_;
  std::unique_ptr<ssl_ctx_st, FreeTls> context_;
};

class TlsStream {
 public:
  TlsStream(std::shared_ptr<const TlsKeys> keys, Side side);
  TlsStream(const TlsStream&) = delete;
  TlsStream& operator=(const TlsStream&) = delete;

  // Whether the first byte of a connection is that of a TLS record.
  static bool starts_record(char first_byte);

  // Takes bytes from the network, and appends what they decrypt to.
  Status receive(std::string_view bytes, std::string& plain);
  // What is sent before the handshake ends waits for it.
  Status send(std::string_view plain);
  void append_output(std::string& bytes);

  // The key that both sides have proved to hold; empty until then.
  [[nodiscard]] std::string_view key_identity() const;
  [[nodiscard]] bool met_unknown_key() const { return met_unknown_key_; }

 private:
  friend struct TlsCallbacks;

  Status advance();

  std::shared_ptr<const TlsKeys> keys_;
  std::unique_ptr<ssl_st, FreeTls> connection_;
  const MeshKey* key_ = nullptr;
  std::string unsent_;
  bool established_ = false;
  bool met_unknown_key_ = false;
};

}  // namespace rdmawatch
