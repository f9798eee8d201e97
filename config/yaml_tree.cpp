#include "config/yaml_tree.h"

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "model/text.h"

namespace rdmawatch {
namespace {

// YAML::Load would take any size, and keep duplicate keys silently. A handler can only stop the parser by
// throwing, so limits are reported as the parser's own exception.
class YamlTreeBuilder final : public YAML::EventHandler {
 public:
  YamlValue take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // One empty document may follow, as after a closing "---".
    if (++documents_ > 2) refuse_more_text(mark);
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (documents_ == 1) finish(begin(YamlValue::Kind::Null, mark), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    YamlValue value = begin(YamlValue::Kind::Text, mark);
    value.text = text;
    finish(std::move(value), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto named = anchors_.find(anchor);
    if (named == anchors_.end())
      throw YAML::ParserException(mark, "an alias refers to a value that holds it");
    charge_copy(named->second, open_.size(), mark);
    finish(named->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({.value = begin(YamlValue::Kind::List, mark), .anchor = anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({.value = begin(YamlValue::Kind::Map, mark), .anchor = anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    YamlValue value;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<YamlValue> key;  // waits for its value
    std::map<std::string, int> key_lines;
  };

  static YAML::Mark mark_of(const YamlValue& value) {
    YAML::Mark mark;
    mark.line = value.line - 1;
    return mark;
  }

  [[noreturn]] static void refuse_more_text(const YAML::Mark& mark) {
    throw YAML::ParserException(mark, "more text follows the end of the YAML document");
  }

  void charge(std::size_t depth, const YAML::Mark& mark) {
    if (++values_ > kMaxYamlValues) {
      throw YAML::ParserException(mark,
                                  fmt::format("more than {} values, aliases written out", kMaxYamlValues));
    }
    if (depth >= kMaxYamlDepth) {
      throw YAML::ParserException(mark, fmt::format("nested more than {} levels deep", kMaxYamlDepth));
    }
  }

  void charge_copy(const YamlValue& value, std::size_t depth, const YAML::Mark& mark) {
    charge(depth, mark);
    copied_bytes_ += value.key.size() + value.text.size();
    if (copied_bytes_ > kMaxYamlBytes) {
      throw YAML::ParserException(mark, fmt::format("aliases repeat more than {} KiB", kMaxYamlBytes / 1024));
    }
    for (const YamlValue& item : value.items) charge_copy(item, depth + 1, mark);
  }

  YamlValue begin(YamlValue::Kind kind, const YAML::Mark& mark) {
    if (documents_ > 1) refuse_more_text(mark);
    charge(open_.size(), mark);
    return {.kind = kind, .line = mark.line + 1};
  }

  void close() {
    Collection closed = std::move(open_.back());
    open_.pop_back();
    finish(std::move(closed.value), closed.anchor);
  }

  void finish(YamlValue value, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge_copy(value, 0, mark_of(value));
      anchors_[anchor] = value;
    }
    if (open_.empty()) {
      root_ = std::move(value);
      return;
    }
    Collection& parent = open_.back();
    if (parent.value.kind == YamlValue::Kind::Map) {
      if (!parent.key) return take_key(parent, std::move(value));
      value.key = std::move(parent.key->text);
      value.key_line = parent.key->line;
      parent.key.reset();
    }
    parent.value.items.push_back(std::move(value));
  }

  static void take_key(Collection& map, YamlValue key) {
    if (key.kind != YamlValue::Kind::Text) throw YAML::ParserException(mark_of(key), "a key must be a word");
    if (const auto [first, fresh] = map.key_lines.emplace(key.text, key.line); !fresh) {
      throw YAML::ParserException(mark_of(key), fmt::format("\"{}\" is set twice; the first is on line {}",
                                                            printable(key.text, 80), first->second));
    }
    map.key = std::move(key);
  }

  YamlValue root_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, YamlValue> anchors_;
  int documents_ = 0;
  std::size_t values_ = 0;
  std::size_t copied_bytes_ = 0;
};

// The scanner queues the tokens of a whole bracketed collection before the builder sees the first.
bool has_too_much_punctuation(std::string_view text) {
  const auto marks = std::count_if(text.begin(), text.end(), [](char letter) {
    return std::string_view{"[]{},:?*&!"}.find(letter) != std::string_view::npos;
  });
  return static_cast<std::size_t>(marks) > kMaxYamlValues;
}

std::string_view line_numbered(std::string_view text, int line) {
  for (; line > 1 && text.find('\n') != std::string_view::npos; --line)
    text.remove_prefix(text.find('\n') + 1);
  return text.substr(0, text.find('\n'));
}

// The parser's words rarely point at what people get wrong.
std::string_view syntax_hint(std::string_view line, const std::string& complaint) {
  line = line.substr(0, line.find('#'));
  if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos) {
    return "; indent with spaces, not tabs";
  }
  if (line.starts_with("```")) return "; remove the ``` lines around the text";
  if (complaint == YAML::ErrorMsg::END_OF_SEQ_FLOW && line.find('[') != line.rfind('[')) {
    return R"(; put a host list in quotes, as in ["gpu[1-8]"])";
  }
  if (complaint == YAML::ErrorMsg::ALIAS_NOT_FOUND || complaint.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR)) {
    return "; put a glob that starts with * in quotes";
  }
  if (complaint == YAML::ErrorMsg::END_OF_MAP || complaint == YAML::ErrorMsg::MAP_VALUE) {
    return "; check the indentation, colons and quotes on this line and the one before";
  }
  return {};
}

// Text copied from a web page brings these. They look like spaces, and the parser stumbles a line later.
int line_with_no_break_space(std::string_view text, int last_line) {
  for (int number = std::max(last_line - 1, 1); number <= last_line; ++number) {
    const std::string_view line = line_numbered(text, number);
    if (line.substr(0, line.find('#')).find("\xc2\xa0") != std::string_view::npos) return number;
  }
  return 0;
}

}  // namespace

Error error_at(std::string_view file, int line, std::string_view cause) {
  return {fmt::format("{}:{}: {}", file, line, cause)};
}

Result<YamlValue> parse_yaml(std::string_view text, std::string_view file) {
  if (text.size() > kMaxYamlBytes) {
    return Error{fmt::format("{} is larger than the limit of {} KiB for YAML", file, kMaxYamlBytes / 1024)};
  }
  if (has_too_much_punctuation(text)) {
    return Error{fmt::format("{} holds more than {} values", file, kMaxYamlValues)};
  }
  const std::string unix_text = with_unix_line_ends(without_bom(text));
  std::istringstream stream{unix_text};
  YamlTreeBuilder builder;
  try {
    YAML::Parser parser{stream};
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const int line = std::max(error.mark.line + 1, 1);
    if (const int culprit = line_with_no_break_space(unix_text, line); culprit != 0) {
      return error_at(file, culprit, "replace the no-break space (U+00A0) with a plain one");
    }
    return error_at(
        file, line,
        printable(error.msg) + std::string{syntax_hint(line_numbered(unix_text, line), error.msg)});
  }
  return builder.take_root();
}

}  // namespace rdmawatch
