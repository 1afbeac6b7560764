#include "operations/review_items.h"

#include <ranges>

#include "base/process.h"
#include "base/quantities.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "operations/briefing.h"
#include "operations/settings.h"
#include "operations/table.h"

namespace landfall::operations {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReviewItem, name, kind, status, place, reasons, hash)

namespace {
constexpr Parameter kItemNames{.name = "items",
                               .placeholder = "NAME...",
                               .summary = "The objects to accept as they are (default: only list them)",
                               .shape = Shape::kList,
                               .positional = true};
constexpr Parameter kItemHash{"hash", ValueType::kText, "HASH", "Accept only if each item's hash is among these",
                              Shape::kList};

std::vector<ReviewItem> items_of(const stages::Plan& plan) {
  std::map<std::string, ReviewItem> items;
  for (const stages::PlannedObject& object : plan.objects) {
    if (object.status == "converted") continue;
    ReviewItem& item =
        items.try_emplace(object.name, object.name, object.kind, object.status, object.place).first->second;
    if (object.status == "refused") item.status = object.status;
    item.reasons.append_range(object.reasons);
  }
  for (const catalog::Step& step : plan.blueprint.steps) {
    const auto item = step.object ? items.find(plan.objects[*step.object].name) : items.end();
    if (item != items.end()) item->second.hash += step.sql;
  }
  for (ReviewItem& item : items | std::views::values) {
    const std::string text = std::format("{}\n{}\n{}\n{}", item.kind, item.status, join(item.reasons, "\n"), item.hash);
    item.hash = sha256(text | std::views::split(plan.blueprint.staging_prefix) | std::views::join |
                       std::ranges::to<std::string>());
  }
  return std::move(items) | std::views::values | std::ranges::to<std::vector>();
}

Result<std::vector<ReviewItem>> with_acceptances(const Migration& migration, std::vector<ReviewItem> items) {
  if (items.empty()) return items;
  const control::Acceptances acceptances = LF_TRY(all_acceptances(migration.workspace().store()));
  for (ReviewItem& item : items) {
    if (const auto found = acceptances.find({item.name, item.hash}); found != acceptances.end())
      item.acceptance = found->second;
  }
  return items;
}

// By its whole name as it is spelled, or else in any case and with or without its owner, if that fits only one.
Result<const ReviewItem*> find_item(const std::vector<ReviewItem>& items, const std::string& name) {
  std::vector<const ReviewItem*> fitting;
  for (const ReviewItem& item : items) {
    if (item.name == name) return &item;
    if (to_upper("." + item.name).ends_with(to_upper("." + name))) fitting.push_back(&item);
  }
  if (fitting.size() == 1) return fitting.front();
  return with_hint(fail(Failure::kBadInput, "\"{}\" names {} item that is left for review", name,
                        fitting.empty() ? "no" : "more than one"),
                   "Nothing was accepted. `landfall accept` lists the items.");
}

Outcome list_items(const Migration& migration, const std::vector<ReviewItem>& items) {
  const auto waiting =
      std::ranges::count(items, false, [](const ReviewItem& item) { return item.acceptance.has_value(); });
  Outcome outcome{
      .data = {{"run", migration.run().id}, {"waiting", waiting}, {"items", Json::array()}},
      .text = std::format("Run {} has {} left for review, of which {} not accepted.\n", migration.run().id,
                          counted(items.size(), "item"), waiting == 1 ? "1 is" : grouped(waiting) + " are")};
  for (const ReviewItem& item : items) {
    Json entry = nlohmann::json(item);
    entry["accepted_by"] = item.acceptance ? Json(item.acceptance->actor) : Json();
    entry["accepted"] = item.acceptance ? Json(control::to_iso(item.acceptance->time)) : Json();
    outcome.data["items"].push_back(std::move(entry));
    outcome.text += labelled(item.acceptance ? "accepted" : item.status,
                             std::format("{} {}: {}", item.kind, item.name, join(item.reasons, "; ")));
  }
  return outcome;
}

Result<Outcome> handle_accept(const Call& call) {
  const Migration migration = LF_TRY(Migration::open(call));
  const std::vector<ReviewItem> items = items_of(LF_TRY(migration.read<stages::Plan>(evidence::kPlan)));
  std::vector<std::string> accepted;
  LF_TRY(call.workspace->store().atomically([&]() -> Result<> {
    for (const std::string& name : call.given.list(kItemNames)) {
      const ReviewItem* item = LF_TRY(find_item(items, name));
      if (call.given.has(kItemHash) && !std::ranges::contains(call.given.list(kItemHash), item->hash))
        return fail(Failure::kDenied, "{} has changed since it was shown", item->name);
      LF_TRY(add_acceptance(call.workspace->store(), item->name, item->hash, call.caller.identity().label()));
      accepted.push_back(std::format("{} ({})", item->name, item->hash.substr(0, 16)));
    }
    return {};
  }));
  Outcome outcome = list_items(migration, LF_TRY(with_acceptances(migration, items)));
  if (!accepted.empty()) outcome.audited = std::format("Accepted {}.", join(accepted, ", "));
  return outcome;
}
}  // namespace

Result<> keep_review_items(const Migration& migration, const stages::Plan& plan) {
  return migration.keep(evidence::kItems, to_text(nlohmann::json(items_of(plan))));
}

Result<std::vector<ReviewItem>> review_items(const Migration& migration) {
  const std::string kept = LF_TRY(migration.kept(evidence::kItems));
  if (!kept.empty()) return with_acceptances(migration, nlohmann::json::parse(kept));
  if (LF_TRY(migration.kept(evidence::kPlan)).empty()) return {};
  return with_acceptances(migration, items_of(LF_TRY(migration.read<stages::Plan>(evidence::kPlan))));
}

Result<> check_items_accepted(const Migration& migration, const stages::Plan& plan) {
  constexpr std::size_t kNamed = 10;
  std::vector<std::string> waiting;
  for (const ReviewItem& item : LF_TRY(with_acceptances(migration, items_of(plan)))) {
    if (!item.acceptance) waiting.push_back(item.name);
  }
  if (waiting.empty()) return {};
  return with_hint(
      fail(Failure::kDenied, "run {} has {} left for review: {}{}", migration.run().id, counted(waiting.size(), "item"),
           join(waiting | std::views::take(kNamed), ", "), waiting.size() > kNamed ? ", and more" : ""),
      std::format("Accept each as it is, as in {}, or write an override and run {}.",
                  suggest(migration, "accept " + quote_for_shell(waiting.front())), suggest(migration, "verify")));
}

Operation accept_operation() {
  return {.name = "accept",
          .summary = "Accept, by name, objects that were refused or left for review",
          .parameters = {kItemNames, kItemHash, kRun},
          .action = control::Action::kReview,
          .handler = handle_accept};
}
}  // namespace landfall::operations
