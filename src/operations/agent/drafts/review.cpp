// review: a person reads, accepts and rejects what models have proposed.
#include <algorithm>
#include <ranges>

#include "base/files.h"
#include "base/quantities.h"
#include "base/strings.h"
#include "operations/agent/drafts/rewrite.h"
#include "operations/agent/table.h"
#include "operations/briefing.h"
#include "operations/masking.h"
#include "operations/review_items.h"
#include "operations/settings.h"
#include "operations/tools/staging.h"

namespace landfall::operations {
namespace {
constexpr Parameter kDraftId{.name = "draft",
                             .type = ValueType::kText,
                             .placeholder = "DRAFT",
                             .summary = "Its id, such as d1",
                             .required = true,
                             .positional = true};
constexpr Parameter kVerdictReason{"reason", ValueType::kText, "TEXT", "Why; kept with the draft"};

// A line feed in a model's words must not be able to pass for a line of ours.
std::string on_one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string draft_line(const Draft& draft) {
  return on_one_line(std::format("{:<5}{:<12}{:<13}{}{}", draft.id, to_string(draft.state), to_string(draft.kind),
                                 draft.object, draft.is_applied ? " (in staging)" : "")) +
         "\n";
}

Result<Draft*> find_draft(std::vector<Draft>& drafts, const Call& call) {
  const auto found = std::ranges::find(drafts, call.given.text(kDraftId), &Draft::id);
  if (found != drafts.end()) return &*found;
  return with_hint(fail(Failure::kBadInput, "the run has no draft \"{}\"", call.given.text(kDraftId)),
                   "`landfall review` lists them.");
}

// A model's note may quote any row that it was shown.
Result<std::vector<Draft>> read_for_caller(const Call& call, const Migration& migration) {
  std::vector<Draft> drafts = LF_TRY(read_drafts(migration));
  for (Draft& draft : drafts) {
    if (call.ceiling == control::DataClass::kMetadata && !draft.note.empty()) draft.note = kMasked;
  }
  return drafts;
}

Result<Outcome> handle_review(const Call& call) {
  const Migration migration = LF_TRY(Migration::open(call));
  const std::vector<Draft> drafts = LF_TRY(read_for_caller(call, migration));
  const auto waiting = std::ranges::count(drafts, Draft::State::kWaiting, &Draft::state);
  Outcome outcome{.data = {{"run", migration.run().id}, {"drafts", Json::array()}, {"items", Json::array()}}};
  std::string lines;
  for (const Draft& draft : drafts) {
    Json& listed = outcome.data["drafts"].emplace_back(describe_draft(draft));
    for (const char* const name : {"source", "text", "diff", "undo"}) listed.erase(name);
    lines += "  " + draft_line(draft);
  }
  if (waiting > 0) lines += std::format("\nRead one with {}.\n", suggest(migration, "review show DRAFT"));
  std::size_t open_items = 0;
  std::string item_lines;
  for (const ReviewItem& item : LF_TRY(review_items(migration))) {
    outcome.data["items"].push_back({{"name", item.name},
                                     {"kind", item.kind},
                                     {"status", item.status},
                                     {"place", item.place},
                                     {"reasons", item.reasons},
                                     {"hash", item.hash},
                                     {"accepted", item.acceptance.has_value()}});
    if (item.acceptance) continue;
    ++open_items;
    item_lines += labelled(item.status, std::format("{} {}: {}", item.kind, item.name, join(item.reasons, "; ")));
  }
  if (open_items > 0)
    lines += std::format("{}{}\nOverride an item, or take it as it is with {}.\n", lines.empty() ? "" : "\n",
                         item_lines, suggest(migration, "accept NAME"));
  outcome.text =
      std::format("Run {} has {} of a model's and {} of the compiler's waiting for a person.\n{}{}", migration.run().id,
                  counted(waiting, "draft"), counted(open_items, "item"), lines.empty() ? "" : "\n", lines);
  return outcome;
}

std::string indented(std::string_view heading, std::string_view text) {
  if (trim(text).empty()) return "";
  std::string block = std::format("\n{}\n", heading);
  for (const auto line : trim(text) | std::views::split('\n')) block += std::format("    {}\n", std::string_view(line));
  return block;
}

Result<Outcome> handle_review_show(const Call& call) {
  const Migration migration = LF_TRY(Migration::open(call));
  std::vector<Draft> drafts = LF_TRY(read_for_caller(call, migration));
  const Draft& draft = *LF_TRY(find_draft(drafts, call));
  std::string text = draft_line(draft) + std::format("By {}, at {}.\n", on_one_line(draft.author), draft.time);
  if (draft.kind == Draft::Kind::kRewrite) text += indented("The source:", draft.source);
  text += indented("The change:", draft.diff) + indented("Its author says:", draft.note) +
          indented("Checked by landfall:", draft.checked) + indented("Faults:", join(draft.faults, "\n")) +
          indented(std::format("The verdict of {}:", draft.reviewer), draft.reason);
  if (draft.state == Draft::State::kWaiting) {
    text += std::format("\nRun {} or {}.\n", suggest(migration, "review accept " + draft.id),
                        suggest(migration, "review reject " + draft.id));
  }
  return Outcome{.data = describe_draft(draft), .text = std::move(text), .audited = "showed draft " + draft.id};
}

// These return the next step.
Result<std::string> accept_draft(Migration& migration, Draft& draft) {
  if (draft.state != Draft::State::kWaiting)
    return fail(Failure::kDenied, "draft {} is {}, and only one that waits can be accepted", draft.id,
                to_string(draft.state));
  if (!is_before_cutover(migration.state()) && (draft.kind == Draft::Kind::kRewrite || draft.kind == Draft::Kind::kDdl))
    return fail(Failure::kDenied, "run {} is {}, so its code cannot change", migration.run().id,
                to_string(migration.state()));
  draft.state = Draft::State::kAccepted;
  switch (draft.kind) {
    case Draft::Kind::kRewrite:
      return std::format("It is now {}. {} installs it and verifies again.", LF_TRY(write_override(migration, draft)),
                         suggest(migration, "migrate --resume"));
    case Draft::Kind::kDdl:
      if (!draft.is_applied) LF_TRY(tools::apply_in_staging(migration, draft.text));
      draft.is_applied = true;
      return "It is in staging, and goes live with this run only. " + next_step(migration);
    case Draft::Kind::kType:
      return std::format(
          "Rows are loaded by their types, so it takes a new run: put `{}: {}` under column_types in {}, run {} and "
          "migrate again.",
          draft.object, draft.text, kSettingsFileName, suggest(migration, "discard"));
    case Draft::Kind::kApplication: {
      const std::string path =
          std::format("{}/application/{}.patch", migration.workspace().run_folder(migration.run()), draft.id);
      LF_TRY(write_file(path, draft.diff));
      return std::format("In the application's folder, `git apply` the changes.patch of `landfall scan`, and then {}.",
                         path);
    }
  }
  std::unreachable();
}

Result<std::string> reject_draft(Migration& migration, Draft& draft) {
  if (draft.state != Draft::State::kWaiting && draft.state != Draft::State::kFailed)
    return fail(Failure::kDenied, "draft {} is {} already", draft.id, to_string(draft.state));
  draft.state = Draft::State::kRejected;
  if (!draft.is_applied) return "Nothing of it was installed.";
  if (draft.undo.empty()) {
    return with_hint(fail(Failure::kFailed, "draft {} has run in staging, and cannot be taken back", draft.id),
                     std::format("Drop the run with {}, and migrate again.", suggest(migration, "discard")));
  }
  LF_TRY(tools::apply_in_staging(migration, draft.undo));
  draft.is_applied = false;
  return std::format("It is taken out of staging. {} verifies again.", suggest(migration, "migrate --resume"));
}

template <Result<std::string> (*Settle)(Migration&, Draft&)>
Result<Outcome> handle_verdict(const Call& call) {
  Migration migration = LF_TRY(Migration::open(call));
  std::vector<Draft> drafts = LF_TRY(read_drafts(migration));
  Draft& draft = *LF_TRY(find_draft(drafts, call));
  const std::string next = LF_TRY(Settle(migration, draft));
  draft.reviewer = call.caller.identity().label();
  draft.reason = call.given.text(kVerdictReason);
  LF_TRY(keep_drafts(migration, drafts));
  Outcome outcome{.data = describe_draft(draft),
                  .text = std::format("Draft {} of {} is {}.\n{}\n", draft.id, on_one_line(draft.object),
                                      to_string(draft.state), next)};
  outcome.data["next"] = next;
  return outcome;
}
}  // namespace

std::vector<Operation> review_operations() {
  const auto verdict = [](std::string_view name, std::string_view summary, Result<Outcome> (*handler)(const Call&)) {
    return Operation{.name = name,
                     .summary = summary,
                     .parameters = {kDraftId, kVerdictReason, kTarget},
                     .action = control::Action::kReview,
                     .workspace = WorkspaceUse::kWrites,
                     .handler = handler};
  };
  return {{.name = "review",
           .summary = "List the drafts of models and the compiler's items that wait for a person",
           .parameters = {kRun},
           .handler = handle_review,
           .is_tool = true},
          {.name = "review show",
           .summary = "Show a draft as a diff",
           .parameters = {kDraftId, kRun},
           .handler = handle_review_show},
          verdict("review accept", "Accept a draft", handle_verdict<accept_draft>),
          verdict("review reject", "Reject a draft", handle_verdict<reject_draft>)};
}
}  // namespace landfall::operations
