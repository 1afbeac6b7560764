#include "sources/postgres/postgres_source.h"

#include <charconv>

#include "base/strings.h"
#include "catalog/native_script.h"
#include "postgres/copy_reader.h"
#include "sources/live/key_ranges.h"
#include "sources/live/pool.h"
#include "sources/postgres/dictionary.h"
#include "sources/postgres/log/log.h"

namespace landfall::postgres_source {
namespace {
using postgres::Connection;

constexpr std::string_view kFreeze =
    R"(-- Stops the writes to the source database. Run it in psql as its owner or a superuser.
-- A session can still turn the setting off for itself; cutover then finds its writes and refuses.
\set ON_ERROR_STOP on
ALTER DATABASE {0} SET default_transaction_read_only = on;
-- The sessions that are open keep the old setting, so they are ended.
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE datname = {1} AND pid <> pg_backend_pid() AND backend_type = 'client backend' AND application_name <> 'landfall';
)";

constexpr std::string_view kUnfreeze =
    R"(-- Lets new sessions write to the source database again. Run it in psql as its owner or a superuser.
\set ON_ERROR_STOP on
SET default_transaction_read_only = off;
ALTER DATABASE {0} RESET default_transaction_read_only;
)";

class PostgresSource final : public rows::Source, public rows::Logged {
 public:
  PostgresSource(Connector connector, Snapshot snapshot, catalog::Estate estate, std::vector<rows::Notice> notices,
                 std::string database, sources::SourceSettings settings)
      : connector_(std::move(connector)),
        settings_(std::move(settings)),
        snapshot_(std::move(snapshot)),
        estate_(std::move(estate)),
        notices_(std::move(notices)),
        database_(std::move(database)) {}

  void add_connection(Connection connection) { pool_.add(std::move(connection)); }

  [[nodiscard]] bool is_live() const override { return true; }
  [[nodiscard]] std::string snapshot() const override { return snapshot_.token; }
  [[nodiscard]] const catalog::Estate& estate() const override { return estate_; }
  [[nodiscard]] std::span<const Diagnostic> diagnostics() const override { return {}; }
  [[nodiscard]] bool empty_text_is_null() const override { return false; }
  [[nodiscard]] std::vector<rows::Notice> notices() const override { return notices_; }
  [[nodiscard]] rows::ChangeLog* change_log() override { return log_.get(); }
  Result<rows::ColumnTraits> traits(std::size_t /*table*/, std::size_t /*column*/) override { return {}; }
  Result<std::string> fingerprint() override { return snapshot_.marker; }
  Result<bool> is_unchanged_since(const std::string& fingerprint) override { return fingerprint == snapshot_.marker; }

  [[nodiscard]] std::optional<rows::FreezeScripts> freeze_scripts() const override {
    const std::string name = postgres::quote_identifier(database_);
    return rows::FreezeScripts{std::format(kFreeze, name, postgres::quote_literal(database_)),
                               std::format(kUnfreeze, name)};
  }

  // A range is "LEAF/PAGES". Row addresses repeat from one partition to the next, so each leaf is split by itself.
  Result<std::vector<rows::Chunk>> chunks(std::size_t table, std::uint64_t chunk_bytes) override {
    // Before version 14, a range of pages is read by scanning them all.
    constexpr std::uint64_t kMostFullScans = 8;
    const std::vector<Leaf>& leaves = snapshot_.scope.tables[table].leaves;
    std::vector<rows::Chunk> chunks;
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const Leaf& leaf = leaves[i];
      std::uint64_t count = std::min((leaf.bytes + chunk_bytes - 1) / chunk_bytes, leaf.pages);
      if (snapshot_.server_version < 140'000) count = std::min(count, kMostFullScans);
      std::vector<live::Key> boundaries;
      for (std::uint64_t part = 1; part < count; ++part)
        boundaries.push_back({std::to_string(leaf.pages * part / count)});
      for (rows::Chunk& chunk : live::chunks_between(table, boundaries, leaf.bytes, leaf.rows)) {
        chunk.index = chunks.size();
        chunk.range = std::format("{}/{}", i, chunk.range);
        chunks.push_back(std::move(chunk));
      }
    }
    if (chunks.empty()) chunks.push_back({table});
    return chunks;
  }

  Result<> read(const rows::Chunk& chunk, rows::BatchSink sink) override {
    if (chunk.range.empty()) return {};
    const rows::TargetTable table = wire_format(chunk.table);
    const std::string query = std::format(
        "SELECT {} FROM {}", postgres::readable_columns(table, rows::Addresses::kWithout), LF_TRY(rows_of(chunk)));
    return pool_.use([&](Connection& db) -> Result<> {
      LF_TRY(join_snapshot(db));
      Result<> taken;
      const Result<> copied = postgres::read_rows(db, query, table, rows::Addresses::kWithout,
                                                  [&](const rows::Batch& batch) { return taken = sink(batch); });
      LF_TRY(taken);
      LF_TRY(copied.transform_error([&](const Error& error) { return explain(error, db, table); }));
      return db.execute("COMMIT");
    });
  }

 private:
  Result<std::string> rows_of(rows::Chunk chunk) const {
    const std::vector<Leaf>& leaves = snapshot_.scope.tables.at(chunk.table).leaves;
    std::size_t leaf = leaves.size();
    std::from_chars(chunk.range.data(), chunk.range.data() + chunk.range.size(), leaf);
    if (leaf >= leaves.size())
      return fail(Failure::kFailed, "chunk {} is of a partition that is gone", chunk.index + 1);
    chunk.range.erase(0, chunk.range.find('/') + 1);
    const auto address = [](std::size_t, const std::string& page) {
      return postgres::quote_literal("(" + page + ",0)");
    };
    const std::string column = "ctid";
    return std::format("ONLY {} WHERE {}", leaves[leaf].name,
                       live::range_condition(LF_TRY(live::key_range_of(chunk, 1)), {&column, 1}, false, address));
  }

  [[nodiscard]] rows::TargetTable wire_format(std::size_t index) const {
    const catalog::Table& table = estate_.tables[index];
    rows::TargetTable format{table.name};
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      const catalog::Column& column = table.columns[i];
      format.columns.push_back({column.name,
                                column.type,
                                {column.name, estate_.native->column_types.at(table.name)[i]},
                                column.computed.has_value()});
    }
    return format;
  }

  // A transaction for each chunk, so that a reader holds no lock while it idles.
  Result<> join_snapshot(Connection& db) const {
    // A round of `follow` gives way at once to a TRUNCATE that waits for it.
    Result<> joined = db.execute(
        std::format("{}; SET TRANSACTION SNAPSHOT {}{}", kBeginReading, postgres::quote_literal(snapshot_.id),
                    snapshot_.id == first_snapshot_ ? "" : "; SET LOCAL lock_timeout = '300ms'"));
    if (joined || !is_one_of(db.last_error().state, {"22023", "42704", "55000"})) return joined;
    return with_hint(fail(Failure::kFailed, "the source's snapshot is gone, since the session that held it has ended"),
                     "Run the command again; `migrate --resume` goes on under a new snapshot.");
  }

  static Error explain(Error error, const Connection& db, const rows::TargetTable& table) {
    error.message = std::format("could not read table {}: {}", to_string(table.source_name), error.message);
    if (db.last_error().state == "55P03") {
      error.passing = true;
      error.hint = "A statement that alters the table is waiting for the migration to end. Let it pass, then resume.";
    }
    return error;
  }

  Connector connector_;
  sources::SourceSettings settings_;
  Snapshot snapshot_;
  std::string first_snapshot_ = snapshot_.id;
  catalog::Estate estate_;
  std::vector<rows::Notice> notices_;
  std::string database_;
  live::Pool<Connection> pool_{[this] { return connector_.connect(); }, [](Connection& db) { return db.is_idle(); }};
  std::unique_ptr<rows::ChangeLog> log_ =
      make_log({connector_, settings_, estate_, snapshot_, [this](std::size_t table) { return wire_format(table); }});
};

Result<std::unique_ptr<rows::Source>> open_database(std::string_view url, const sources::SourceSettings& settings) {
  Connector connector = LF_TRY(Connector::make(url, settings));
  Snapshot snapshot = LF_TRY(take_snapshot(connector, settings));
  Connection db = LF_TRY(connector.connect());
  catalog::Estate estate = LF_TRY(read_estate(snapshot, db, settings));
  std::vector<rows::Notice> notices;
  if (db.used_password()) notices.push_back(connector.password().notice());
  const postgres::Rows found = LF_TRY(db.query(query_named("notices")));
  for (std::size_t row = 0; row < found.size(); ++row) {
    notices.push_back({.message = std::string(found.text(row, 0)), .hint = std::string(found.text(row, 1))});
  }
  auto source =
      std::make_unique<PostgresSource>(std::move(connector), std::move(snapshot), std::move(estate), std::move(notices),
                                       LF_TRY(db.value("SELECT current_database()")), settings);
  source->add_connection(std::move(db));
  return source;
}
}  // namespace
}  // namespace landfall::postgres_source

namespace landfall::sources {
Result<std::unique_ptr<rows::Source>> open_postgres(std::string_view url, const SourceSettings& settings) {
  return postgres_source::open_database(url, settings);
}
}  // namespace landfall::sources
