#include "daemon/relayed_inquiry.h"

#include <utility>

#include "model/text.h"

namespace rdmawatch {
namespace {

constexpr Duration kRelayPatience = 3s;

}  // namespace

RelayedInquiry::RelayedInquiry(EventLoop& loop, const SocketAddress& relay, const Questions& questions,
                               Inquiry::Answered answered)
    : answered_(std::move(answered)),
      connector_(loop, {{relay}, steady_now() + kRelayPatience},
                 [this, line = json_text(questions) + "\n"](Result<Stream> stream) {
                   if (!stream) return fail(stream.error());
                   stream_.emplace(std::move(*stream)).write(line);
                   receive();
                 }) {}

void RelayedInquiry::receive() {
  stream_->read([this](const Result<std::string_view>& bytes) {
    if (!bytes) return fail(bytes.error());
    input_ += *bytes;
    for (std::size_t end = 0; (end = input_.find('\n')) != std::string::npos; input_.erase(0, end + 1)) {
      const auto json = parse_json(std::string_view(input_).substr(0, end));
      if (json && json->contains("error")) return fail({printable(json->value("error", ""))});
      auto answer = json ? read_json<NodeAnswer>(*json, "answer") : json.error();
      if (!answer) return fail(answer.error());
      answered_(std::move(*answer));
    }
    receive();
  });
}

void RelayedInquiry::fail(const Error& error) {
  failure_ = error.within("this node's daemon cannot ask the others");
}

}  // namespace rdmawatch
