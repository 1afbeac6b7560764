#include "sources/mysql/mysql_source.h"

#include <random>
#include <set>

#include "base/sha256.h"
#include "base/strings.h"
#include "sources/export/values/text.h"
#include "sources/live/pool.h"
#include "sources/mysql/log/binlog.h"
#include "sources/mysql/snapshot.h"
#include "sources/mysql/splitting.h"

namespace landfall::mysql {
namespace {
constexpr std::string_view kFreeze =
    R"(-- Stops the writes to EVERY database of the source's server, until it restarts. Run it as an administrator.
-- A user with SUPER or READ_ONLY ADMIN can still write, and so can replication; cutover then finds the writes and refuses.
SET GLOBAL read_only = ON;
)";
constexpr std::string_view kUnfreeze = R"(-- Lets the source's server take writes again. Run it as an administrator.
SET GLOBAL read_only = OFF;
)";

std::string unique_token() {
  std::random_device random;
  return std::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

class MySqlSource final : public rows::Source, public rows::Logged {
 public:
  MySqlSource(Snapshot snapshot, Dictionary dictionary, Endpoint endpoint, bool passes_bad_dates)
      : endpoint_(std::move(endpoint)), dictionary_(std::move(dictionary)), passes_bad_dates_(passes_bad_dates) {
    for (Connection& db : snapshot.connections) pool_.add(std::move(db));
    notices_ = {endpoint_.password.notice(),
                snapshot.notice,
                {.message = "the source's users and their rights are not moved",
                 .hint = "Grant the application's roles their rights after cutover."}};
    for (std::size_t i = 0; i < dictionary_.tables.size(); ++i) {
      if (dictionary_.tables[i].engine == "InnoDB") continue;
      snapshot.marker.clear();
      notices_.push_back(
          {.table = to_string(estate().tables[i].name),
           .message = std::format("its engine, {}, takes no part in the snapshot", dictionary_.tables[i].engine),
           .hint =
               "Its rows are read as they are at each moment. Stop the writes to it before the last verification."});
    }
    // Views and routines are not kept in InnoDB.
    for (const catalog::StoredObject& object : estate().stored) {
      if (!snapshot.marker.empty()) snapshot.marker += to_string(object.name) + object.origin.code.text;
    }
    token_ = snapshot.marker.empty() ? unique_token() : sha256(snapshot.marker);
  }

  [[nodiscard]] bool is_live() const override { return true; }
  [[nodiscard]] std::string snapshot() const override { return token_; }
  [[nodiscard]] const catalog::Estate& estate() const override { return dictionary_.estate; }
  [[nodiscard]] std::span<const Diagnostic> diagnostics() const override { return {}; }
  [[nodiscard]] bool empty_text_is_null() const override { return false; }
  [[nodiscard]] std::vector<rows::Notice> notices() const override { return notices_; }
  [[nodiscard]] rows::ChangeLog* change_log() override { return log_.get(); }
  Result<rows::ColumnTraits> traits(std::size_t /*table*/, std::size_t /*column*/) override { return {}; }
  Result<std::string> fingerprint() override { return token_; }
  Result<bool> is_unchanged_since(const std::string& fingerprint) override { return fingerprint == token_; }

  [[nodiscard]] std::optional<rows::FreezeScripts> freeze_scripts() const override {
    return rows::FreezeScripts{std::string(kFreeze), std::string(kUnfreeze)};
  }

  Result<std::vector<rows::Chunk>> chunks(std::size_t table, std::uint64_t chunk_bytes) override {
    const std::pair key{table, chunk_bytes};
    if (const std::scoped_lock lock(mutex_); chunks_.contains(key)) return chunks_.at(key);
    std::vector<rows::Chunk> found = LF_TRY(pool_.use([&](Connection& db) {
      return split_table(db, dictionary_, table, chunk_bytes).transform_error([&](const Error& error) {
        return name_table(error, table);
      });
    }));
    const std::scoped_lock lock(mutex_);
    return chunks_[key] = std::move(found);
  }

  Result<> read(const rows::Chunk& chunk, rows::BatchSink sink) override {
    return read_where(chunk.table, LF_TRY(chunk_condition(dictionary_, chunk)), sink);
  }

 private:
  Result<> read_where(std::size_t table, const std::string& condition, rows::BatchSink sink) {
    const std::vector<Fetch>& fetches = dictionary_.tables.at(table).fetches;
    std::vector<std::string> selected;
    for (const Fetch& fetch : fetches) selected.push_back(fetch.expression);
    for (const Fetch& fetch : fetches) {
      if (!fetch.intact.empty()) selected.push_back(fetch.intact);
    }
    const std::string sql = std::format("SELECT {} FROM {} WHERE {}", join(selected, ", "),
                                        quote_name(estate().tables[table].name), condition);
    rows::Batch batch(fetches.size());
    Result<> taken;
    const auto take = [&](const Row& row) -> Result<> {
      LF_TRY(add_row(row, table, batch));
      if (!batch.is_full()) return {};
      taken = sink(batch);
      batch.clear();
      return taken;
    };
    const Result<> streamed = pool_.use([&](Connection& db) { return db.stream(sql, take); });
    LF_TRY(taken);
    if (!streamed) return std::unexpected(name_table(streamed.error(), table));
    return batch.empty() ? Result<>() : sink(batch);
  }

  [[nodiscard]] Error name_table(Error error, std::size_t table) const {
    error.message = std::format("could not read table {}: {}", to_string(estate().tables[table].name), error.message);
    return error;
  }

  Result<> add_row(const Row& row, std::size_t table, rows::Batch& batch) const {
    const std::vector<Fetch>& fetches = dictionary_.tables[table].fetches;
    const std::span<rows::Value> values = batch.add_row();
    std::size_t next_test = fetches.size();
    for (std::size_t i = 0; i < fetches.size(); ++i) {
      const bool is_intact = fetches[i].intact.empty() || row[next_test++] == "1";
      if (row.is_null(i)) continue;
      const Complaint complaint = is_intact ? read_value(row[i], fetches[i].wire, batch, values[i])
                                            : "one of its characters has no Unicode form";
      if (complaint == nullptr) [[likely]]
        continue;
      if (!passes_bad_dates_ || std::string_view(complaint) != kNoSuchDate)
        return refuse_value(row, table, i, complaint);
      values[i] = batch.keep(rows::Value::text(row[i]));
    }
    return {};
  }

  [[nodiscard]] std::unexpected<Error> refuse_value(const Row& row, std::size_t index, std::size_t column,
                                                    Complaint complaint) const {
    const catalog::Table& table = estate().tables[index];
    const auto shown = [&](std::size_t i) {
      return display(sources::is_valid_utf8(row[i]) ? rows::Value::text(row[i]) : rows::Value::binary(row[i]), 60);
    };
    std::string place;
    for (std::size_t i = 0; i < table.columns.size() && table.primary_key() != nullptr; ++i) {
      if (std::ranges::contains(table.primary_key()->columns, table.columns[i].name))
        place += std::format("{}={}, ", table.columns[i].name, shown(i));
    }
    return fail(Failure::kBadInput, "{}column {} holds {}: {}", place, table.columns[column].name, shown(column),
                complaint);
  }

  static Result<Connection> refuse_to_reconnect() {
    return with_hint(
        fail(Failure::kFailed, "the source's snapshot is gone, since every session that held it has ended"),
        "Run the command again; `migrate --resume` goes on under a new snapshot.");
  }

  Endpoint endpoint_;
  Dictionary dictionary_;
  bool passes_bad_dates_;
  std::string token_;
  std::vector<rows::Notice> notices_;
  live::Pool<Connection> pool_{refuse_to_reconnect, [](Connection& db) { return !db.is_lost(); }};
  std::mutex mutex_;
  std::map<std::pair<std::size_t, std::uint64_t>, std::vector<rows::Chunk>> chunks_;  // by table and size
  std::unique_ptr<rows::ChangeLog> log_ =
      make_log({endpoint_, dictionary_, pool_, std::bind_front(&MySqlSource::read_where, this)});
};
}  // namespace
}  // namespace landfall::mysql

namespace landfall::sources {
Result<std::unique_ptr<rows::Source>> open_mysql(std::string_view url, const SourceSettings& settings) {
  const mysql::Endpoint endpoint = LF_TRY(mysql::Endpoint::make(url, settings.source_password));
  std::set<std::string> databases(settings.schemas.begin(), settings.schemas.end());
  if (databases.empty()) databases.insert(endpoint.url.path);
  if (databases.contains("")) {
    return with_hint(fail(Failure::kBadInput, "the source's URL names no database"),
                     "Write it as mysql://USER@HOST:PORT/DATABASE, or name several with --schemas.");
  }
  mysql::Snapshot snapshot = LF_TRY(mysql::take_snapshot(endpoint, settings.connections));
  mysql::Dictionary dictionary =
      LF_TRY(read_dictionary(snapshot.connections.front(), {databases.begin(), databases.end()}, settings));
  return std::make_unique<mysql::MySqlSource>(std::move(snapshot), std::move(dictionary), endpoint,
                                              settings.pass_bad_dates);
}
}  // namespace landfall::sources
