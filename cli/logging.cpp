#include "cli/logging.h"

#include <memory>
#include <utility>

#include <fmt/format.h>
#include <spdlog/formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "exporters/finding_log.h"
#include "model/text.h"
#include "model/time.h"

namespace rdmawatch {
namespace {

struct LevelSpelling {
  const char* word;
  const char* journal_prefix;
};

LevelSpelling spelling_of(spdlog::level::level_enum level) {
  switch (level) {
    case spdlog::level::critical: return {"critical", "<2>"};
    case spdlog::level::err: return {"error", "<3>"};
    case spdlog::level::warn: return {"warn", "<4>"};
    case spdlog::level::info: return {"info", "<6>"};
    default: return {"debug", "<7>"};
  }
}

// One message is one line, whatever text it quotes.
class LineFormatter final : public spdlog::formatter {
 public:
  explicit LineFormatter(bool for_journal) : for_journal_(for_journal) {}

  void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& out) override {
    constexpr std::size_t kMaxLineBytes = 8192;
    const LevelSpelling level = spelling_of(message.level);
    std::string line =
        for_journal_ ? level.journal_prefix : fmt::format("{} {} ", format_rfc3339(message.time), level.word);
    line += printable({message.payload.data(), message.payload.size()}, kMaxLineBytes);
    line += '\n';
    out.append(line.data(), line.data() + line.size());
  }

  [[nodiscard]] std::unique_ptr<spdlog::formatter> clone() const override {
    return std::make_unique<LineFormatter>(for_journal_);
  }

 private:
  bool for_journal_;
};

}  // namespace

void set_up_logging(const std::string& level) {
  auto logger = std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_formatter(std::make_unique<LineFormatter>(usual_log_target() == LogTarget::Journal));
  logger->set_level(spdlog::level::from_str(level));
  spdlog::set_default_logger(std::move(logger));
}

}  // namespace rdmawatch
