#include <string>
#include <variant>

#include "mesh/control/admission.h"
#include "mesh/control/frame.h"
#include "targets.h"

namespace rdmawatch::fuzz {

void control(std::string_view input) {
  const auto frame = decode_frame(input);
  if (!frame) {
    require_printable(frame.error().message);
    return;
  }
  const std::string encoded = encode_frame(*frame);
  require(encoded.size() - kLengthBytes <= kMaxFrameBytes, "an encoded frame fits the limit");
  const auto again = decode_frame(std::string_view(encoded).substr(kLengthBytes));
  require(again && encode_frame(*again) == encoded, "a frame survives encoding and decoding");

  if (const auto* refusal = std::get_if<Refusal>(&*frame)) require_printable(explain_refusal(*refusal));
  if (const auto* greeting = std::get_if<Greeting>(&*frame)) {
    require_printable(greeting->name);
    const MemberList members{{"gpu1", "gpu1", 19684}, {"gpu2:2000", "gpu2", 2000}};
    require(!identify(members, *greeting, "192.0.2.1", false).name,
            "without a key, a name alone admits no one");
  }
}

}  // namespace rdmawatch::fuzz
