// A position is "DATABASE START SEEN": every transaction that committed after the SCN SEEN began at START or later.
#include "sources/oracle/log/miner.h"

#include <set>
#include <thread>

#include "base/cancellation.h"
#include "base/sha256.h"
#include "base/stopwatch.h"
#include "sources/dialects/literals.h"
#include "sources/live/logs.h"
#include "sources/odbc/cell_reader.h"
#include "sources/odbc/endpoint.h"
#include "sources/odbc/numbers.h"
#include "sources/oracle/dialect.h"

namespace landfall::oracle {
namespace {
using catalog::TypeKind;
using odbc::Connection;
using odbc::number_in;

// LogMiner spells values by the session's formats.
constexpr auto kMiningSettings = std::to_array<odbc::SessionSetting>({
    "ALTER SESSION SET NLS_DATE_FORMAT = 'SYYYY-MM-DD HH24:MI:SS'",
    "ALTER SESSION SET NLS_TIMESTAMP_FORMAT = 'SYYYY-MM-DD HH24:MI:SS.FF9'",
});
constexpr odbc::SessionSetting kAddFile =
    "BEGIN DBMS_LOGMNR.ADD_LOGFILE(LOGFILENAME => ?, OPTIONS => DBMS_LOGMNR.ADDFILE); END;";
constexpr odbc::SessionSetting kStartMining =
    "BEGIN DBMS_LOGMNR.START_LOGMNR(STARTSCN => ?, ENDSCN => ?, "
    "OPTIONS => DBMS_LOGMNR.DICT_FROM_ONLINE_CATALOG + DBMS_LOGMNR.COMMITTED_DATA_ONLY); END;";
constexpr odbc::SessionSetting kEndMining = "BEGIN DBMS_LOGMNR.END_LOGMNR(); END;";

// An archived copy comes before the online one, which may be overwritten while it is read.
constexpr std::string_view kFilesQuery =
    R"(SELECT TO_CHAR(thread#), TO_CHAR(sequence#), TO_CHAR(first_change#), name FROM (
SELECT thread#, sequence#, first_change#, name, 1 AS preference FROM v$archived_log
WHERE status = 'A' AND standby_dest = 'NO' AND name IS NOT NULL AND next_change# > {0}
AND resetlogs_change# = (SELECT resetlogs_change# FROM v$database)
UNION ALL SELECT l.thread#, l.sequence#, l.first_change#, f.member, 2 FROM v$log l JOIN v$logfile f ON f.group# = l.group#
WHERE l.status <> 'UNUSED' AND f.status IS NULL AND (l.status = 'CURRENT' OR l.next_change# > {0})
) WHERE first_change# <= {1} ORDER BY thread#, sequence#, preference)";

enum Operation : std::uint8_t {
  kInsert = 1,
  kDelete = 2,
  kUpdate = 3,
  kDdl = 5,
  kLobLocator = 9,
  kMissingScn = 34,
  kXmlBegin = 68
};
// Internal work, the ends of transactions, SELECT FOR UPDATE, and the pieces that follow a LOB's or a document's start.
constexpr std::string_view kIdleOperations = "0, 6, 7, 10, 11, 25, 28, 29, 36, 70, 71";
constexpr std::size_t kLongestMinedName = 30;

// Nothing if it cannot be told for sure.
std::optional<rows::Value> mined_value(std::string_view text, const catalog::Type& type, rows::Batch& storage) {
  using enum TypeKind;
  if (!std::ranges::contains(std::array{kDecimal, kText, kFixedText, kTimestamp, kBinary}, type.kind))
    return std::nullopt;
  if (type.kind == kBinary) {
    const std::span<char> bytes = storage.allocate(text.size() / 2);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      unsigned byte = 0;
      if (std::from_chars(&text[2 * i], &text[2 * i] + 2, byte, 16).ec != std::errc()) return std::nullopt;
      bytes[i] = static_cast<char>(byte);
    }
    return rows::Value::binary({bytes.data(), bytes.size()});
  }
  const Result<rows::Value> value = odbc::CellReader(type, {}).read(text, storage);
  return value ? std::optional(*value) : std::nullopt;
}

// One query of the mined log, for some of the watched tables.
class MiningPass {
 public:
  MiningPass(const LogHost& host, rows::ChangeSink& sink, rows::Stretch& stretch)
      : host_(host), sink_(sink), stretch_(stretch) {}

  void add(std::size_t index, std::size_t position, const rows::WatchedTable& table) {
    watches_[table.name] = {index, position, table.key};
    key_width_ = std::max(key_width_, table.key.size());
  }

  Result<> run(Connection& connection, std::uint64_t seen, const std::stop_token& stop) {
    constexpr odbc::Field kName{odbc::Form::kNarrowText, 4 * 128};
    std::vector<odbc::Field> fields(kFirstKey, kName);
    fields.resize(kFirstKey + 2 * key_width_, {odbc::Form::kNarrowText, 4 * 4000});
    odbc::Cursor cursor = LF_TRY(connection.select({query(seen)}, fields));
    for (std::size_t count = LF_TRY(cursor.fetch()); count > 0; count = LF_TRY(cursor.fetch())) {
      LF_TRY(check_stop(stop));
      for (std::size_t row = 0; row < count; ++row) LF_TRY(take(cursor.row(row)));
    }
    return {};
  }

  // A change to a LOB alone may be logged with no key. Its row is where the log says, or else a later event has its
  // key.
  Result<> look_up_addresses() {
    constexpr std::size_t kMostInList = 900;
    for (const Watch& watch : std::views::values(watches_)) {
      for (const auto some : watch.addresses | std::views::chunk(kMostInList)) {
        std::vector<std::string> items;
        for (const std::string& address : some) items.push_back(std::format("CHARTOROWID({})", literal(address)));
        LF_TRY(host_.read_where(
            watch.position, std::format("ROWID IN ({})", join(items, ", ")),
            [&](const rows::Batch& batch) { return live::add_keys(batch, watch.key, watch.index, sink_); }));
      }
    }
    return {};
  }

 private:
  enum Field : std::uint8_t { kOwner, kTable, kOperation, kAddress, kFirstKey };
  struct Watch {
    std::size_t index = 0;     // among the watched tables
    std::size_t position = 0;  // in the estate
    std::vector<std::size_t> key;
    std::set<std::string> addresses;
  };

  // The old values of the key's columns come first, and then the new ones.
  [[nodiscard]] std::string query(std::uint64_t seen) const {
    std::string keys;
    for (const std::string_view image : {"undo_value", "redo_value"}) {
      for (std::size_t part = 0; part < key_width_; ++part) {
        keys += ", CASE";
        for (const auto& [name, watch] : watches_) {
          if (part >= watch.key.size()) continue;
          const std::string& column = host_.dictionary.estate.tables[watch.position].columns[watch.key[part]].name;
          keys += std::format(" WHEN seg_owner = {} AND table_name = {} THEN DBMS_LOGMNR.MINE_VALUE({}, {})",
                              literal(name.owner), literal(name.name), image,
                              literal(sql_name(name) + "." + sql_name(column)));
        }
        keys += " END";
      }
    }
    return std::format(
        "SELECT seg_owner, table_name, TO_CHAR(operation_code), row_id{} FROM v$logmnr_contents WHERE operation_code = "
        "{} OR "
        "(seg_owner {} AND operation_code NOT IN ({}) AND NVL(commit_scn, scn) > {})",
        keys, std::to_underlying(kMissingScn), host_.owners.condition(), kIdleOperations, seen);
  }

  Result<> take(std::span<const odbc::Cell> row) {
    const std::uint64_t operation = number_in(row[kOperation]);
    if (operation == kMissingScn) stretch_.gap = "a part of the redo log is missing";
    stretch_.has_definitions = stretch_.has_definitions || operation == kDdl;
    const auto found = watches_.find({std::string(row[kOwner].value_or("")), std::string(row[kTable].value_or(""))});
    if (found == watches_.end()) return {};
    Watch& watch = found->second;
    const bool keeps_row = operation == kUpdate || operation == kLobLocator || operation == kXmlBegin;
    if (watch.key.empty() || (!keeps_row && operation != kInsert && operation != kDelete)) {
      sink_.add_whole(watch.index, false);
      return {};
    }
    std::vector<odbc::Cell> before(row.begin() + kFirstKey, row.begin() + kFirstKey + std::ssize(watch.key));
    std::vector<odbc::Cell> after = before;
    for (std::size_t part = 0; part < after.size(); ++part) {
      if (row[kFirstKey + key_width_ + part]) after[part] = row[kFirstKey + key_width_ + part];
    }
    const std::string_view address = row[kAddress].value_or("");
    const bool has_no_key = std::ranges::none_of(after, [](const odbc::Cell& cell) { return cell.has_value(); });
    if (keeps_row && has_no_key && !address.empty() && !address.ends_with("AAAAAAAAAAAA")) {
      watch.addresses.emplace(address);
      return {};
    }
    if (operation == kUpdate && before != after) LF_TRY(add_key(watch, before));
    return add_key(watch, after);
  }

  Result<> add_key(const Watch& watch, std::span<const odbc::Cell> cells) {
    storage_.clear();
    std::vector<rows::Value> key;
    for (const auto& [cell, column] : std::views::zip(cells, watch.key)) {
      const catalog::Type& type = host_.dictionary.estate.tables[watch.position].columns[column].type;
      const std::optional<rows::Value> part = cell ? mined_value(*cell, type, storage_) : std::nullopt;
      if (!part) {
        sink_.add_whole(watch.index, false);
        return {};
      }
      key.push_back(*part);
    }
    return sink_.add(watch.index, key, false);
  }

  const LogHost& host_;
  rows::ChangeSink& sink_;
  rows::Stretch& stretch_;
  std::map<catalog::Name, Watch> watches_;
  std::size_t key_width_ = 0;
  rows::Batch storage_{0};
};

class LogMiner final : public rows::ChangeLog {
 public:
  explicit LogMiner(LogHost host) : host_(std::move(host)) {}

  Result<std::string> preparation() override {
    Connection& connection = *LF_TRY(session());
    // Oracle 11 has no such column.
    if (connection.single_row({"SELECT cdb FROM v$database"}, 1).value_or({"NO"})[0] == "YES") {
      return with_hint(
          fail(Failure::kBadInput, "cannot follow a pluggable database, whose redo log belongs to its container"),
          "Catch up with `landfall repair`.");
    }
    const std::vector<std::string> state = LF_TRY(connection.single_row(
        {"SELECT log_mode, force_logging, supplemental_log_data_pk, "
         "(SELECT TO_CHAR(COUNT(*)) FROM session_privs WHERE privilege = 'SELECT ANY TRANSACTION'), "
         "(SELECT TO_CHAR(COUNT(*)) FROM session_privs WHERE privilege = 'LOGMINING'), "
         "(SELECT TO_CHAR(COUNT(*)) FROM all_objects WHERE owner = 'SYS' AND object_name = 'DBMS_LOGMNR'), "
         "(SELECT version FROM v$instance) FROM v$database"},
        7));
    const std::string user = sql_name(host_.dictionary.reader);
    std::vector<std::string> statements;
    if (state[0] != "ARCHIVELOG")
      statements.emplace_back(
          "-- This restarts the database.\nSHUTDOWN IMMEDIATE\nSTARTUP MOUNT\nALTER DATABASE ARCHIVELOG;\nALTER "
          "DATABASE OPEN;");
    if (state[1] == "NO") statements.emplace_back("ALTER DATABASE FORCE LOGGING;");
    if (state[2] != "YES") statements.emplace_back("ALTER DATABASE ADD SUPPLEMENTAL LOG DATA (PRIMARY KEY) COLUMNS;");
    if (state[3] == "0") statements.push_back(std::format("GRANT SELECT ANY TRANSACTION TO {};", user));
    if (state[4] == "0" && number_in(state[6]) >= 12) statements.push_back(std::format("GRANT LOGMINING TO {};", user));
    if (state[5] == "0") statements.push_back(std::format("GRANT EXECUTE ON SYS.DBMS_LOGMNR TO {};", user));
    return live::preparation_script(
        "Run it in SQL*Plus as SYSDBA. Keep the archived logs for longer than the load takes.", statements);
  }

  Result<std::string> mark(const std::string& /*name*/, const std::stop_token& /*stop*/) override {
    LF_TRY(renew());
    return position();
  }

  // A transaction that is open at the snapshot is open at this query too, or begins after it.
  Result<bool> renew() override {
    Connection& connection = *LF_TRY(session());
    const std::uint64_t now =
        number_in(LF_TRY(connection.single_row({"SELECT TO_CHAR(current_scn) FROM v$database"}, 1))[0]);
    const std::uint64_t open = number_in(LF_TRY(
        connection.single_row({"SELECT TO_CHAR(MIN(start_scn)) FROM gv$transaction WHERE start_scn > 0"}, 1))[0]);
    start_ = open == 0 ? now : std::min(now, open);
    const Snapshot earlier = std::exchange(host_.snapshot, LF_TRY(take_snapshot(connection, host_.owners, "")));
    since_snapshot_ = {};
    return earlier.tables == host_.snapshot.tables;
  }

  void rest() override {}

  Result<rows::Stretch> read(const std::string& /*name*/, const std::string& position,
                             std::span<const rows::WatchedTable> tables, rows::ChangeSink& sink, bool /*is_patient*/,
                             const std::stop_token& stop) override {
    if (start_ == 0 && !LF_TRY(renew()))
      return passing(fail(Failure::kFailed, "a table of the source had DDL just now"));
    Connection& connection = *LF_TRY(session());
    const std::vector<std::string> words = live::words_of(position, 3);
    const std::uint64_t seen = number_in(words[2]);
    if (words[0] != database_ || seen > host_.snapshot.scn)
      return rows::Stretch{.gap = "the database has been restored"};
    LF_TRY(await_redo(connection, stop));
    rows::Stretch stretch{.position = this->position()};
    const std::vector<std::string> files = LF_TRY(find_files(connection, number_in(words[1]), stretch.gap));
    if (!stretch.gap.empty()) return rows::Stretch{.gap = stretch.gap};

    const Result<> mined = [&]() -> Result<> {
      for (const std::string& file : files) LF_TRY(connection.set(kAddFile, {&file, 1}));
      LF_TRY(connection.set(kStartMining, std::array{words[1], std::to_string(host_.snapshot.scn)}));
      return mine(connection, tables, seen, sink, stretch, stop);
    }();
    const int code = connection.last_fault().code;
    std::ignore = connection.set(kEndMining);
    // The first three say that a file is gone, and the others that an online one was reused while it was being read.
    if (!mined && std::ranges::contains(std::array{308, 1284, 1291}, code)) stretch.gap = mined.error().message;
    if (!stretch.gap.empty()) return rows::Stretch{.gap = stretch.gap};
    if (mined) return stretch;
    const auto failed = odbc::could_not("mine the redo log", mined.error());
    return std::ranges::contains(std::array{310, 334, 1289, 1368}, code) ? passing(failed) : failed;
  }

  Result<> read_rows(const rows::WatchedTable& table, const rows::Batch& keys, rows::BatchSink sink) override {
    return dialects::read_by_keys(
        host_.dictionary.estate, table, keys,
        [&](std::size_t index, const std::string& condition) { return host_.read_where(index, condition, sink); });
  }

 private:
  [[nodiscard]] std::string position() const { return std::format("{} {} {}", database_, start_, host_.snapshot.scn); }

  // Mining is a state of its session, so it has one to itself.
  Result<Connection*> session() {
    if (session_ && !session_->is_lost()) return &*session_;
    Connection connection = LF_TRY(host_.connect());
    for (const odbc::SessionSetting& setting : kMiningSettings) LF_TRY(connection.set(setting));
    database_ = sha256(LF_TRY(database_identity(connection))).substr(0, 16);
    return &session_.emplace(std::move(connection));
  }

  // A commit need not wait for its redo, but the log writer never rests for more than three seconds.
  Result<> await_redo(Connection& connection, const std::stop_token& stop) const {
    constexpr double kLongestRest = 3.5;
    for (; since_snapshot_.seconds() < kLongestRest; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
      LF_TRY(check_stop(stop));
      const std::vector<std::string> written = LF_TRY(
          connection.single_row({"SELECT TO_CHAR(MIN(last_redo_change#)) FROM v$thread WHERE status = 'OPEN'"}, 1));
      if (number_in(written[0]) >= host_.snapshot.scn) break;
    }
    return {};
  }

  Result<std::vector<std::string>> find_files(Connection& connection, std::uint64_t start, std::string& gap) const {
    std::vector<std::string> files;
    std::map<std::uint64_t, std::uint64_t> last_of_thread;
    for (const odbc::Record& file :
         LF_TRY(connection.records({std::format(kFilesQuery, start, host_.snapshot.scn)}, 4))) {
      const std::uint64_t sequence = number_in(file[1]);
      const auto [last, is_first] = last_of_thread.try_emplace(number_in(file[0]), sequence);
      if (!is_first && sequence == last->second) continue;
      if (is_first ? number_in(file[2]) > start && sequence > 1 : sequence != last->second + 1)
        gap = std::format("archived log {} of thread {} is gone", sequence - 1, last->first);
      last->second = sequence;
      files.push_back(file[3].value_or(""));
    }
    if (files.empty()) gap = std::format("no redo log holds SCN {}", start);
    return files;
  }

  Result<> mine(Connection& connection, std::span<const rows::WatchedTable> tables, std::uint64_t seen,
                rows::ChangeSink& sink, rows::Stretch& stretch, const std::stop_token& stop) const {
    constexpr std::size_t kTablesInQuery = 2000;
    for (std::size_t first = 0; first < tables.size(); first += kTablesInQuery) {
      MiningPass pass(host_, sink, stretch);
      for (std::size_t i = first; i < std::min(first + kTablesInQuery, tables.size()); ++i) {
        const std::size_t position = LF_TRY(live::find_table(host_.dictionary.estate, tables[i].name));
        if (is_minable(position)) {
          pass.add(i, position, tables[i]);
        } else {
          sink.add_whole(i, false);
        }
      }
      LF_TRY(pass.run(connection, seen, stop));
      LF_TRY(pass.look_up_addresses());
    }
    return {};
  }

  [[nodiscard]] bool is_minable(std::size_t position) const {
    const catalog::Table& table = host_.dictionary.estate.tables[position];
    const auto is_short = [](const std::string& name) { return name.size() <= kLongestMinedName; };
    return host_.dictionary.storage[position] != "external" && is_short(table.name.name) &&
           std::ranges::all_of(table.columns, is_short, &catalog::Column::name);
  }

  LogHost host_;
  std::optional<Connection> session_;
  std::string database_;
  std::uint64_t start_ = 0;  // of the oldest transaction that may be open at the snapshot
  Stopwatch since_snapshot_;
};
}  // namespace

std::unique_ptr<rows::ChangeLog> make_log(LogHost host) { return std::make_unique<LogMiner>(std::move(host)); }
}  // namespace landfall::oracle
