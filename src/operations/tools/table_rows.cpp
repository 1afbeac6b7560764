// Samples, counts and digests. Both ends are read and hashed here as verification does it, never by their engines.
#include <mutex>

#include "base/cancellation.h"
#include "base/parallel.h"
#include "base/quantities.h"
#include "operations/ends.h"
#include "operations/settings.h"
#include "operations/tools/estate.h"
#include "operations/tools/handlers.h"
#include "operations/tools/results.h"
#include "rows/digest.h"
#include "stages/source_tables.h"
#include "stages/verify/comparable.h"

namespace landfall::operations::tools {
namespace {
enum class Digests : bool { kWithout, kWith };

using PartReader = std::function<Result<>(const std::stop_token&, rows::BatchSink)>;

struct TableReader {
  std::vector<PartReader> parts;
  const rows::TargetTable* planned = nullptr;  // says how values are respelt on their way
};

Result<rows::Digest> digest_table(const Call& call, const TableReader& table, Digests digests) {
  rows::Digest total;
  std::mutex adding;
  const auto digest_part = [&](std::size_t part, const std::stop_token& stop) -> Result<> {
    rows::Digest digest;
    rows::RowHasher hasher;
    const rows::TargetTable as_it_is;
    stages::ComparableRows comparable(table.planned != nullptr ? *table.planned : as_it_is);
    LF_TRY(table.parts[part](stop, [&](const rows::Batch& batch) {
      for (std::size_t row = 0; row < batch.size(); ++row)
        digest.add(digests == Digests::kWith ? hasher.hash(comparable(batch.row(row))) : rows::Hash());
      call.caller.progress().advance(batch.size());
      return check_stop(stop);
    }));
    const std::scoped_lock lock(adding);
    total += digest;
    return {};
  };
  LF_TRY(run_in_parallel(table.parts.size(), jobs_of(call), call.caller.stop_token(), digest_part));
  return total;
}

// Of the table that the call names, or else of a page of them.
Result<Outcome> digest_tables(const Call& call, const std::vector<catalog::Name>& names, Digests digests,
                              FunctionRef<Result<TableReader>(std::size_t)> open) {
  const Activity activity(call.caller.progress(), "reading rows", 0, Progress::Unit::kRows);
  const auto describe = [&](std::size_t table) -> Result<Json> {
    const rows::Digest digest = LF_TRY(digest_table(call, LF_TRY(open(table)), digests));
    Json item = {{"table", to_string(names[table])}, {"rows", digest.rows}};
    if (digests == Digests::kWith) item["digest"] = to_string(digest.sum);
    return item;
  };
  if (call.given.has(kAnyTable)) {
    const catalog::Name name = LF_TRY(find_name(names, call.given.text(kAnyTable), "table"));
    const Json item = LF_TRY(describe(std::ranges::find(names, name) - names.begin()));
    return Outcome{.data = item,
                   .text = std::format("{}: {}{}{}.\n", to_string(name), counted(item.at("rows"), "row"),
                                       item.contains("digest") ? ", digest " : "", item.value("digest", ""))};
  }
  const Page page = Page::of(call);
  std::vector<Json> items(names.size());
  for (std::size_t table = page.offset; table < std::min(names.size(), page.offset + page.limit); ++table)
    items[table] = LF_TRY(describe(table));
  Outcome outcome{.text = std::format("The rows of {}.\n", counted(names.size(), "table"))};
  add_list_page(outcome, "tables", items, page);
  return outcome;
}

std::vector<catalog::Name> planned_names(const stages::Plan& plan) {
  std::vector<catalog::Name> names;
  for (const rows::TargetTable& table : plan.blueprint.tables) names.push_back(table.source_name);
  return names;
}

Result<Outcome> digest_unplanned_source(const Call& call, rows::Source& source, Digests digests) {
  std::vector<catalog::Name> names;
  for (const catalog::Table& table : source.estate().tables) names.push_back(table.name);
  return digest_tables(call, names, digests, [&](std::size_t table) -> Result<TableReader> {
    TableReader reader;
    for (const rows::Chunk& chunk : LF_TRY(source.chunks(table, rows::Source::kDefaultChunkBytes)))
      reader.parts.emplace_back(
          [&source, chunk](const std::stop_token&, rows::BatchSink sink) { return source.read(chunk, sink); });
    return reader;
  });
}

// With a plan, the rows are taken as its rules leave them, so that the two ends can be compared.
Result<Outcome> digest_source(const Call& call, Digests digests) {
  const Arguments settings = LF_TRY(settings_of(call));
  const std::unique_ptr<rows::Source> source = LF_TRY(open_source(call, settings, ""));
  const std::optional<Migration> migration = LF_TRY(current_run(call));
  if (!migration || migration->state() < control::RunState::kPlanned)
    return digest_unplanned_source(call, *source, digests);
  const auto plan = LF_TRY(plan_of(call, *migration));
  const stages::SourceTables in_source(*source);
  const stages::Throttle cap(settings.size(kSourceRate).value_or(0));
  return digest_tables(call, planned_names(*plan), digests, [&](std::size_t table) -> Result<TableReader> {
    TableReader reader{.planned = &plan->blueprint.tables[table]};
    for (const rows::Chunk& chunk :
         LF_TRY(source->chunks(LF_TRY(in_source.position_of(*reader.planned)), plan->chunk_bytes))) {
      reader.parts.emplace_back([&, table, chunk](const std::stop_token& stop, rows::BatchSink sink) -> Result<> {
        LF_TRY(stages::read_chunk(*source, *plan, {table, chunk}, cap, stop, sink));
        return {};
      });
    }
    return reader;
  });
}

Result<Outcome> digest_target(const Call& call, Digests digests) {
  Migration migration = LF_TRY(Migration::open(call));
  const auto plan = LF_TRY(plan_of(call, migration));
  const stages::Context context = LF_TRY(migration.context());
  const std::unique_ptr<rows::StagingArea> area = context.target.open(plan->blueprint);
  if (LF_TRY(area->placement()) == rows::Placement::kAbsent)
    return fail(Failure::kBadInput, "run {} has nothing on the target", migration.run().id);
  return digest_tables(call, planned_names(*plan), digests, [&](std::size_t table) -> Result<TableReader> {
    TableReader reader{.planned = &plan->blueprint.tables[table]};
    for (const rows::Slice& slice : LF_TRY(area->split(table))) {
      reader.parts.emplace_back([&, slice](const std::stop_token& stop, rows::BatchSink sink) {
        return area->read(slice, rows::Addresses::kWithout, stop, [&](const rows::Batch& batch) {
          return context.target_cap.admit(batch, stop).and_then([&] { return sink(batch); });
        });
      });
    }
    return reader;
  });
}

// Long enough to be cut later, but never the whole of a large value.
std::optional<std::string> sample_text(const rows::Value& value) {
  constexpr std::size_t kKeptBytes = 4 * (rows::Question::kLongestValue + 1);
  if (value.is_null()) return std::nullopt;
  if (value.kind() == rows::ValueKind::kText) return std::string(value.bytes().substr(0, kKeptBytes));
  return display(value);
}

}  // namespace

Result<Outcome> sample_rows(const Call& call) {
  const std::unique_ptr<rows::Source> source = LF_TRY(open_source(call, LF_TRY(settings_of(call)), ""));
  const std::size_t position = LF_TRY(find_table(source->estate(), call.given.text(kOneTable)));
  const catalog::Table& table = source->estate().tables[position];
  const Mask mask = LF_TRY(mask_of(call));
  const Page page = Page::of(call);
  rows::Answer answer;
  for (const catalog::Column& column : table.columns) {
    answer.columns.push_back(column.name);
    answer.is_hidden.push_back(mask.hides_column(to_string(table.name), column.name));
  }
  std::size_t seen = 0;
  const auto is_full = [&] { return answer.rows.size() > page.limit; };
  const auto take = [&](const rows::Batch& batch) -> Result<> {
    for (std::size_t row = 0; row < batch.size() && !is_full(); ++row, ++seen) {
      if (seen < page.offset) continue;
      auto& values = answer.rows.emplace_back();
      for (const rows::Value& value : batch.row(row)) values.push_back(sample_text(value));
    }
    return is_full() ? fail(Failure::kFailed, "the page is full") : check_stop(call.caller.stop_token());
  };
  for (const rows::Chunk& chunk : LF_TRY(source->chunks(position, rows::Source::kDefaultChunkBytes))) {
    const Result<> read = source->read(chunk, take);
    if (is_full()) break;
    LF_TRY(read);
  }
  return rows_outcome(answer, mask, page);
}

Result<Outcome> count_source_rows(const Call& call) { return digest_source(call, Digests::kWithout); }
Result<Outcome> digest_source_rows(const Call& call) { return digest_source(call, Digests::kWith); }
Result<Outcome> count_target_rows(const Call& call) { return digest_target(call, Digests::kWithout); }
Result<Outcome> digest_target_rows(const Call& call) { return digest_target(call, Digests::kWith); }
}  // namespace landfall::operations::tools
