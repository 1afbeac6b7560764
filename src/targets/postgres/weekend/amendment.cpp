// Suspects and supplied rows gather in temporary tables, and then one statement changes every table. Foreign keys are
// checked when a statement ends, so the order of tables and rows does not matter, and none has to be dropped.
#include "base/strings.h"
#include "postgres/copy_reader.h"
#include "postgres/key_match.h"
#include "targets/postgres/area.h"
#include "targets/postgres/copy_writer.h"

namespace landfall::postgres {
namespace {
// Each row is found by its index, whatever the statistics say.
constexpr const char* kLookUpRows =
    "SET LOCAL enable_seqscan = on; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; "
    "SET LOCAL enable_material = off";
constexpr const char* kPlanFreely =
    "SET LOCAL enable_seqscan = on; SET LOCAL enable_hashjoin = on; SET LOCAL enable_mergejoin = on; "
    "SET LOCAL enable_material = on";

// The tables $1 and those that a change to them cascades to, with whether each is one of the second kind, and whether
// it has a trigger or a rule besides the seal. Switching those off takes a lock that ends an autovacuum.
constexpr const char* kAffectedTables = R"(
SELECT root::text, bool_or(is_dependent),
       EXISTS (SELECT FROM records.table_tree(root) AS member
               WHERE EXISTS (SELECT FROM pg_rewrite WHERE ev_class = member)
                  OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = member AND NOT tgisinternal AND tgname <> 'landfall_seal'))
FROM (SELECT unnest($1::regclass[]), false
      UNION SELECT coalesce(pg_partition_root(conrelid), conrelid::regclass), true FROM pg_constraint
      WHERE contype = 'f' AND confrelid::regclass = ANY ($1::regclass[])
        AND (confdeltype IN ('c', 'n', 'd') OR confupdtype IN ('c', 'n', 'd'))) AS affected (root, is_dependent)
GROUP BY root)";

constexpr const char* kRowsAltered = R"(
SELECT coalesce(sum(pg_stat_get_xact_tuples_updated(oid) + pg_stat_get_xact_tuples_deleted(oid)), 0)
FROM records.staged_relations WHERE relkind = 'r')";

std::vector<std::string> stored_names(const rows::TargetTable& table) {
  std::vector<std::string> names;
  for (const rows::TargetColumn& column : table.columns) {
    if (!column.computed) names.push_back(column.target.name);
  }
  return names;
}

std::string quoted_list(std::span<const std::string> names, std::string_view prefix = "") {
  std::vector<std::string> items;
  for (const std::string& name : names) items.push_back(std::string(prefix) + quote_identifier(name));
  return join(items, ", ");
}
}  // namespace

class Area::Transaction final : public rows::Amendment {
 public:
  Transaction(Lease db, const Area& area) : db_(std::move(db)), area_(area) {}

  Result<std::string> note(const std::string& key) override {
    return db_->value(area_.on_records("SELECT body FROM records.notes WHERE key = $1"), {key});
  }

  Result<std::vector<std::string>> table_marks() override { return area_.table_marks(*db_); }

  Result<> read_dependents(std::size_t table, const rows::ForeignKey& key, const rows::Batch& parent_keys,
                           rows::BatchSink keys) override {
    const Work& parent = *LF_TRY(work_on(key.parent));
    const rows::TargetTable& child = area_.blueprint_.tables[table];
    const rows::TargetTable child_key = columns_of(child, row_key_of(child));
    LF_TRY(db_->execute(std::format("CREATE TEMP TABLE lf_parents (LIKE {})", parent.suspects)));
    LF_TRY(copy_in(parent.key, "pg_temp.lf_parents", parent_keys));
    LF_TRY(db_->execute(std::format(
        "{}; ANALYZE pg_temp.lf_parents; CREATE TEMP TABLE lf_dependents AS SELECT {} FROM {} c WHERE ({}) IN "
        "(SELECT {} FROM {} t JOIN pg_temp.lf_parents s ON {})",
        kPlanFreely, quoted_list(stored_names(child_key), "c."), area_.staged_name(child.name),
        quoted_list(stored_names(columns_of(child, key.columns)), "c."),
        quoted_list(stored_names(columns_of(parent.table, key.parent_columns)), "t."), parent.name, parent.match)));
    LF_TRY(copy_out(child_key, "pg_temp.lf_dependents", keys));
    return db_->execute("DROP TABLE pg_temp.lf_parents, pg_temp.lf_dependents");
  }

  Result<> suspect(std::size_t table, const rows::Batch& keys) override {
    const Work& work = *LF_TRY(work_on(table));
    return copy_in(work.key, work.suspects, keys);
  }

  Result<> suspect(const rows::Slice& slice, std::span<const std::uint64_t> addresses) override {
    const Work& work = *LF_TRY(work_on(slice.table));
    return db_->execute(std::format("INSERT INTO {} SELECT {} FROM ONLY {} WHERE {}", work.suspects, work.naming,
                                    slice.holder, at_addresses(addresses)));
  }

  Result<> supply(std::size_t table, const rows::Batch& rows) override {
    const Work& work = *LF_TRY(work_on(table));
    return copy_in(work.table, work.supplied, rows);
  }

  Result<> read(std::size_t table, rows::BatchSink sink) override {
    const Work& work = *LF_TRY(work_on(table));
    const bool has_key = !work.key.columns.empty();
    std::string named = std::format("SELECT DISTINCT * FROM {}", work.suspects);
    if (is_applied_) {
      named = has_key ? std::format("TABLE {} UNION SELECT {} FROM {}", work.suspects, work.naming, work.supplied)
                      : "TABLE " + work.placed;
    }
    return copy_out(
        work.table,
        std::format("(SELECT found.* FROM ({}) s, LATERAL (SELECT {} FROM {} t WHERE {} OFFSET 0) found) rows", named,
                    quoted_list(stored_names(work.table)), work.name, work.match),
        sink);
  }

  Result<> apply(std::span<const std::size_t> tables, Method method) override {
    std::vector<std::string> names;
    for (const std::size_t table : tables) names.push_back(quote_literal(LF_TRY(work_on(table))->name));
    LF_TRY(db_->execute(std::format("{}; {}", kPlanFreely, area_.on_records("CALL records.set_seal(false)"))));
    LF_TRY(area_.empty_materialized_views(*db_));
    for (const std::string& name : method == Method::kSuspending ? names : std::vector<std::string>())
      LF_TRY(db_->execute(area_.on_records("CALL records.suspend_constraints") + std::format("({})", name)));

    const std::string list = LF_TRY(db_->value(std::format("SELECT ARRAY[{}]", join(names, ", "))));
    const Rows affected = LF_TRY(db_->query(area_.on_records(kAffectedTables), {list}));
    std::string undo;
    bool may_cascade = false;
    for (std::size_t row = 0; row < affected.size(); ++row) {
      may_cascade = may_cascade || affected.truth(row, 1);
      if (affected.truth(row, 2))
        undo +=
            LF_TRY(db_->value(area_.on_records("SELECT records.silence($1)"), {std::string(affected.text(row, 0))}));
    }
    const auto count_altered = [&]() -> Result<std::int64_t> {
      if (!may_cascade) return 0;
      return LF_TRY(db_->query(std::format("{}; {}", kPlanFreely, area_.on_records(kRowsAltered)))).integer(0, 0);
    };
    const std::int64_t before = LF_TRY(count_altered());
    const std::int64_t meant = LF_TRY(db_->query(statement_for(tables, method))).integer(0, 0);
    LF_TRY(db_->execute("SET CONSTRAINTS ALL IMMEDIATE"));
    if (may_cascade && LF_TRY(count_altered()) - before != meant)
      return fail(Failure::kFailed, "a foreign key would cascade to rows that have not changed");
    is_applied_ = true;
    return db_->execute(std::format("{}; {}{}", kPlanFreely, undo, area_.on_records("CALL records.set_seal(true)")));
  }

  Result<> commit(const std::string& key, const std::string& body) override {
    LF_TRY(area_.put_note(*db_, key, body));
    return db_->execute(std::format("{}; COMMIT", kCommitDurably));
  }

  Result<> abandon() override { return db_->execute("ROLLBACK"); }

 private:
  // A suspect is named by its key, or where there is none by its partition and address.
  struct Work {
    const rows::TargetTable& table;
    rows::TargetTable key;
    std::string name;
    std::string suspects;
    std::string supplied;
    std::string placed;  // where the supplied rows of a table with no key have gone
    std::string naming;  // a select list
    std::string match;   // of the table as t with suspects as s
    std::vector<std::string> updatable;
  };

  Result<const Work*> work_on(std::size_t index) {
    if (work_.contains(index)) return &work_.at(index);
    const rows::TargetTable& table = area_.blueprint_.tables[index];
    Work work{table,
              columns_of(table, row_key_of(table)),
              area_.staged_name(table.name),
              std::format("pg_temp.lf_suspects_{}", index),
              std::format("pg_temp.lf_supplied_{}", index),
              std::format("pg_temp.lf_placed_{}", index),
              "tableoid AS holder, ctid AS address",
              "t.tableoid = s.holder AND t.ctid = s.address",
              stored_names(table)};
    const auto create = [&](const std::string& name, const std::string& columns) {
      return std::format("CREATE TEMP TABLE {} ON COMMIT DROP AS SELECT {} FROM {} WITH NO DATA;", name, columns,
                         work.name);
    };
    std::string sql = create(work.supplied, quoted_list(work.updatable));
    if (const std::vector<std::string> key = stored_names(work.key); key.empty()) {
      sql += create(work.placed, work.naming);
    } else {
      work.naming = quoted_list(key);
      work.match = LF_TRY(key_match(*db_, work.name, key, "t", "s"));
    }
    const Rows generated = LF_TRY(db_->query(
        std::format("{}{} SELECT attname FROM pg_attribute WHERE attrelid = {}::regclass AND attidentity = 'a'", sql,
                    create(work.suspects, work.naming), quote_literal(work.name))));
    for (const std::string& column : generated.column(0)) std::erase(work.updatable, column);
    return &work_.emplace(index, std::move(work)).first->second;
  }

  // Each part waits for the count of the one before, so that a unique value is freed before it is taken again.
  // The statement returns how many rows it deleted or updated.
  [[nodiscard]] std::string statement_for(std::span<const std::size_t> tables, Method method) const {
    std::vector<std::string> parts;
    std::vector<std::string> counts;
    for (const std::size_t table : tables) {
      const Work& work = work_.at(table);
      const bool has_key = !work.key.columns.empty();
      const bool updates = has_key && method == Method::kInPlace;
      const std::string columns = quoted_list(stored_names(work.table));
      std::string gone = work.suspects;
      if (updates) gone = std::format("(TABLE {} EXCEPT SELECT {} FROM {})", gone, work.naming, work.supplied);
      parts.push_back(
          std::format("d{} AS (DELETE FROM {} t USING {} s WHERE {} RETURNING 1)", table, work.name, gone, work.match));
      counts.push_back(std::format("(SELECT count(*) FROM d{})", table));
      if (updates && !work.updatable.empty()) {
        parts.push_back(std::format(
            "u{} AS (UPDATE {} t SET ({}) = ROW({}) FROM {} s WHERE {} AND {} >= 0 RETURNING 1)", table, work.name,
            quoted_list(work.updatable), quoted_list(work.updatable, "s."), work.supplied, work.match, counts.back()));
        counts.back() += std::format(" + (SELECT count(*) FROM u{})", table);
      }
      const std::string is_new =
          updates ? std::format(" AND NOT EXISTS (SELECT FROM {} t WHERE {} OFFSET 0)", work.name, work.match) : "";
      parts.push_back(std::format(
          "i{} AS (INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE SELECT * FROM {} s WHERE {} >= 0{}{})", table, work.name,
          columns, work.supplied, counts.back(), is_new, has_key ? "" : " RETURNING tableoid, ctid"));
      if (!has_key) parts.push_back(std::format("p{0} AS (INSERT INTO {1} TABLE i{0})", table, work.placed));
    }
    return std::format("{}; WITH {} SELECT {}", kLookUpRows, join(parts, ",\n"), join(counts, " + "));
  }

  Result<> copy_in(const rows::TargetTable& format, const std::string& relation, const rows::Batch& batch) {
    CopyWriter copy(*db_, format);
    LF_TRY(copy.begin(relation));
    LF_TRY(copy.write(batch));
    LF_TRY(copy.end());
    return {};
  }

  Result<> copy_out(const rows::TargetTable& format, const std::string& from, rows::BatchSink sink) {
    return read_rows(*db_, std::format("SELECT {} FROM {}", readable_columns(format, rows::Addresses::kWithout), from),
                     format, rows::Addresses::kWithout, sink);
  }

  Lease db_;
  const Area& area_;
  std::map<std::size_t, Work> work_;
  bool is_applied_ = false;
};

// Under one snapshot, the marks before and after differ by nothing but this transaction's own work.
Result<std::unique_ptr<rows::Amendment>> Area::begin_claimed_amendment(const std::stop_token& stop) {
  Lease db = LF_TRY(pool_.lease(stop));
  LF_TRY(db->execute("BEGIN ISOLATION LEVEL REPEATABLE READ"));
  return std::make_unique<Transaction>(std::move(db), *this);
}

Result<std::unique_ptr<rows::Amendment>> Area::begin_amendment(const std::stop_token& stop) {
  Lease db = LF_TRY(pool_.lease(stop));
  const bool is_ours =
      LF_TRY(db->query(std::format("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_try_advisory_xact_lock({}) AND "
                                   "to_regnamespace({}) IS NOT NULL",
                                   kRunLock, quote_literal(quote_identifier(records_schema_)))))
          .truth(0, 0);
  if (is_ours && LF_TRY(db->value(on_records("SELECT placement FROM records.run"))) == "staged")
    return std::make_unique<Transaction>(std::move(db), *this);
  LF_TRY(db->execute("ROLLBACK"));
  return nullptr;
}
}  // namespace landfall::postgres
