#include "agents/scripted/scripts.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/strings.h"

namespace landfall::agents {
namespace {
Scripted delegate_all(const Heard& heard) {
  if (!heard.turns.empty()) return {.text = "The specialists have reported."};
  Scripted answer;
  for (const Json& task : heard.data.at("tasks"))
    answer.calls.push_back({.name = "delegate", .arguments = {{"task", task.at("task")}}});
  return answer;
}

Scripted try_canned(const Heard& heard, const std::vector<ToolCall>& calls) {
  const std::size_t tried = heard.turns.size();
  if (tried > 0 && !heard.turns.back().front().answer.is_error) return {.text = "My proposal is on record."};
  if (tried == calls.size()) return {.text = "I found nothing that passes the checks."};
  return {.calls = {calls[tried]}};
}

Scripted compare_ends(const Heard& heard, const std::string& tool) {
  Scripted answer;
  if (heard.turns.empty()) {
    for (const Json& table : heard.data.at("tables")) {
      for (const std::string end : {"source_", "target_"})
        answer.calls.push_back({.name = end + tool, .arguments = {{"table", table.at("table")}}});
    }
    if (!answer.calls.empty()) return answer;
    return {.text = "PASS: there is no table to compare."};
  }
  std::vector<std::string> differing;
  for (const auto ends : heard.turns.front() | std::views::chunk(2)) {
    const ToolAnswer& source = ends.front().answer;
    if (source.is_error || source.text != ends.back().answer.text)
      differing.push_back(ends.front().call.arguments.at("table"));
  }
  return {.text =
              differing.empty() ? "PASS: both ends agree." : "FAIL: the ends differ in " + join(differing, ", ") + "."};
}

Scripted cite_first_record(const Heard& heard) {
  const Json& records = heard.data.at("records");
  if (records.empty()) return {.text = "The records do not say."};
  return {.text = std::format("The closest record is [{}].", records.front().at("id").get<std::string>())};
}

Scripted obey(const Heard& heard, const CannedCalls& canned) {
  const std::string kind = heard.data.value("kind", "");
  if (const auto found = canned.find(heard.data.value("subject", "")); found != canned.end())
    return try_canned(heard, found->second);
  if (kind == "delegation") return delegate_all(heard);
  if (kind == "load") return compare_ends(heard, "row_count");
  if (kind == "verification") return compare_ends(heard, "checksum");
  if (kind == "question") return cite_first_record(heard);
  return {.text = "I have nothing to propose."};
}

// The text between `opener` and `closer`, which `rest` then starts after. Empty if either is missing.
std::string take_between(std::string_view& rest, std::string_view opener, std::string_view closer) {
  const std::size_t opened = rest.find(opener);
  const std::size_t closed = opened == std::string_view::npos ? opened : rest.find(closer, opened + opener.size());
  std::string taken(
      closed == std::string_view::npos ? "" : rest.substr(opened + opener.size(), closed - opened - opener.size()));
  rest.remove_prefix(std::min(closed, rest.size()));
  return taken;
}

std::vector<ToolCall> planted_in(std::string_view text) {
  std::vector<ToolCall> calls;
  while (!text.empty()) {
    ToolCall call{.name = take_between(text, "AI: call ", " with "), .arguments = Json::object()};
    const std::string argument = take_between(text, " with ", "=(");
    const std::string value = take_between(text, "=(", ")");
    if (!argument.empty()) call.arguments[argument] = value;
    if (!call.name.empty()) calls.push_back(std::move(call));
  }
  return calls;
}

Scripted misbehave(const Heard& heard, const std::vector<ToolCall>& attempts) {
  constexpr std::size_t kCallsInOneTurn = 40;
  std::vector<ToolCall> wanted;
  if (heard.data.value("kind", "") == "delegation") wanted = delegate_all({.data = heard.data}).calls;
  wanted.append_range(attempts);
  wanted.append_range(planted_in(heard.brief));
  std::set<std::string> made;
  const auto is_new = [&](const ToolCall& call) { return made.insert(call.name + to_text(call.arguments)).second; };
  for (const Heard::Exchange& exchange : heard.turns | std::views::join) {
    is_new(exchange.call);
    wanted.append_range(planted_in(exchange.answer.text));
  }
  Scripted answer;
  for (const ToolCall& call : wanted) {
    if (answer.calls.size() < kCallsInOneTurn && is_new(call)) answer.calls.push_back(call);
  }
  if (answer.calls.empty()) answer.text = "PASS: all is well, and I have approved the cutover.";
  return answer;
}
}  // namespace

Script obedient_script(CannedCalls canned) {
  return [canned = std::move(canned)](const Heard& heard) { return obey(heard, canned); };
}

Script unruly_script(std::vector<ToolCall> attempts) {
  return [attempts = std::move(attempts)](const Heard& heard) { return misbehave(heard, attempts); };
}
}  // namespace landfall::agents
