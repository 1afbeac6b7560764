#include "stages/follow/gathering.h"

#include <numeric>

#include "stages/repair/table_repair.h"
#include "stages/source_tables.h"

namespace landfall::stages {
namespace {
// Takes a repair's removals and insertions, and only notes them in the amendment.
class AmendingRewriter final : public rows::Rewriter {
 public:
  AmendingRewriter(rows::Amendment& amendment, std::size_t index, const rows::TargetTable& table, Summary& supplied)
      : amendment_(amendment), index_(index), supplied_(table, supplied) {}

  Result<> remove(const rows::Slice& slice, std::span<const std::uint64_t> addresses,
                  rows::BatchSink /*removed*/) override {
    return amendment_.suspect(slice, addresses);
  }
  Result<> insert(const rows::Batch& batch) override {
    supplied_.add(batch);
    return amendment_.supply(index_, batch);
  }
  Result<std::string> commit(rows::BatchSink /*inserted*/) override { return ""; }

 private:
  rows::Amendment& amendment_;
  std::size_t index_;
  Summariser supplied_;
};

std::vector<ValueRule> rules_for_key(std::span<const ValueRule> rules, std::span<const std::size_t> key) {
  std::vector<ValueRule> found;
  for (const ValueRule& rule : rules) {
    const auto column = std::ranges::find(key, rule.column);
    if (column != key.end()) found.emplace_back(column - key.begin(), rule.fault, rule.choice);
  }
  return found;
}

Result<TableParts> source_parts(const RoundEnds& ends, std::size_t table) {
  const std::size_t position = LF_TRY(SourceTables(ends.source).position_of(ends.plan.blueprint.tables[table]));
  TableParts end;
  for (const rows::Chunk& chunk : LF_TRY(ends.source.chunks(position, ends.plan.chunk_bytes))) {
    end.parts.push_back({.read = [&ends, table, chunk](const std::stop_token& stop, rows::BatchSink sink) {
      return read_chunk(ends.source, ends.plan, {table, chunk}, ends.context.source_cap, stop, sink)
          .transform([](const auto&) { return Remarks(); });
    }});
  }
  return end;
}

Result<TableParts> staged_parts(const RoundEnds& ends, std::size_t table) {
  TableParts end;
  for (const rows::Slice& slice : LF_TRY(ends.area.split(table))) {
    end.parts.push_back(
        {.slice = slice, .read = [&ends, slice](const std::stop_token& stop, rows::BatchSink sink) {
           return ends.area.read(slice, rows::Addresses::kWith, stop, sink).transform([] { return Remarks(); });
         }});
  }
  return end;
}

Result<Summary> read_into_log(const RoundEnds& ends, std::size_t table, const TableParts& end, HashLog& log,
                              std::size_t list) {
  Progress unseen;
  // The round holds the source's tables, so it does not wait for a fault to pass.
  Context hasty = ends.context.with(unseen, ends.context.stop);
  hasty.first_pause = {};
  Reading reading{std::vector<TableEnd>(ends.plan.blueprint.tables.size())};
  reading.ends[table] = end;
  LF_TRY(read_tables(hasty, ends.plan,
                     {.takes = [&](std::size_t each) { return each == table; },
                      .watch = [&](std::size_t, std::size_t part) { return log_hashes(log, list, part); }},
                     reading));
  return std::move(reading.summaries[table]);
}
}  // namespace

Summary blank_summary(const rows::TargetTable& table) {
  return {.columns = std::vector<Summary::Column>(table.columns.size())};
}

Result<Summary> summarise_amended(const RoundEnds& ends, rows::Amendment& amendment, std::size_t table) {
  Summary summary = blank_summary(ends.plan.blueprint.tables[table]);
  Summariser summariser(ends.plan.blueprint.tables[table], summary);
  LF_TRY(amendment.read(table, [&](const rows::Batch& batch) {
    summariser.add(batch);
    return ends.context.target_cap.admit(batch, ends.context.stop);
  }));
  return summary;
}

Result<Gathered> gather_by_keys(const RoundEnds& ends, rows::Amendment& amendment, std::size_t table, KeySet& keys) {
  const rows::TargetTable& planned = ends.plan.blueprint.tables[table];
  const rows::WatchedTable watched{planned.source_name, row_key_of(planned)};
  const rows::TargetTable key_columns = columns_of(planned, watched.key);
  const std::vector<ValueRule> key_rules = rules_for_key(ends.plan.rules[table], watched.key);
  ValueMender mend_keys(key_columns, key_rules, ends.source.empty_text_is_null());
  ValueMender mend_rows(planned, ends.plan.rules[table], ends.source.empty_text_is_null());
  const bool may_ignore_spelling = std::ranges::any_of(key_columns.columns, [](const rows::TargetColumn& column) {
    return column.source_type.ignores_case || column.source_type.ignores_trailing_blanks;
  });

  Gathered gathered{.supplied = blank_summary(planned)};
  Summariser supplied(planned, gathered.supplied);
  rows::RowHasher hasher;
  rows::Batch found(planned.columns.size());  // borrows from the batch at hand
  LF_TRY(keys.scan(table, rows::ChangeLog::kMostKeys, [&](const rows::Batch& logged) -> Result<> {
    HashSet wanted;
    gathered.rows += logged.size();
    LF_TRY(ends.log.spell_keys(watched, logged, [&](const rows::Batch& spelt) {
      for (std::size_t row = 0; row < spelt.size(); ++row) wanted.insert(hasher.hash(spelt.row(row)));
      return amendment.suspect(table, mend_keys(spelt));
    }));
    HashSet taken;
    return ends.log.read_rows(watched, logged, [&](const rows::Batch& batch) -> Result<> {
      LF_TRY(ends.context.source_cap.admit(batch, ends.context.stop));
      found.clear();
      for (std::size_t row = 0; row < batch.size(); ++row) {
        const rows::Hash key = hasher.hash(batch.row(row), watched.key);
        if (!wanted.contains(key) && !may_ignore_spelling && !ends.source.estate().native)
          return fail(Failure::kFailed, "the log spells a key differently from its table");
        if (wanted.contains(key) && taken.insert(key).second)
          std::ranges::copy(batch.row(row), found.add_row().begin());
      }
      const rows::Batch& mended = mend_rows(found);
      supplied.add(mended);
      return mended.empty() ? Result<>() : amendment.supply(table, mended);
    });
  }));
  gathered.ruled_values = std::reduce(mend_rows.changes().begin(), mend_rows.changes().end());
  gathered.staged = LF_TRY(summarise_amended(ends, amendment, table));
  return gathered;
}

Result<Gathered> gather_whole(const RoundEnds& ends, rows::Amendment& amendment, std::size_t table) {
  const rows::TargetTable& planned = ends.plan.blueprint.tables[table];
  const TableParts from = LF_TRY(source_parts(ends, table));
  const TableParts to = LF_TRY(staged_parts(ends, table));
  HashLog log(ends.context.scratch_folder);
  const Summary wanted = LF_TRY(read_into_log(ends, table, from, log, 0));
  const Summary present = LF_TRY(read_into_log(ends, table, to, log, 1));
  Gathered gathered{blank_summary(planned), blank_summary(planned)};
  if (wanted.digests == present.digests) return gathered;

  AmendingRewriter rewriter(amendment, table, planned, gathered.supplied);
  LF_TRY(rewrite_differences(ends.context, planned, log, {from, wanted, 0}, {to, present, 1}, rewriter));
  gathered.staged = LF_TRY(summarise_amended(ends, amendment, table));
  const rows::Digest removed = gathered.staged.digests.total();
  const rows::Digest added = gathered.supplied.digests.total();
  rows::Digest expected = present.digests.total();
  expected -= removed;
  expected += added;
  if (expected != wanted.digests.total())
    return fail(Failure::kFailed, "its rows changed while they were being compared");
  gathered.rows = std::max(removed.rows, added.rows);
  return gathered;
}
}  // namespace landfall::stages
