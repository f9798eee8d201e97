#include "daemon/alertmanager_client.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "daemon/http/messages.h"
#include "daemon/http/web_sockets.h"
#include "daemon/http/web_stream.h"
#include "model/text.h"
#include "model/text_file.h"
#include "model/version.h"

namespace rdmawatch {
namespace {

constexpr std::string_view kAlertsRoute = "/api/v2/alerts";

Result<std::string> read_one_line_secret(const std::string& path) {
  constexpr std::size_t kMaxSecretBytes = 65536;
  const auto text = read_text_file(path, kMaxSecretBytes);
  if (!text) return text.error();
  const std::string_view secret = trim(*text);
  if (secret.empty()) return Error{path + " is empty"};
  if (secret.find_first_of("\r\n") != std::string_view::npos) return Error{path + " must hold one line"};
  return std::string(secret);
}

// The whole header line, or nothing.
Result<std::string> authorization_line(const AlertmanagerSettings& settings) {
  if (!settings.bearer_token_file.empty()) {
    const auto token = read_one_line_secret(settings.bearer_token_file);
    if (!token) return token.error().within("alertmanager.bearer_token_file");
    return fmt::format("Authorization: Bearer {}\r\n", *token);
  }
  if (settings.username.empty()) return std::string();
  const auto password =
      settings.password_file.empty() ? std::string() : read_one_line_secret(settings.password_file);
  if (!password) return password.error().within("alertmanager.password_file");
  return fmt::format("Authorization: {}\r\n", basic_authorization({settings.username, *password}));
}

Result<std::shared_ptr<const TlsContext>> alertmanager_tls(const AlertmanagerSettings& settings) {
  const auto authorities = Pem::read(settings.ca_file);
  if (!authorities) return authorities.error().within("alertmanager.ca_file");
  const auto certificate = Pem::read(settings.cert_file);
  if (!certificate) return certificate.error().within("alertmanager.cert_file");
  const auto key = Pem::read(settings.key_file);
  if (!key) return key.error().within("alertmanager.key_file");
  return TlsContext::make(TlsRole::Client,
                          {.certificate = *certificate, .key = *key, .authorities = *authorities});
}

Error no_answer_in_time() { return {"it did not answer in time", ETIMEDOUT}; }

Status send_request(WebStream& stream, std::string_view request, Instant deadline) {
  while (!request.empty()) {
    const auto count = stream.write({&request, 1});
    if (!count) return count.error();
    request.remove_prefix(*count);
    if (*count == 0 && !await_socket(stream.descriptor(), stream.wants_to_write(), deadline)) {
      return no_answer_in_time();
    }
  }
  return {};
}

Result<PushReceipt> judge_answer(std::string_view head, std::string_view start_of_body) {
  const auto answer = parse_answer(head);
  if (!answer) return answer.error().within("its answer is no HTTP");
  if (answer->status / 100 != 2) {
    return Error{
        std::string(trim(fmt::format("it answered {} {}", answer->status, printable(trim(start_of_body)))))};
  }
  if (!answer->date) return PushReceipt{};
  return PushReceipt{*answer->date - std::chrono::system_clock::now()};
}

Result<PushReceipt> receive_answer(WebStream& stream, Instant deadline) {
  std::string inbox;
  std::array<char, kMaxHttpHeadBytes> room;
  while (inbox.size() <= kMaxHttpHeadBytes) {
    const auto count = stream.read(room);
    if (!count) return count.error();
    inbox.append(room.data(), *count);
    if (const auto length = http_head_length(inbox, inbox.size() - *count)) {
      return judge_answer(std::string_view(inbox).substr(0, *length),
                          std::string_view(inbox).substr(*length));
    }
    if (*count == 0 && !await_socket(stream.descriptor(), stream.wants_to_write(), deadline)) {
      return no_answer_in_time();
    }
  }
  return Error{"the head of its answer is too long"};
}

}  // namespace

Result<AlertmanagerUrl> AlertmanagerUrl::parse(const std::string& text) {
  // Not quoted, since it would put the password in the log.
  if (text.find('@') != std::string::npos) {
    return Error{"alertmanager.urls: a URL holds credentials; use alertmanager.username and password_file"};
  }
  const Error malformed{fmt::format(
      "alertmanager.urls: \"{}\" is not of the form http[s]://HOST[:PORT][/PATH]", printable(text))};
  const auto is_plain = [](char letter) {
    return letter > ' ' && letter <= '~' && letter != '?' && letter != '#';
  };
  AlertmanagerUrl url{.text = text, .tls = text.starts_with("https://")};
  if (!(url.tls || text.starts_with("http://")) || !std::all_of(text.begin(), text.end(), is_plain))
    return malformed;
  const std::string rest = text.substr(text.find("//") + 2);
  url.authority = rest.substr(0, rest.find('/'));
  const auto place = parse_host_and_port(url.authority);
  if (!place || place->host.empty() || place->port == 0) return malformed;
  url.host = place->host;
  url.port = place->port.value_or(url.tls ? 443 : 80);
  url.target = rest.substr(url.authority.size());
  while (url.target.ends_with('/')) url.target.pop_back();
  if (!url.target.ends_with(kAlertsRoute)) url.target += kAlertsRoute;
  return url;
}

Status check_alertmanager_files(const AlertmanagerSettings& settings) {
  if (const auto line = authorization_line(settings); !line) return line.error();
  if (settings.ca_file.empty() && settings.cert_file.empty()) return {};
  if (const auto tls = alertmanager_tls(settings); !tls) return tls.error();
  return {};
}

Result<PushReceipt> post_alerts(const AlertmanagerUrl& url, const AlertmanagerSettings& settings,
                                const std::string& body, Duration patience) {
  const auto authorization = authorization_line(settings);
  if (!authorization) return authorization.error();
  auto socket = connect_within(patience / 2, url.host, url.port);
  if (!socket) return socket.error();
  WebStream stream(std::move(*socket));
  if (url.tls) {
    const auto tls = alertmanager_tls(settings);
    if (!tls) return tls.error();
    if (const Status started = stream.connect_tls(*tls, url.host); !started) return started.error();
  }
  const std::string request = fmt::format(
      "POST {} HTTP/1.1\r\nHost: {}\r\nUser-Agent: rdmawatch/{}\r\n{}Content-Type: application/json\r\n"
      "Content-Length: {}\r\nConnection: close\r\n\r\n{}",
      url.target, url.authority, version(), *authorization, body.size(), body);
  const Instant deadline = std::chrono::steady_clock::now() + patience;
  if (const Status sent = send_request(stream, request, deadline); !sent) return sent.error();
  return receive_answer(stream, deadline);
}

}  // namespace rdmawatch
