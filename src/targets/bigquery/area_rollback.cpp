// A rollback copies each live table back into the run's dataset, with whatever was written to it, and only then drops
// it.
#include <ranges>

#include "base/parallel.h"
#include "base/strings.h"
#include "compiler/googlesql/quoting.h"
#include "targets/bigquery/area.h"

namespace landfall::bigquery {
namespace {
constexpr const char* kAdditionsNote = "additions";

Result<> check_is_not_streamed_to(const TableState& table) {
  if (!table.is_streamed_to()) return {};
  return with_hint(
      fail(Failure::kFailed, "rows are being streamed into table {}, and a copy would lose them", table.shown()),
      "Stop the stream, wait until its buffer is empty, and run the command again.");
}

// They name live tables, which a staged one cannot refer to.
Result<> drop_foreign_keys(Jobs& jobs, const TableState& table, const std::stop_token& stop) {
  std::vector<std::string> drops;
  for (const Json& key : member_at(table.resource, "/tableConstraints/foreignKeys"))
    drops.push_back("DROP CONSTRAINT IF EXISTS " + googlesql::quote_identifier(text_at(key, "/name")));
  if (drops.empty()) return {};
  const std::string sql = std::format("ALTER TABLE {} {}", googlesql::quote_path(table.name), join(drops, ", "));
  return LF_TRY(jobs.run_statement(Jobs::new_stem(), sql, stop)).outcome();
}
}  // namespace

Result<std::vector<std::string>> Area::additions() {
  std::vector<std::string> lines;
  if (LF_TRY(record()).state != State::kLive) {
    for (const Json& line : parse_reply(LF_TRY(note(kAdditionsNote))))
      lines.push_back(line.is_string() ? line.get<std::string>() : "");
    return lines;
  }
  const Json noted = parse_reply(LF_TRY(note(kLiveDefinitions)));
  for (const TableState& object : LF_TRY(inspect_objects(live_, {}))) {
    if (!object.exists()) continue;
    if (!is_ours(object)) {
      lines.push_back(
          std::format("{} has been replaced or has lost the run's label, so it is left where it is", object.shown()));
    } else if (object.definition() != text_at(noted, ("/" + object.name.name).c_str())) {
      lines.push_back(std::format("the definition of {} has been changed", object.shown()));
    }
  }
  return lines;
}

// Copies the table until it has the mark that it had when it was last copied, and returns that.
Result<std::string> Area::take_back(const catalog::TargetName& live, const std::string& copied_mark,
                                    const std::stop_token& stop) {
  constexpr int kMostCopies = 3;
  std::string copied = copied_mark;
  for (int copies = 0;; ++copies) {
    const TableState table = LF_TRY(inspect(api_, live, stop));
    LF_TRY(check_is_not_streamed_to(table));
    if (table.mark() == copied) return copied;
    if (copies == kMostCopies) {
      return with_hint(fail(Failure::kFailed, "table {} is still being written to", table.shown()),
                       "Stop what writes to it, and run the command again.");
    }
    const std::string sql = std::format("CREATE OR REPLACE TABLE {} COPY {}", googlesql::quote_path(staged(live)),
                                        googlesql::quote_path(live));
    LF_TRY(LF_TRY(jobs_.run_statement(Jobs::new_stem(), sql, stop)).outcome());
    copied = table.mark();
  }
}

Result<> Area::withdraw(const std::stop_token& stop) {
  RunRecord now = LF_TRY(record());
  if (now.state != State::kLive && now.state != State::kWithdrawing) return {};
  std::vector<TableState> ours = LF_TRY(inspect_objects(live_, stop));
  std::erase_if(ours, [&](const TableState& object) { return !is_ours(object); });
  for (const TableState& object : ours) LF_TRY(check_is_not_streamed_to(object));
  if (now.state == State::kLive) {
    LF_TRY(put_note(kAdditionsNote, to_text(LF_TRY(additions()))));
    LF_TRY(enter(now, State::kWithdrawing));
  }
  // All are copied before any is dropped, so that readers see only a part of them for as short a time as can be.
  std::vector<std::string> marks(ours.size());
  for (const bool drops : {false, true}) {
    LF_TRY(run_in_parallel(ours.size(), kRequestsAtOnce, stop, [&](std::size_t i, const auto& own_stop) -> Result<> {
      if (!drops) LF_TRY(drop_foreign_keys(jobs_, ours[i], own_stop));
      if (!ours[i].is_view()) marks[i] = LF_TRY(take_back(ours[i].name, marks[i], own_stop));
      return drops ? api_.remove(table_path(ours[i].name), own_stop) : Result<>();
    }));
  }
  return enter(now, State::kRolledBack);
}
}  // namespace landfall::bigquery
