#include "operations/agent/drafts/draft.h"

#include "base/json.h"
#include "compiler/embedded/rewrite/differences.h"
#include "control/clock.h"
#include "operations/migration.h"

namespace landfall::operations {
namespace {
constexpr std::string_view kDraftsEvidence = "drafts";
constexpr auto kDraftTexts = std::to_array<std::pair<std::string_view, std::string Draft::*>>({
    {"id", &Draft::id},
    {"object", &Draft::object},
    {"object_kind", &Draft::object_kind},
    {"source_hash", &Draft::source_hash},
    {"author", &Draft::author},
    {"time", &Draft::time},
    {"note", &Draft::note},
    {"checked", &Draft::checked},
    {"reviewer", &Draft::reviewer},
    {"reason", &Draft::reason},
    {"source", &Draft::source},
    {"text", &Draft::text},
    {"diff", &Draft::diff},
    {"undo", &Draft::undo},
});

Result<Draft> draft_from_json(const Json& json) {
  const auto* const kind = std::ranges::find(Draft::kKindNames, json.value("kind", ""));
  const auto* const state = std::ranges::find(Draft::kStateNames, json.value("state", ""));
  if (kind == Draft::kKindNames.end() || state == Draft::kStateNames.end())
    return fail(Failure::kBadInput, "draft {} is of a kind that this version does not know", json.value("id", ""));
  Draft draft{.kind = static_cast<Draft::Kind>(kind - Draft::kKindNames.begin()),
              .state = static_cast<Draft::State>(state - Draft::kStateNames.begin()),
              .faults = json.at("faults"),
              .is_applied = json.at("applied")};
  for (const auto& [name, member] : kDraftTexts) draft.*member = json.value(std::string(name), "");
  return draft;
}

bool is_for_same_object(const Draft& left, const Draft& right) {
  return left.kind == right.kind && left.object == right.object && left.source_hash == right.source_hash;
}
}  // namespace

Json describe_draft(const Draft& draft) {
  Json json = {{"id", draft.id}, {"kind", to_string(draft.kind)}, {"state", to_string(draft.state)}};
  for (const auto& [name, member] : kDraftTexts) json[name] = draft.*member;
  json["faults"] = draft.faults;
  json["applied"] = draft.is_applied;
  return json;
}

Result<std::vector<Draft>> read_drafts(const Migration& migration) {
  const std::string stored = LF_TRY(migration.kept(kDraftsEvidence));
  std::vector<Draft> drafts;
  for (const Json& json : Json::parse(stored.empty() ? "[]" : stored)) drafts.push_back(LF_TRY(draft_from_json(json)));
  return drafts;
}

Result<> keep_drafts(const Migration& migration, const std::vector<Draft>& drafts) {
  Json all = Json::array();
  for (const Draft& draft : drafts) all.push_back(describe_draft(draft));
  return migration.keep(kDraftsEvidence, to_text(all));
}

Result<Draft> add_draft(const Migration& migration, Draft draft) {
  std::vector<Draft> drafts = LF_TRY(read_drafts(migration));
  draft.id = std::format("d{}", drafts.size() + 1);
  draft.state = draft.faults.empty() ? Draft::State::kWaiting : Draft::State::kFailed;
  draft.author = migration.caller().identity().label();
  draft.time = control::to_iso(control::now());
  if (draft.diff.empty()) draft.diff = embedded::unified_diff(draft.id + ".sql", "", draft.text + "\n");
  const bool supersedes =
      draft.faults.empty() && (draft.kind == Draft::Kind::kRewrite || draft.kind == Draft::Kind::kType);
  for (Draft& earlier : drafts) {
    if (supersedes && earlier.state == Draft::State::kWaiting && is_for_same_object(earlier, draft))
      earlier.state = Draft::State::kSuperseded;
  }
  drafts.push_back(draft);
  LF_TRY(keep_drafts(migration, drafts));
  return draft;
}

Result<std::size_t> attempts_left(const Migration& migration, const Draft& draft) {
  std::size_t failed = 0;
  std::string last;
  for (const Draft& earlier : LF_TRY(read_drafts(migration))) {
    if (!is_for_same_object(earlier, draft)) continue;
    failed = earlier.reviewer.empty() ? failed + (earlier.state == Draft::State::kFailed ? 1 : 0) : 0;
    last = earlier.id;
  }
  if (failed < kMostFailedDrafts) return kMostFailedDrafts - failed;
  return with_hint(fail(Failure::kDenied, "{} drafts of {} have failed their checks", failed, draft.object),
                   std::format("Leave it to a person. `landfall review reject {}` allows new ones.", last));
}

Result<> check_no_unreviewed_ddl(const Migration& migration) {
  for (const Draft& draft : LF_TRY(read_drafts(migration))) {
    if (!draft.is_applied || draft.state == Draft::State::kAccepted) continue;
    return with_hint(
        fail(Failure::kDenied, "staging holds a model's DDL that no person has accepted: draft {}", draft.id),
        std::format("Read it with `landfall review show {}`, then accept or reject it.", draft.id));
  }
  return {};
}
}  // namespace landfall::operations
