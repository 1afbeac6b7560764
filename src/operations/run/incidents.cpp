#include "operations/run/incidents.h"

#include <ranges>

#include "operations/door/governance_file.h"

namespace landfall::operations {
namespace {
using control::Incident;

// Events of format 1 have no detail.
Json read_verdict(const control::Event& event) {
  return event.detail.empty() ? Json{{"after", ""}, {"symptoms", Json::array()}} : Json::parse(event.detail);
}

// The same object comes first, then those that were cured, then the newest.
Json most_alike(std::vector<Incident> incidents, const std::string& object) {
  constexpr std::size_t kMostRecalled = 3;
  std::ranges::stable_sort(incidents, std::greater(), [&](const Incident& it) {
    return std::tuple(it.object == object, !it.cure.empty(), it.time);
  });
  Json alike = Json::array();
  for (const Incident& incident : incidents | std::views::take(kMostRecalled))
    alike.push_back(describe_incident(incident));
  return alike;
}
}  // namespace

std::string verdict_detail(std::span<const stages::Symptom> symptoms, std::string_view after) {
  constexpr std::size_t kMostSymptoms = 500;
  Json list = Json::array();
  for (const stages::Symptom& symptom : symptoms | std::views::take(kMostSymptoms)) {
    list.push_back({{"kind", to_string(symptom.kind)},
                    {"object", symptom.object},
                    {"summary", symptom.summary},
                    {"explanation", explain(symptom.kind)}});
  }
  return to_text({{"after", after}, {"symptoms", list}});
}

Result<> remember_verdict(const Migration& migration, const control::Event& event) {
  const Json verdict = read_verdict(event);
  std::vector<Incident> incidents;
  for (const Json& symptom : verdict.at("symptoms")) {
    incidents.push_back({.run = migration.run().id,
                         .event = event.number,
                         .kind = symptom.at("kind"),
                         .object = symptom.at("object"),
                         .summary = symptom.at("summary")});
  }
  control::Store& store = migration.workspace().store();
  return store.database().transaction(control::Durable::kNo, [&]() -> Result<> {
    LF_TRY(remember_cure(store, migration.run(), event.number, verdict.at("after").get<std::string>(), incidents));
    for (const Incident& incident : incidents) LF_TRY(remember(store, incident));
    return {};
  });
}

Json describe_incident(const Incident& incident) {
  return {{"estate", incident.estate},
          {"run", incident.run},
          {"time", control::to_iso(incident.time)},
          {"kind", incident.kind},
          {"object", incident.object},
          {"summary", incident.summary},
          {"cure", incident.cure.empty() ? Json() : Json(incident.cure)}};
}

Result<Json> describe_failure(const Migration& migration, std::span<const control::Event> history) {
  using enum control::RunState;
  constexpr std::int64_t kMostSearched = 200;
  if (!std::ranges::contains(std::array{kFailed, kInvestigating, kRemediating}, migration.state()))
    return Json::array();
  const auto failure = std::ranges::find_last_if(
      history, [](const control::Event& it) { return it.kind == control::Event::kState && it.state == kFailed; });
  Json symptoms = read_verdict(failure.front()).at("symptoms");
  control::Store& store = migration.workspace().store();
  const std::vector<VisibleEstate> estates = LF_TRY(visible_estates(store, migration.caller().identity()));
  std::map<std::string, std::vector<Incident>> earlier;
  for (Json& symptom : symptoms) {
    const auto [entry, is_new] = earlier.try_emplace(symptom.at("kind").get<std::string>());
    for (const VisibleEstate& estate : estates | std::views::take(is_new ? estates.size() : 0))
      entry->second.append_range(LF_TRY(recall(store, estate.record.name, entry->first, kMostSearched)));
    std::erase_if(entry->second, [&](const Incident& it) { return it.run == migration.run().id && it.cure.empty(); });
    symptom["earlier"] = most_alike(entry->second, symptom.at("object"));
  }
  return symptoms;
}
}  // namespace landfall::operations
