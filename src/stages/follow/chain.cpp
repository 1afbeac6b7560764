#include "stages/follow/chain.h"

#include "base/json.h"
#include "base/sha256.h"
#include "base/strings.h"

namespace landfall::stages {
std::string to_json(const Chain& chain) {
  Json deltas = Json::array();
  for (const auto& [table, delta] : chain.deltas) {
    Json columns = Json::array();
    for (const Summary::Column& column : delta.columns) columns.push_back({column.nulls, column.empty});
    deltas.push_back({{"table", table},
                      {"digest", {delta.digest.rows, delta.digest.sum.high, delta.digest.sum.low}},
                      {"columns", columns},
                      {"written", delta.written},
                      {"ruled_values", delta.ruled_values}});
  }
  return to_text(Json{{"position", chain.position},
                      {"broken", chain.broken},
                      {"base", chain.base},
                      {"marks", chain.marks},
                      {"deltas", deltas},
                      {"links", chain.links},
                      {"rows", chain.rows},
                      {"head", chain.head}});
}

Result<std::optional<Chain>> parse_chain(std::string_view text) {
  if (text.empty()) return std::nullopt;
  try {
    const Json json = Json::parse(text);
    Chain chain{json.at("position"), json.at("broken"), json.at("base"), json.at("marks"), {},
                json.at("links"),    json.at("rows"),   json.at("head")};
    for (const Json& entry : json.at("deltas")) {
      const Json& digest = entry.at("digest");
      TableDelta& delta = chain.deltas[entry.at("table").get<std::size_t>()];
      delta = {{digest.at(0), {digest.at(1), digest.at(2)}}, {}, entry.at("written"), entry.at("ruled_values")};
      for (const Json& column : entry.at("columns")) delta.columns.push_back({column.at(0), column.at(1)});
    }
    return chain;
  } catch (const Json::exception& error) {
    return fail(Failure::kBadInput, "cannot read the run's chain of changes: {}", error.what());
  }
}

std::string hash_marks(std::span<const std::string> marks) { return sha256(join(marks, ",")); }

std::string log_name(const std::string& run) { return "landfall_" + run; }
std::string log_name(const Plan& plan) { return log_name(plan.blueprint.run); }

Result<rows::Amendable*> amendable(rows::StagingArea& area) {
  if (auto* found = dynamic_cast<rows::Amendable*>(&area)) return found;
  return with_hint(fail(Failure::kBadInput, "cannot follow a source into this kind of target"),
                   "It cannot take single changes. Catch up with `landfall repair`.");
}

Result<> link_chain(Chain& chain, rows::StagingArea& area, const Verification& verification) {
  if (!chain.broken.empty()) return {};
  const std::string marks = hash_marks(LF_TRY(area.table_marks()));
  if (!verification.passed()) {
    chain.broken = "the latest verification did not pass";
  } else if (LF_TRY(area.fingerprint()) == verification.target_fingerprint) {
    chain.base = verification.target_fingerprint;
    chain.marks = marks;
    chain.deltas.clear();
  } else if (chain.base != verification.target_fingerprint || chain.marks != marks) {
    chain.broken = "the staged rows may have been changed by something other than `follow`";
  }
  return {};
}
}  // namespace landfall::stages
