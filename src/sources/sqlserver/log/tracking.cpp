// A position is "DATABASE VERSION". The first is a hash that changes when the database is restored.
#include "sources/sqlserver/log/tracking.h"

#include "base/cancellation.h"
#include "base/sha256.h"
#include "sources/dialects/literals.h"
#include "sources/live/logs.h"
#include "sources/odbc/numbers.h"
#include "sources/sqlserver/columns.h"

namespace landfall::sqlserver {
namespace {
using odbc::number_in;

constexpr const char* kTrackingState = R"(SELECT CONVERT(varchar(48), CHANGE_TRACKING_CURRENT_VERSION()),
  CONVERT(varchar(48), r.recovery_fork_guid), d.name, DB_NAME(d.source_database_id), USER_NAME(), d.is_read_only,
  (SELECT CONVERT(varchar(48), COUNT(*)) FROM sys.objects), (SELECT CONVERT(varchar(48), MAX(modify_date), 121) FROM sys.objects)
FROM sys.databases d LEFT JOIN sys.database_recovery_status r ON r.database_id = d.database_id WHERE d.name = DB_NAME())";

constexpr const char* kTrackedTables =
    R"(SELECT SCHEMA_NAME(t.schema_id), t.name, CONVERT(varchar(48), c.begin_version),
  CONVERT(varchar(48), c.min_valid_version),
  HAS_PERMS_BY_NAME(QUOTENAME(SCHEMA_NAME(t.schema_id)) + '.' + QUOTENAME(t.name), 'OBJECT', 'VIEW CHANGE TRACKING')
FROM sys.change_tracking_tables c JOIN sys.tables t ON t.object_id = c.object_id)";

class ChangeTracking final : public rows::ChangeLog {
 public:
  explicit ChangeTracking(LogHost host) : host_(std::move(host)) {}

  Result<std::string> preparation() override {
    const State state = LF_TRY(read_state());
    const std::map<catalog::Name, Tracked> tracked = LF_TRY(read_tracked());
    std::vector<std::string> statements;
    if (!state.version) {
      statements.push_back(
          std::format("ALTER DATABASE {} SET CHANGE_TRACKING = ON (CHANGE_RETENTION = 14 DAYS, AUTO_CLEANUP = ON);",
                      sql_name(state.database)));
    }
    for (const catalog::Table& table : host_.estate.tables) {
      if (table.primary_key() == nullptr) continue;
      const auto found = tracked.find(table.name);
      if (found == tracked.end())
        statements.push_back(std::format("ALTER TABLE {} ENABLE CHANGE_TRACKING;", sql_name(table.name)));
      if (found == tracked.end() || !found->second.is_visible)
        statements.push_back(
            std::format("GRANT VIEW CHANGE TRACKING ON {} TO {};", sql_name(table.name), sql_name(state.user)));
    }
    return live::preparation_script("Run it in sqlcmd, in the source database, as its owner.", statements);
  }

  Result<std::string> mark(const std::string& /*name*/, const std::stop_token& /*stop*/) override {
    const State state = LF_TRY(read_state());
    rest();
    return state.position();
  }

  Result<bool> renew() override {
    LF_TRY(host_.end_snapshot(true));
    return LF_TRY(read_state()).definitions == definitions_;
  }

  void rest() override { std::ignore = host_.end_snapshot(false); }

  Result<rows::Stretch> read(const std::string& /*name*/, const std::string& position,
                             std::span<const rows::WatchedTable> tables, rows::ChangeSink& sink, bool /*is_patient*/,
                             const std::stop_token& stop) override {
    const std::vector<std::string> words = live::words_of(position, 2);
    const std::uint64_t from = number_in(words[1]);
    const State state = LF_TRY(read_state());
    if (!state.version) return rows::Stretch{.gap = "change tracking has been switched off"};
    if (state.history != words[0] || *state.version < from)
      return rows::Stretch{.gap = "the database has been restored"};
    const std::map<catalog::Name, Tracked> tracked = LF_TRY(read_tracked());
    for (std::size_t i = 0; i < tables.size(); ++i) {
      LF_TRY(check_stop(stop));
      const auto found = tracked.find(tables[i].name);
      // A TRUNCATE begins a table's tracking anew, at the present version.
      if (found == tracked.end() || tables[i].key.empty() || found->second.begun >= from ||
          found->second.oldest > from) {
        sink.add_whole(i, false);
      } else if (*state.version > from) {
        LF_TRY(host_.read_from(
            LF_TRY(live::find_table(host_.estate, tables[i].name)), tables[i].key,
            std::format("CHANGETABLE(CHANGES {}, {}) AS changed", sql_name(tables[i].name), from), "1 = 1",
            [&](const rows::Batch& batch) { return live::add_keys(batch, tables[i].key, i, sink); }));
      }
    }
    // The clean-up may have passed `from` while the tables were being read.
    for (const auto& [name, now] : *state.version > from ? LF_TRY(read_tracked()) : tracked) {
      const auto table = std::ranges::find(tables, name, &rows::WatchedTable::name);
      if (table != tables.end() && now.oldest > from) sink.add_whole(table - tables.begin(), false);
    }
    return rows::Stretch{.position = state.position()};
  }

  Result<> read_rows(const rows::WatchedTable& table, const rows::Batch& keys, rows::BatchSink sink) override {
    return dialects::read_by_keys(host_.estate, table, keys, [&](std::size_t index, const std::string& condition) {
      return host_.read_from(index, {}, sql_name(table.name), condition, sink);
    });
  }

 private:
  struct State {
    std::optional<std::uint64_t> version;
    std::string history;
    std::string database;
    std::string user;
    std::string definitions;

    [[nodiscard]] std::string position() const { return std::format("{} {}", history, version.value_or(0)); }
  };
  struct Tracked {
    std::uint64_t begun = 0;
    std::uint64_t oldest = 0;
    bool is_visible = false;
  };

  Result<State> read_state() {
    const odbc::Record row = LF_TRY(host_.ask(kTrackingState, 8)).at(0);
    if (row[3]) {
      return with_hint(fail(Failure::kBadInput, "cannot follow a database snapshot, which never changes"),
                       std::format("Give the database {} as the source.", *row[3]));
    }
    const auto text = [&](std::size_t column) { return row[column].value_or(""); };
    State state{row[0].transform(number_in), sha256(text(1)).substr(0, 16), text(2), text(4),
                std::format("{} {} {}", text(5), text(6), text(7))};
    if (definitions_.empty()) definitions_ = state.definitions;
    return state;
  }

  Result<std::map<catalog::Name, Tracked>> read_tracked() const {
    std::map<catalog::Name, Tracked> tracked;
    for (const odbc::Record& row : LF_TRY(host_.ask(kTrackedTables, 5)))
      tracked[{row[0].value_or(""), row[1].value_or("")}] = {number_in(row[2]), number_in(row[3]), row[4] == "1"};
    return tracked;
  }

  LogHost host_;
  std::string definitions_;  // as they first were
};
}  // namespace

std::unique_ptr<rows::ChangeLog> make_log(LogHost host) { return std::make_unique<ChangeTracking>(std::move(host)); }
}  // namespace landfall::sqlserver
