#include "operations/run/advice.h"

#include "base/quantities.h"

namespace landfall::operations {
Result<std::vector<control::Offer>> find_providers(const Migration& migration, std::string_view capability) {
  std::vector<control::Offer> offers = LF_TRY(control::find_providers(migration.workspace().store(), capability));
  const std::string lack = std::format("there is no provider of {}", capability);
  if (offers.empty()) LF_TRY(migration.log(lack, lack));
  return offers;
}

Result<> require_provider(const Migration& migration, std::string_view capability) {
  if (!LF_TRY(find_providers(migration, capability)).empty()) return {};
  return with_hint(
      fail(Failure::kDenied, "run {} cannot go on: there is no provider of {}", migration.run().id, capability),
      "`landfall registry list` shows the cards, and `landfall registry approve NAME` brings one back.");
}

Result<> keep_advice(const Migration& migration, const control::Offer& offer, std::span<const Advice> advice) {
  constexpr std::size_t kMostKept = 200;
  Json all = Json::array();
  for (const Json& entry : LF_TRY(all_advice(migration))) {
    if (entry.at("capability") != offer.capability) all.push_back(entry);
  }
  const auto add = [&](const Advice& it) {
    all.push_back({{"capability", offer.capability},
                   {"agent", offer.card.label()},
                   {"severity", it.is_warning ? "warning" : "info"},
                   {"object", it.object},
                   {"message", it.message}});
  };
  std::ranges::for_each(advice.first(std::min(advice.size(), kMostKept)), add);
  if (advice.size() > kMostKept) add({.message = std::format("and {} more", grouped(advice.size() - kMostKept))});
  std::stable_partition(all.begin(), all.end(), [](const Json& entry) { return entry.at("severity") == "warning"; });
  return migration.keep(evidence::kAdvice, to_text(all));
}

Result<Json> all_advice(const Migration& migration) {
  const std::string kept = LF_TRY(migration.kept(evidence::kAdvice));
  return kept.empty() ? Json::array() : Json::parse(kept);
}
}  // namespace landfall::operations
