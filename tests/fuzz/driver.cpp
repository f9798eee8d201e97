#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include "model/text.h"
#include "targets.h"

namespace rdmawatch::fuzz {

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

void require_printable(std::string_view text) {
  require(printable(text, text.size() * 3) == text, "text from the input is printable");
}

void require_printable_lines(std::string_view text) {
  for (const std::string_view line : split(text, '\n')) require_printable(line);
}

}  // namespace rdmawatch::fuzz

// One program serves all targets, so that it is compiled and linked once. FUZZ_TARGET chooses.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto kTarget = [] {
    namespace fuzz = rdmawatch::fuzz;
    const std::map<std::string, void (*)(std::string_view)> targets{
        {"control", fuzz::control}, {"sysfs", fuzz::sysfs},       {"hosts", fuzz::hosts},
        {"history", fuzz::history}, {"explain", fuzz::pasted},    {"kernel", fuzz::kernel},
        {"http", fuzz::http},       {"settings", fuzz::settings}, {"files", fuzz::files},
        {"members", fuzz::members}};
    const char* name = std::getenv("FUZZ_TARGET");
    const auto found = targets.find(name == nullptr ? "" : name);
    fuzz::require(found != targets.end(), "FUZZ_TARGET names a folder of tests/fuzz/seeds");
    return found->second;
  }();
  kTarget({reinterpret_cast<const char*>(data), size});
  return 0;
}
