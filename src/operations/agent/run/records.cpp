#include "operations/agent/run/records.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "base/quantities.h"
#include "base/rpc/message.h"
#include "base/strings.h"
#include "operations/agent/run/account.h"
#include "operations/agent/run/tasks.h"
#include "operations/briefing.h"

namespace landfall::operations {
namespace {
class RecordList {
 public:
  void add(std::string_view kind, std::string text) {
    constexpr std::size_t kLongestRecord = 1200;
    std::ranges::replace(text, '\n', ' ');
    records.push_back({std::format("{}-{}", kind, ++counts_[kind]), std::string(trim(text).substr(0, kLongestRecord))});
  }

  std::vector<Record> records;

 private:
  std::map<std::string_view, std::size_t> counts_;
};

Result<> add_run_records(RecordList& list, const Migration& migration, const Mask& mask) {
  const control::Run& run = migration.run();
  list.add("run", std::format("The state of run {} is {}. Its source is {}. Next step: {}", run.id,
                              to_string(run.state), run.source, next_step(migration)));
  if (const std::string problem = LF_TRY(migration.kept(evidence::kProblem)); !problem.empty())
    list.add("run", "The last attempt stopped with an error: " + mask.show_message(problem));
  for (const control::Event& event : LF_TRY(migration.workspace().store().events(run)))
    list.add("event",
             std::format("{} entered at {}, by {}", to_string(event.state), control::to_iso(event.time), event.actor));
  for (const Draft& draft : LF_TRY(read_drafts(migration))) {
    list.add("draft", std::format("Draft {} of {} {}, by {}, is {}. {}", draft.id, draft.object_kind, draft.object,
                                  draft.author, to_string(draft.state), join(draft.faults, "; ")));
  }
  return {};
}

void add_plan_records(RecordList& list, const stages::Plan& plan) {
  std::map<std::string, std::size_t> statuses;
  for (const stages::PlannedObject& object : plan.objects) {
    ++statuses[object.status];
    list.add("object",
             std::format("The {} {} is {}. {}{}", object.kind, object.name, object.status, join(object.reasons, "; "),
                         object.waits_for.empty() ? "" : " It waits for " + join(object.waits_for, ", ")));
  }
  list.add("run", std::format("Objects: {} converted, {} to review, {} refused.", statuses["converted"],
                              statuses["review"], statuses["refused"]));
  for (const rows::TargetTable& table : plan.blueprint.tables) {
    for (const rows::TargetColumn& column : table.columns) {
      list.add("column", std::format("Column {}.{} of type {} became {}{}: {}", to_string(table.source_name),
                                     column.source_name, column.source_type.declared, column.target.type.sql,
                                     column.not_null ? " NOT NULL" : "", column.target.type.reason));
    }
  }
  for (const catalog::LeftOut& object : plan.left_out)
    list.add("object",
             std::format("The {} {} is left out: {}", to_string(object.kind), to_string(object.name), object.reason));
}

void add_verification_records(RecordList& list, const stages::Verification& verification, const Mask& mask) {
  std::uint64_t rows = 0;
  for (const stages::TableVerification& table : verification.tables) {
    rows += table.source_rows;
    list.add("table",
             std::format("Table {} has {} in the source and {} in the target; {} missing, {} extra, {} changed.",
                         table.name, counted(table.source_rows, "row"), grouped(table.target_rows),
                         grouped(table.missing_rows), grouped(table.extra_rows), grouped(table.changed_rows)));
    for (const stages::ColumnCounts& column : table.columns) {
      if (column.source_nulls + column.target_nulls == 0) continue;
      list.add("nulls", std::format("{}.{} has {} in the source and {} in the target.", table.name, column.name,
                                    counted(column.source_nulls, "NULL"), grouped(column.target_nulls)));
    }
  }
  list.add("run",
           std::format("The last verification {}: {} in {}, {}, {}.", verification.passed() ? "passed" : "failed",
                       counted(rows, "row"), counted(verification.tables.size(), "table"),
                       counted(verification.count(stages::Weight::kBlocker), "blocker"),
                       counted(verification.count(stages::Weight::kWarning), "warning")));
  for (const stages::Finding& finding : verification.findings) list.add("finding", describe_finding(finding, mask));
}

void add_model_records(RecordList& list, const Json& work) {
  for (const Json& role : work.at("roles")) {
    list.add("model", std::format("The model {} as {} used {} input and {} output tokens; cost: {}.",
                                  rpc::text_member(role, "model"), rpc::text_member(role, "role"),
                                  grouped(role.at("input_tokens")), grouped(role.at("output_tokens")),
                                  rpc::text_member(role, "cost_text")));
  }
}

// In lower case, and without the endings that a question and a record most often differ by.
std::vector<std::string> stems_in(std::string_view text) {
  constexpr std::size_t kShortestStem = 3;
  const auto is_part = [](char c) { return is_letter(c) || is_digit(c) || static_cast<signed char>(c) < 0; };
  std::vector<std::string> stems;
  for (const auto run :
       text | std::views::chunk_by([&](char left, char right) { return is_part(left) && is_part(right); })) {
    std::string word = to_lower(std::string_view(run));
    if (!is_part(word[0]) ||
        is_one_of(word, {"a",  "an", "and",  "are", "at",  "did", "do",  "does", "has",  "have",  "how", "in",
                         "is", "it", "many", "of",  "the", "to",  "was", "were", "what", "which", "why"}))
      continue;
    for (const std::string_view ending : {"s", "ed", "e"}) {
      if (word.ends_with(ending) && word.size() >= kShortestStem + ending.size())
        word.resize(word.size() - ending.size());
    }
    stems.push_back(std::move(word));
  }
  return stems;
}
}  // namespace

Result<std::vector<Record>> records_of(const Migration& migration, const Mask& mask) {
  RecordList list;
  LF_TRY(add_run_records(list, migration, mask));
  if (!LF_TRY(migration.kept(evidence::kPlan)).empty())
    add_plan_records(list, LF_TRY(migration.read<stages::Plan>(evidence::kPlan)));
  // A verification that was withdrawn is still stored, but has no brief.
  if (!LF_TRY(migration.kept(evidence::kBrief)).empty()) {
    add_verification_records(list, LF_TRY(migration.read<stages::Verification>(evidence::kVerification)), mask);
    if (const std::string cause = LF_TRY(template_explanation(migration)); !cause.empty())
      list.add("run", "The cause of the failed verification: " + cause);
  }
  if (const std::string work = LF_TRY(migration.kept(kAgentEvidence)); !work.empty())
    add_model_records(list, Json::parse(work));
  return std::move(list.records);
}

std::vector<const Record*> search_records(const std::vector<Record>& records, std::string_view question,
                                          std::size_t most) {
  constexpr double kSaturation = 1.2;
  constexpr double kLengthWeight = 0.75;
  std::vector<std::vector<std::string>> words;
  double all_words = 0;
  for (const Record& record : records)
    all_words += static_cast<double>(words.emplace_back(stems_in(record.id + " " + record.text)).size());
  const auto count = static_cast<double>(records.size());
  std::vector<double> scores(records.size());
  for (const std::string& term : std::ranges::to<std::set>(stems_in(question))) {
    const auto holders = static_cast<double>(
        std::ranges::count_if(words, [&](const auto& each) { return std::ranges::contains(each, term); }));
    const double rarity = std::log(1 + (count - holders + 0.5) / (holders + 0.5));
    for (auto [each, score] : std::views::zip(words, scores)) {
      const auto times = static_cast<double>(std::ranges::count(each, term));
      const double length = 1 - kLengthWeight + kLengthWeight * static_cast<double>(each.size()) * count / all_words;
      score += rarity * times * (kSaturation + 1) / (times + kSaturation * length);
    }
  }
  std::vector<const Record*> found;
  for (const auto& [record, score] : std::views::zip(records, scores)) {
    if (score > 0) found.push_back(&record);
  }
  std::ranges::stable_sort(found, std::greater(),
                           [&](const Record* record) { return scores[record - records.data()]; });
  found.resize(std::min(found.size(), most));
  return found;
}
}  // namespace landfall::operations
