// Rewriting some rows of a sealed table: see records/5_repair.sql.
#include "postgres/copy_reader.h"
#include "targets/postgres/area.h"
#include "targets/postgres/copy_writer.h"

namespace landfall::postgres {
namespace {
class TableRewriter final : public rows::Rewriter {
 public:
  // `db` is in a transaction in which the table is silenced. `closing` undoes that, and returns the table's mark.
  TableRewriter(Lease db, const rows::TargetTable& table, std::string name, std::string closing)
      : db_(std::move(db)), table_(table), name_(std::move(name)), closing_(std::move(closing)) {}

  Result<> remove(const rows::Slice& slice, std::span<const std::uint64_t> addresses,
                  rows::BatchSink removed) override {
    return read(
        std::format("DELETE FROM ONLY {} WHERE {} RETURNING {}", slice.holder, at_addresses(addresses), columns()),
        removed);
  }

  Result<> insert(const rows::Batch& batch) override {
    if (!copy_) LF_TRY(copy_.emplace(*db_, table_).begin(name_));
    return copy_->write(batch);
  }

  Result<std::string> commit(rows::BatchSink inserted) override {
    if (copy_) {
      LF_TRY(copy_->end());
      LF_TRY(read(std::format("SELECT {} FROM {} WHERE xmin = pg_current_xact_id()::xid", columns(), name_), inserted));
    }
    std::string mark =
        LF_TRY(db_->value(std::format("{}; SET CONSTRAINTS ALL IMMEDIATE; {}", kCommitDurably, closing_)));
    LF_TRY(db_->execute("COMMIT"));
    return mark;
  }

 private:
  [[nodiscard]] std::string columns() const { return readable_columns(table_, rows::Addresses::kWithout); }

  Result<> read(const std::string& query, rows::BatchSink sink) {
    return read_rows(*db_, query, table_, rows::Addresses::kWithout, sink);
  }

  Lease db_;
  const rows::TargetTable& table_;
  std::string name_;
  std::string closing_;
  std::optional<CopyWriter> copy_;
};
}  // namespace

std::string at_addresses(std::span<const std::uint64_t> addresses) {
  std::string list;
  for (const std::uint64_t address : addresses)
    list += std::format("{}\"({},{})\"", list.empty() ? "" : ",", address >> 16, address & 0xFFFF);
  return std::format("ctid = ANY ('{{{}}}'::tid[])", list);
}

Result<> Area::empty_materialized_views(Connection& db) const {
  return db.execute(on_records("DELETE FROM records.steps WHERE number = ANY ($1)"),
                    {std::format("{{{:n}}}", refresh_steps_)});
}

Result<std::unique_ptr<rows::Rewriter>> Area::begin_rewrite(std::size_t table, const std::string& mark,
                                                            const std::stop_token& stop) {
  const std::string name = staged_name(blueprint_.tables[table].name);
  const std::string select_mark = on_records("SELECT records.table_mark") + std::format("({})", quote_literal(name));
  Lease db = LF_TRY(pool_.lease(stop));
  if (LF_TRY(db->value(std::format("BEGIN; LOCK {} IN EXCLUSIVE MODE; {}", name, select_mark))) != mark) {
    return fail(Failure::kFailed, "the table changed while it was being compared");
  }
  LF_TRY(empty_materialized_views(*db));
  LF_TRY(db->execute(on_records("CALL records.suspend_constraints($1)"), {name}));
  const std::string undo = LF_TRY(db->value(on_records("SELECT records.silence($1)"), {name}));
  return std::make_unique<TableRewriter>(std::move(db), blueprint_.tables[table], name, undo + select_mark);
}

Result<std::vector<std::size_t>> Area::suspended_constraints() {
  const Rows found =
      LF_TRY(LF_TRY(pool_.lease())->query(on_records("SELECT position FROM records.suspended ORDER BY 1")));
  std::vector<std::size_t> positions;
  for (std::size_t row = 0; row < found.size(); ++row) positions.push_back(found.integer(row, 0));
  return positions;
}

Result<> Area::restore_constraint(std::size_t constraint, const std::stop_token& stop) {
  const Lease db = LF_TRY(pool_.lease(stop));
  const Result<> restored =
      execute_despite_deadlocks(*db, on_records("CALL records.restore_constraint") + std::format("({})", constraint));
  return restored || is_fault_of_statement(db->last_error().state) ? Result<>() : restored;
}
}  // namespace landfall::postgres
