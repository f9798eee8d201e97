#include "mesh/control/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>
#include <utility>

namespace rdmawatch {
namespace {

constexpr const char* kCipherName = "TLS_AES_128_GCM_SHA256";
constexpr std::array<unsigned char, 2> kCipherCode{0x13, 0x01};

SSL_SESSION* session_from_key(SSL* connection, const MeshKey& key) {
  std::unique_ptr<SSL_SESSION, decltype(&SSL_SESSION_free)> session(SSL_SESSION_new(), &SSL_SESSION_free);
  const SSL_CIPHER* const cipher = SSL_CIPHER_find(connection, kCipherCode.data());
  const bool made = session && cipher != nullptr &&
                    SSL_SESSION_set1_master_key(session.get(), key.secret.data(), key.secret.size()) == 1 &&
                    SSL_SESSION_set_cipher(session.get(), cipher) == 1 &&
                    SSL_SESSION_set_protocol_version(session.get(), TLS1_3_VERSION) == 1;
  return made ? session.release() : nullptr;
}

Error last_tls_error() {
  const char* const reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return {std::string("TLS: ") + (reason == nullptr ? "the stream ended" : reason)};
}

}  // namespace

struct TlsCallbacks {
  static TlsStream& stream_of(SSL* connection) {
    return *static_cast<TlsStream*>(SSL_get_app_data(connection));
  }

  static int offer_key(SSL* connection, const EVP_MD* /*digest*/, const unsigned char** identity,
                       std::size_t* length, SSL_SESSION** session) {
    TlsStream& stream = stream_of(connection);
    stream.key_ = &stream.keys_->all().front();
    *identity = reinterpret_cast<const unsigned char*>(stream.key_->identity.data());
    *length = stream.key_->identity.size();
    *session = session_from_key(connection, *stream.key_);
    return *session == nullptr ? 0 : 1;
  }

  static int find_key(SSL* connection, const unsigned char* identity, std::size_t length,
                      SSL_SESSION** session) {
    TlsStream& stream = stream_of(connection);
    stream.key_ = stream.keys_->find({reinterpret_cast<const char*>(identity), length});
    stream.met_unknown_key_ = stream.key_ == nullptr;
    *session = stream.key_ == nullptr ? nullptr : session_from_key(connection, *stream.key_);
    return *session == nullptr ? 0 : 1;
  }
};

void FreeTls::operator()(SSL_CTX* context) const { SSL_CTX_free(context); }
void FreeTls::operator()(SSL* connection) const { SSL_free(connection); }

TlsKeys::TlsKeys(MeshKeys keys) : keys_(std::move(keys)), context_(SSL_CTX_new(TLS_method())) {
  SSL_CTX* const context = context_.get();
  if (context == nullptr || SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) != 1 ||
      SSL_CTX_set_ciphersuites(context, kCipherName) != 1) {
    context_.reset();  // every stream then fails, and says so
    return;
  }
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_psk_use_session_callback(context, &TlsCallbacks::offer_key);
  SSL_CTX_set_psk_find_session_callback(context, &TlsCallbacks::find_key);
}

const MeshKey* TlsKeys::find(std::string_view identity) const {
  for (const MeshKey& key : keys_) {
    if (key.identity == identity) return &key;
  }
  return nullptr;
}

TlsStream::TlsStream(std::shared_ptr<const TlsKeys> keys, Side side)
    : keys_(std::move(keys)), connection_(SSL_new(keys_->context())) {
  SSL* const connection = connection_.get();
  if (connection == nullptr) return;
  SSL_set_bio(connection, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  SSL_set_app_data(connection, this);
  if (side == Side::Answering) {
    SSL_set_accept_state(connection);
  } else {
    // No authority is trusted, so a server that offers a certificate in place of the key fails.
    SSL_set_verify(connection, SSL_VERIFY_PEER, nullptr);
    SSL_set_connect_state(connection);
  }
}

bool TlsStream::starts_record(char first_byte) {
  return first_byte == SSL3_RT_HANDSHAKE || first_byte == SSL3_RT_ALERT;
}

Status TlsStream::advance() {
  SSL* const connection = connection_.get();
  if (connection == nullptr) return Error{"TLS: OpenSSL offers no TLS 1.3 with AES-128-GCM"};
  ERR_clear_error();
  if (!established_) {
    const int outcome = SSL_do_handshake(connection);
    if (outcome != 1) {
      return SSL_get_error(connection, outcome) == SSL_ERROR_WANT_READ ? Status() : last_tls_error();
    }
    if (key_ == nullptr || SSL_session_reused(connection) != 1) return Error{"TLS: the key was not used"};
    established_ = true;
  }
  const std::string plain = std::exchange(unsent_, {});
  if (!plain.empty() && SSL_write(connection, plain.data(), static_cast<int>(plain.size())) <= 0) {
    return last_tls_error();
  }
  return {};
}

Status TlsStream::receive(std::string_view bytes, std::string& plain) {
  if (connection_ &&
      BIO_write(SSL_get_rbio(connection_.get()), bytes.data(), static_cast<int>(bytes.size())) <= 0) {
    return last_tls_error();
  }
  if (Status advanced = advance(); !advanced || !established_) return advanced;
  std::array<char, 4096> chunk;
  int count = 0;
  while ((count = SSL_read(connection_.get(), chunk.data(), chunk.size())) > 0) {
    plain.append(chunk.data(), count);
  }
  const int problem = SSL_get_error(connection_.get(), count);
  return problem == SSL_ERROR_WANT_READ || problem == SSL_ERROR_ZERO_RETURN ? Status() : last_tls_error();
}

Status TlsStream::send(std::string_view plain) {
  unsent_ += plain;
  return advance();
}

void TlsStream::append_output(std::string& bytes) {
  if (!connection_) return;
  std::array<char, 4096> chunk;
  int count = 0;
  while ((count = BIO_read(SSL_get_wbio(connection_.get()), chunk.data(), chunk.size())) > 0) {
    bytes.append(chunk.data(), count);
  }
}

std::string_view TlsStream::key_identity() const {
  return established_ ? std::string_view(key_->identity) : std::string_view();
}

}  // namespace rdmawatch
