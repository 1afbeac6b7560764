// The tools with which a model proposes. Code checks each proposal, and none takes effect until a person accepts it.
#include <ranges>

#include "base/quantities.h"
#include "base/strings.h"
#include "compiler/convert.h"
#include "operations/agent/drafts/application.h"
#include "operations/agent/drafts/documents.h"
#include "operations/agent/drafts/rewrite.h"
#include "operations/agent/model_settings.h"
#include "operations/agent/table.h"
#include "operations/outcome.h"
#include "operations/settings.h"

namespace landfall::operations {
namespace {
constexpr Parameter needed(std::string_view name, ValueType type, std::string_view summary) {
  return {.name = name, .type = type, .placeholder = "TEXT", .summary = summary, .required = true};
}

constexpr Parameter kDraftedObject = needed("object", ValueType::kText, "As the task names it");
constexpr Parameter kDraftedSql = needed("sql", ValueType::kDocument, "PostgreSQL statements that define it");
constexpr Parameter kDraftNote{"note", ValueType::kDocument, "TEXT",
                               "For the reviewer: why it is right, and any doubt"};
constexpr Parameter kJudgedColumn = needed("column", ValueType::kText, "OWNER.TABLE.COLUMN");
constexpr Parameter kProposedType = needed("type", ValueType::kText, "A PostgreSQL type");
constexpr Parameter kAppFile = needed("file", ValueType::kText, "Its path in the application");
constexpr Parameter kFirstLine{"line", ValueType::kNumber, "N", "The first of 200 lines"};
constexpr Parameter kOldText = needed("old_text", ValueType::kDocument, "Text that the file has just once");
constexpr Parameter kNewText = needed("new_text", ValueType::kDocument, "What replaces it");
constexpr Parameter kClaimDocument = needed("document", ValueType::kText, "Its name");
constexpr Parameter kClaimQuote = needed("quote", ValueType::kDocument, "Its exact words");
constexpr Parameter kClaimTable = needed("table", ValueType::kText, "The table that they are about");
constexpr Parameter kClaimColumn{"column", ValueType::kText, "NAME", "The column, if any"};
constexpr Parameter kClaimType{"type", ValueType::kText, "TYPE", "The source type that they give it"};
constexpr Parameter kClaimNullable{"nullable", ValueType::kFlag, "", "Only if they say"};
constexpr Parameter kClaimReferences{"references", ValueType::kText, "TABLE", "The table that they say it refers to"};

constexpr std::size_t kLargestProposal = 64'000;
constexpr std::size_t kLongestNote = 4000;
constexpr std::size_t kMostDrafts = 5000;

Result<> check_proposal_size(const Call& call) {
  for (const auto& [parameter, most] : {std::pair(kDraftedSql, kLargestProposal),
                                        {kOldText, kLargestProposal},
                                        {kNewText, kLargestProposal},
                                        {kDraftNote, kLongestNote},
                                        {kClaimQuote, kLongestNote}}) {
    const std::string text = call.given.text(parameter);
    if (text.size() > most)
      return fail(Failure::kBadInput, "\"{}\" has more than {}", parameter.name, counted(most, "byte"));
    if (text.contains('\0')) return fail(Failure::kBadInput, "\"{}\" has a NUL character", parameter.name);
  }
  return {};
}

Result<Migration> open_for_drafts(const Call& call) {
  Migration migration = LF_TRY(Migration::open(call));
  if (!is_before_cutover(migration.state()))
    return fail(Failure::kDenied, "run {} is {}, and takes no more drafts", migration.run().id,
                to_string(migration.state()));
  if (LF_TRY(read_drafts(migration)).size() >= kMostDrafts)
    return fail(Failure::kDenied, "run {} has {} already", migration.run().id, counted(kMostDrafts, "draft"));
  return migration;
}

// A draft that failed is kept too, and its faults go back to its author as an error.
Result<Outcome> keep_and_answer(const Call& call, const Migration& migration, Draft checked) {
  checked.note = call.given.text(kDraftNote);
  const Draft draft = LF_TRY(add_draft(migration, std::move(checked)));
  if (draft.faults.empty()) {
    Json described = describe_draft(draft);
    // These quote the source as it is, and are for the reviewer.
    if (call.caller.identity().is_model) {
      for (const char* const name : {"source", "diff"}) described.erase(name);
    }
    return Outcome{.data = std::move(described),
                   .text = std::format("Draft {} passed its checks, and waits for a person.\n", draft.id)};
  }
  auto failed = fail(Failure::kFailed, "draft {} failed its checks: {}", draft.id, join(draft.faults, "; "));
  if (!call.caller.identity().is_model) return failed;
  const std::size_t left = attempts_left(migration, draft).value_or(0);
  return with_hint(std::move(failed), left == 0 ? "No attempt is left. Say what stands in the way."
                                                : std::format("Mend it. Attempts left: {}.", left));
}

Result<Outcome> handle_propose_rewrite(const Call& call) {
  Migration migration = LF_TRY(open_for_drafts(call));
  return keep_and_answer(
      call, migration, LF_TRY(check_rewrite(migration, call.given.text(kDraftedObject), call.given.text(kDraftedSql))));
}

Result<Outcome> handle_propose_edit(const Call& call) {
  Migration migration = LF_TRY(open_for_drafts(call));
  const Edit edit{call.given.text(kAppFile), call.given.text(kOldText), call.given.text(kNewText)};
  return keep_and_answer(call, migration, LF_TRY(check_edit(migration, edit)));
}

Result<Draft> check_column_type(Migration& migration, const std::string& column, const std::string& type) {
  EstateCode code = LF_TRY(convert_estate(migration));
  Draft draft{.kind = Draft::Kind::kType, .object_kind = "column", .text = type};
  for (const auto& [table, layout] : std::views::zip(code.estate->tables, code.conversion.layout.tables)) {
    for (const auto& [source, target] : std::views::zip(table.columns, layout.columns)) {
      const std::string name = std::format("{}.{}", to_string(table.name), source.name);
      if (name != column && !(draft.object.empty() && equals_ignoring_case(name, column))) continue;
      draft.object = name;
      draft.source = source.type.declared;
      draft.diff = std::format("-{0} {1}\n+{0} {2}\n", name, target.type.sql, type);
    }
  }
  if (draft.object.empty()) return fail(Failure::kBadInput, "the estate has no column \"{}\"", column);
  LF_TRY(attempts_left(migration, draft));
  code.options.types.by_column[draft.object] = type;
  if (const auto converted = compiler::convert(*code.estate, code.options); converted) {
    draft.checked =
        "The compiler takes this type for the column. Whether every row fits is checked before the next load.";
  } else {
    draft.faults.push_back(converted.error().message);
  }
  return draft;
}

Result<Outcome> handle_propose_type(const Call& call) {
  Migration migration = LF_TRY(open_for_drafts(call));
  return keep_and_answer(
      call, migration,
      LF_TRY(check_column_type(migration, call.given.text(kJudgedColumn), call.given.text(kProposedType))));
}

Result<Outcome> handle_read_app_file(const Call& call) {
  constexpr std::uint64_t kLinesShown = 200;
  Migration migration = LF_TRY(Migration::open(call));
  const ScannedApplication application = LF_TRY(scan_for_run(migration, LF_TRY(convert_estate(migration))));
  const std::uint64_t first = std::max<std::uint64_t>(1, call.given.number(kFirstLine).value_or(1));
  std::string lines =
      numbered_lines(LF_TRY(application.file(call.given.text(kAppFile))), first, first + kLinesShown - 1);
  if (lines.empty()) return fail(Failure::kBadInput, "the file ends before line {}", first);
  return Outcome{.data = {{"lines", lines}}, .text = lines, .audited = "read a file of the application"};
}

Result<Outcome> handle_propose_drift(const Call& call) {
  if (!call.arguments.has(kDocuments)) return fail(Failure::kBadInput, "no documents were given");
  Migration migration = LF_TRY(Migration::open(call));
  const Arguments& given = call.given;
  const Claim claim{given.text(kClaimDocument),
                    given.text(kClaimQuote),
                    given.text(kClaimTable),
                    given.text(kClaimColumn),
                    given.text(kClaimType),
                    given.has(kClaimNullable) ? std::optional(given.is_on(kClaimNullable)) : std::nullopt,
                    given.text(kClaimReferences)};
  const Json findings = LF_TRY(check_claim(migration, call.arguments.text(kDocuments), claim));
  std::string text = findings.empty() ? "The catalog agrees.\n" : "";
  for (const Json& finding : findings)
    text += std::format("Recorded: {}; the catalog has {}.\n", finding.at("change").get<std::string>(),
                        to_text(finding.at("actual")));
  return Outcome{.data = {{"findings", findings}}, .text = std::move(text)};
}

Operation proposal_tool(std::string_view name, std::string_view summary, std::vector<Parameter> parameters,
                        Result<Outcome> (*handler)(const Call&), control::Action action = control::Action::kBuild) {
  parameters.insert(parameters.end(), {kSource, kSourcePassword, kDefine});
  return {.name = name,
          .summary = summary,
          .parameters = std::move(parameters),
          .action = action,
          .workspace = action == control::Action::kRead ? WorkspaceUse::kReads : WorkspaceUse::kWrites,
          .handler = handler,
          .guard = check_proposal_size,
          .on_command_line = false,
          .is_tool = true};
}
}  // namespace

std::vector<Operation> proposal_tools() {
  return {proposal_tool("propose_rewrite",
                        "Check a rewrite of a view, routine, trigger or type in a sandbox, and leave it for a person",
                        {kDraftedObject, kDraftedSql, kDraftNote}, handle_propose_rewrite),
          proposal_tool("propose_type", "Leave another type for a column for a person to choose",
                        {kJudgedColumn, kProposedType, kDraftNote}, handle_propose_type),
          proposal_tool("read_app_file", "Read an application's file, with landfall's own patch applied",
                        {kAppFile, kFirstLine, kApp}, handle_read_app_file, control::Action::kRead),
          proposal_tool("propose_edit", "Check an edit of an application's file, and leave it for a person",
                        {kAppFile, kOldText, kNewText, kDraftNote, kApp}, handle_propose_edit),
          proposal_tool("propose_drift", "Compare one claim of a document with the catalog, and record any difference",
                        {kClaimDocument, kClaimQuote, kClaimTable, kClaimColumn, kClaimType, kClaimNullable,
                         kClaimReferences, kDocuments},
                        handle_propose_drift)};
}
}  // namespace landfall::operations
