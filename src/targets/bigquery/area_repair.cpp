// BigQuery has no row addresses to delete by, and bills DML by the table. So a repair streams the rows that stay, and
// the new ones, into one load job that replaces the table's rows: atomic, and not billed.
#include "compiler/googlesql/names.h"
#include "targets/bigquery/area.h"
#include "targets/bigquery/table_load.h"
#include "targets/bigquery/table_reader.h"

namespace landfall::bigquery {
namespace {
class TableRewrite final : public rows::Rewriter {
 public:
  TableRewrite(Jobs& jobs, const rows::TargetTable& shape, TableState table, const std::stop_token& stop)
      : jobs_(jobs),
        shape_(shape),
        table_(std::move(table)),
        added_table_{table_.name.schema, std::format("{}added_{}", googlesql::kRecordPrefix, table_.name.name)},
        added_(jobs, shape, added_table_, TableLoad::Mode::kReplaceTable, Jobs::new_stem(), stop),
        stop_(stop) {}

  Result<> remove(const rows::Slice& /*slice*/, std::span<const std::uint64_t> addresses,
                  rows::BatchSink removed) override {
    if (addresses.empty()) return {};
    const auto [first, last] = std::ranges::minmax(addresses);
    is_removed_.resize(std::max<std::size_t>(is_removed_.size(), last + 1));
    std::vector<bool> is_new(last - first + 1);
    for (const std::uint64_t address : addresses) is_removed_[address] = is_new[address - first] = true;
    return read_those({first, last + 1}, [&](std::uint64_t row) -> bool { return is_new[row - first]; }, removed);
  }

  Result<> insert(const rows::Batch& batch) override { return added_.write(batch); }

  // Every row is written anew, so the mark that it returns is none that the table has, and verification reads them all.
  Result<std::string> commit(rows::BatchSink inserted) override {
    Api& api = jobs_.api();
    LF_TRY(added_.commit());
    TableLoad whole(jobs_, shape_, table_.name, TableLoad::Mode::kReplaceRows, Jobs::new_stem(), stop_);
    const auto write = [&](const rows::Batch& batch) { return whole.write(batch); };
    LF_TRY(read_those({}, [&](std::uint64_t row) { return row >= is_removed_.size() || !is_removed_[row]; }, write));
    LF_TRY(read_rows(api, LF_TRY(inspect(api, added_table_, stop_)), shape_, {}, stop_,
                     [&](const rows::Batch& batch) { return write(batch).and_then([&] { return inserted(batch); }); }));
    LF_TRY(api.remove(table_path(added_table_), stop_));
    if (LF_TRY(inspect(api, table_.name, stop_)).mark() != table_.mark())
      return fail(Failure::kFailed, "its rows changed while they were being compared");
    LF_TRY(whole.commit());
    return "rewritten";
  }

 private:
  Result<> read_those(RowRange range, FunctionRef<bool(std::uint64_t)> takes, rows::BatchSink sink) {
    rows::Batch taken(shape_.columns.size());  // borrows from the batch at hand
    return read_rows(jobs_.api(), table_, shape_, range, stop_, [&](const rows::Batch& batch) {
      taken.clear();
      for (std::size_t row = 0; row < batch.size(); ++row) {
        if (takes(batch.line(row))) std::ranges::copy(batch.row(row), taken.add_row(batch.line(row)).begin());
      }
      return taken.empty() ? Result<>() : sink(taken);
    });
  }

  Jobs& jobs_;
  const rows::TargetTable& shape_;
  TableState table_;
  catalog::TargetName added_table_;
  TableLoad added_;
  std::vector<bool> is_removed_;  // by position
  std::stop_token stop_;
};
}  // namespace

Result<std::unique_ptr<rows::Rewriter>> Area::begin_rewrite(std::size_t table, const std::string& mark,
                                                            const std::stop_token& stop) {
  TableState state = LF_TRY(inspect(api_, staged(blueprint_.tables[table].name), stop));
  if (state.mark() != mark) return fail(Failure::kFailed, "its rows changed while they were being compared");
  return std::make_unique<TableRewrite>(jobs_, blueprint_.tables[table], std::move(state), stop);
}
}  // namespace landfall::bigquery
