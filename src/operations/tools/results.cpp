#include "operations/tools/results.h"

#include "base/quantities.h"
#include "base/strings.h"
#include "compiler/syntax/scanner.h"
#include "control/redact.h"

namespace landfall::operations::tools {
namespace {
constexpr std::size_t kPageBytes = 16'000;
constexpr std::size_t kLargestResult = 64'000;
constexpr std::size_t kDefaultLimit = 50;

// The start of the character at `offset`, or the end of the text.
std::size_t character_start(std::string_view text, std::size_t offset) {
  if (offset >= text.size()) return text.size();
  while (offset > 0 && syntax::is_continuation_byte(text[offset])) --offset;
  return offset;
}

std::string cut_value(std::string value) {
  std::size_t characters = 0;
  for (std::size_t at = 0; at < value.size(); ++at) {
    characters += syntax::is_continuation_byte(value[at]) ? 0 : 1;
    if (characters > rows::Question::kLongestValue) return value.substr(0, at) + "... (cut)";
  }
  return value;
}

std::string line_of(const Json& item) {
  if (!item.is_structured()) return item.is_string() ? item.get<std::string>() : to_text(item);
  std::vector<std::string> parts;
  for (const Json& value : item) {
    if (std::string part = line_of(value); !part.empty() && !value.is_null()) parts.push_back(std::move(part));
  }
  std::string line = join(parts, item.is_array() ? "; " : " | ");
  std::ranges::replace(line, '\n', ' ');
  return line;
}

void add_next_offset(Outcome& outcome, std::size_t offset) {
  outcome.data["next_offset"] = offset;
  outcome.text += std::format("There is more: call again with offset {}.\n", offset);
}

// Its largest members go first, so the state and the counts stay.
Json data_within_size(Json data) {
  if (to_text(data).size() <= kLargestResult) return data;
  Json left_out = Json::array();
  while (to_text(data).size() > kLargestResult) {
    std::pair<std::size_t, std::string> largest;
    for (const auto& [name, value] : data.items()) largest = std::max(largest, {to_text(value).size(), name});
    left_out.push_back(largest.second);
    data.erase(largest.second);
  }
  data["too_large_to_show"] = std::move(left_out);
  return data;
}

std::string within_size(std::string text) {
  if (text.size() <= kLargestResult) return text;
  return std::format("{}\n... (cut from {} bytes)\n", text.substr(0, character_start(text, kLargestResult)),
                     text.size());
}
}  // namespace

Page Page::of(const Call& call) {
  return {call.given.number(kOffset).value_or(0),
          static_cast<std::size_t>(call.given.count(kLimit).value_or(kDefaultLimit))};
}

void add_list_page(Outcome& outcome, std::string_view member, const std::vector<Json>& items, Page page) {
  Json shown = Json::array();
  std::size_t next = page.offset;
  for (std::size_t bytes = 0; next < items.size() && shown.size() < page.limit && bytes < kPageBytes; ++next) {
    bytes += to_text(items[next]).size();
    outcome.text += line_of(items[next]) + "\n";
    shown.push_back(items[next]);
  }
  outcome.data[member] = std::move(shown);
  if (next < items.size()) add_next_offset(outcome, next);
}

void add_text_page(Outcome& outcome, std::string_view member, std::string_view text, std::size_t offset) {
  const std::size_t first = character_start(text, offset);
  const std::size_t end = character_start(text, first + kPageBytes);
  const std::string_view page = text.substr(first, end - first);
  outcome.data[member] = page;
  outcome.text += std::format("{}{}", page, page.ends_with('\n') ? "" : "\n");
  if (end < text.size()) add_next_offset(outcome, end);
}

void add_code_page(Outcome& outcome, std::string_view member, std::string_view code, std::size_t offset) {
  const std::string shown = control::redact(code);
  if (shown != code) {
    outcome.data["redacted"] = true;
    outcome.text += "What looks like a password is shown as ***, so this text is not exact.\n";
  }
  add_text_page(outcome, member, shown, offset);
}

Outcome rows_outcome(const rows::Answer& answer, const Mask& mask, Page page) {
  Json shown = Json::array();
  std::string lines = to_text(answer.columns) + "\n";
  for (const auto& values : answer.rows) {
    if (shown.size() == page.limit || (!shown.empty() && lines.size() >= kPageBytes)) break;
    Json row = Json::array();
    for (std::size_t column = 0; const std::optional<std::string>& value : values) {
      const bool is_hidden = answer.is_hidden[column++];
      row.push_back(!value ? Json()
                           : Json(is_hidden ? std::string(kMasked) : cut_value(mask.hide_personal_values(*value))));
    }
    lines += to_text(row) + "\n";
    shown.push_back(std::move(row));
  }
  const std::size_t count = shown.size();
  Outcome outcome{.data = {{"columns", answer.columns}, {"rows", std::move(shown)}},
                  .text = std::format("{}.\n{}", counted(count, "row"), lines)};
  for (std::size_t column = 0; column < answer.columns.size(); ++column) {
    if (answer.is_hidden[column]) outcome.data["masked"].push_back(answer.columns[column]);
  }
  if (count < answer.rows.size()) add_next_offset(outcome, page.offset + count);
  return outcome;
}

rpc::ToolResult to_tool_result(const Result<Outcome>& outcome) {
  if (outcome) {
    Json data = outcome->data;
    if (outcome->verdict != Verdict::kDone) data["exit_status"] = std::to_underlying(outcome->verdict);
    std::string text = within_size(outcome->text.empty() ? to_text(data) : outcome->text);
    return {std::move(text), data_within_size(std::move(data))};
  }
  const Error& error = outcome.error();
  const Json data = {{"error",
                      {{"message", within_size(error.message)},
                       {"hint", error.hint},
                       {"exit_status", std::to_underlying(error.failure)}}}};
  return {within_size(error.message + (error.hint.empty() ? "" : "\n" + error.hint)), data, true};
}
}  // namespace landfall::operations::tools
