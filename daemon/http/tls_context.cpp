#include "daemon/http/tls_context.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "model/text_file.h"

namespace rdmawatch {
namespace {

template <typename Object, auto Free>
using OpenSslOwner = std::unique_ptr<Object, std::integral_constant<decltype(Free), Free>>;
using OwnedCertificate = OpenSslOwner<X509, &::X509_free>;

OpenSslOwner<BIO, &::BIO_free> reader_of(const Pem& pem) {
  return OpenSslOwner<BIO, &::BIO_free>(
      ::BIO_new_mem_buf(pem.text.data(), static_cast<int>(pem.text.size())));
}

// Otherwise OpenSSL asks for a passphrase on the terminal.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

Error pem_error(const Pem& pem, std::string_view problem) {
  return {fmt::format("{}: {} ({})", pem.origin, problem, take_openssl_reason())};
}

Result<std::vector<OwnedCertificate>> certificates_in(const Pem& pem) {
  const auto reader = reader_of(pem);
  std::vector<OwnedCertificate> certificates;
  while (X509* certificate = ::PEM_read_bio_X509(reader.get(), nullptr, no_passphrase, nullptr)) {
    certificates.emplace_back(certificate);
  }
  if (ERR_GET_REASON(::ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return pem_error(pem, "a certificate is damaged");
  }
  if (certificates.empty()) return pem_error(pem, "it holds no certificate in PEM form");
  ::ERR_clear_error();
  return certificates;
}

Status use_identity(SSL_CTX* context, const Pem& certificate, const Pem& key) {
  const auto chain = certificates_in(certificate);
  if (!chain) return chain.error();
  for (const OwnedCertificate& link : *chain) {
    const long taken = link == chain->front() ? ::SSL_CTX_use_certificate(context, link.get())
                                              : SSL_CTX_add1_chain_cert(context, link.get());
    if (taken != 1) return pem_error(certificate, "the certificate cannot be used");
  }
  const OpenSslOwner<EVP_PKEY, &::EVP_PKEY_free> secret(
      ::PEM_read_bio_PrivateKey(reader_of(key).get(), nullptr, no_passphrase, nullptr));
  if (!secret) return pem_error(key, "it holds no unencrypted private key in PEM form");
  if (::SSL_CTX_use_PrivateKey(context, secret.get()) != 1 || ::SSL_CTX_check_private_key(context) != 1) {
    return pem_error(key, "the key does not belong to " + certificate.origin);
  }
  return {};
}

Status trust_authorities(SSL_CTX* context, const Pem& pem) {
  const auto authorities = certificates_in(pem);
  if (!authorities) return authorities.error();
  for (const OwnedCertificate& authority : *authorities) {
    if (::X509_STORE_add_cert(::SSL_CTX_get_cert_store(context), authority.get()) != 1 ||
        ::SSL_CTX_add_client_CA(context, authority.get()) != 1) {
      return pem_error(pem, "a certificate cannot be used");
    }
  }
  // As in Go, whatever the file holds is trusted, also an intermediate authority.
  ::X509_VERIFY_PARAM_set_flags(::SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  return {};
}

std::string alternative_name_text(const GENERAL_NAME* name) {
  int type = 0;
  const auto* value = static_cast<const ASN1_STRING*>(::GENERAL_NAME_get0_value(name, &type));
  if (type != GEN_DNS && type != GEN_EMAIL && type != GEN_URI && type != GEN_IPADD) return {};
  std::string bytes(reinterpret_cast<const char*>(::ASN1_STRING_get0_data(value)),
                    ::ASN1_STRING_length(value));
  if (type != GEN_IPADD) return bytes;
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (bytes.size() == sizeof(in_addr)) ::inet_ntop(AF_INET, bytes.data(), text.data(), text.size());
  if (bytes.size() == sizeof(in6_addr)) ::inet_ntop(AF_INET6, bytes.data(), text.data(), text.size());
  return text.data();
}

bool bears_one_of(const X509* certificate, const std::vector<std::string>& allowed) {
  const OpenSslOwner<GENERAL_NAMES, &::GENERAL_NAMES_free> names(
      static_cast<GENERAL_NAMES*>(::X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)));
  for (int index = 0; index < sk_GENERAL_NAME_num(names.get()); ++index) {
    const std::string name = alternative_name_text(sk_GENERAL_NAME_value(names.get(), index));
    if (!name.empty() && std::find(allowed.begin(), allowed.end(), name) != allowed.end()) return true;
  }
  return false;
}

int judge_client_certificate(X509_STORE_CTX* chain, void* argument) {
  const auto& policy = *static_cast<const ClientCertificatePolicy*>(argument);
  if (policy.verified && ::X509_verify_cert(chain) != 1) return 0;
  if (policy.allowed_names.empty() || bears_one_of(::X509_STORE_CTX_get0_cert(chain), policy.allowed_names)) {
    return 1;
  }
  ::X509_STORE_CTX_set_error(chain, X509_V_ERR_CERT_REJECTED);
  return 0;
}

}  // namespace

std::string take_openssl_reason() {
  const char* reason = ::ERR_reason_error_string(::ERR_peek_error());
  ::ERR_clear_error();
  return reason != nullptr ? reason : "no reason given";
}

Result<Pem> Pem::read(const std::string& path) {
  constexpr std::size_t kMaxPemBytes = std::size_t{4} << 20U;
  if (path.empty()) return Pem{};
  auto text = read_text_file(path, kMaxPemBytes);
  if (!text) return text.error();
  return Pem{path, std::move(*text)};
}

TlsContext::TlsContext(TlsRole role)
    : context_(::SSL_CTX_new(role == TlsRole::Server ? ::TLS_server_method() : ::TLS_client_method()),
               &::SSL_CTX_free) {}

Result<std::shared_ptr<const TlsContext>> TlsContext::make(TlsRole role, const TlsOptions& options) {
  // A push may still be under way on another thread when the process ends.
  ::OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, nullptr);
  ::ERR_clear_error();
  auto made = std::make_shared<TlsContext>(role);
  SSL_CTX* context = made->get();
  if (context == nullptr) return Error{"cannot set up TLS: " + take_openssl_reason()};
  Status outcome = made->set_protocol(options);
  if (outcome && options.certificate.given())
    outcome = use_identity(context, options.certificate, options.key);
  if (outcome && options.authorities.given()) outcome = trust_authorities(context, options.authorities);
  if (!outcome) return outcome.error();
  if (role == TlsRole::Server) {
    made->set_client_policy(options.clients);
  } else {
    if (!options.authorities.given()) ::SSL_CTX_set_default_verify_paths(context);
    ::SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  }
  return std::shared_ptr<const TlsContext>(std::move(made));
}

Status TlsContext::set_protocol(const TlsOptions& options) {
  // No session is resumed, so every connection meets the certificates that are in force.
  ::SSL_CTX_set_options(get(), SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  ::SSL_CTX_set_num_tickets(get(), 0);
  SSL_CTX_set_session_cache_mode(get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_mode(get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
  if (options.prefer_server_ciphers) ::SSL_CTX_set_options(get(), SSL_OP_CIPHER_SERVER_PREFERENCE);
  if (SSL_CTX_set_min_proto_version(get(), std::max(options.min_version, TLS1_2_VERSION)) != 1 ||
      SSL_CTX_set_max_proto_version(get(), options.max_version) != 1) {
    return Error{"OpenSSL refuses the TLS versions: " + take_openssl_reason()};
  }
  if (!options.cipher_suites.empty() &&
      ::SSL_CTX_set_cipher_list(get(), options.cipher_suites.c_str()) != 1) {
    return Error{"OpenSSL refuses the cipher suites: " + take_openssl_reason()};
  }
  if (std::string curves = options.curves;
      !curves.empty() && SSL_CTX_set1_groups_list(get(), curves.data()) != 1) {
    return Error{"OpenSSL refuses the curves: " + take_openssl_reason()};
  }
  return {};
}

void TlsContext::set_client_policy(const ClientCertificatePolicy& policy) {
  if (!policy.requested) return;
  clients_ = policy;
  ::SSL_CTX_set_verify(get(), SSL_VERIFY_PEER | (policy.required ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0),
                       nullptr);
  ::SSL_CTX_set_cert_verify_callback(get(), judge_client_certificate, &clients_);
}

}  // namespace rdmawatch
