// A position is "FILE OFFSET BIRTH". When the file was begun tells it from one of the same name after RESET MASTER.
#include "sources/mysql/log/binlog.h"

#include <mysqld_error.h>

#include "base/cancellation.h"
#include "base/percent.h"
#include "sources/dialects/literals.h"
#include "sources/live/logs.h"
#include "sources/mysql/log/events.h"

namespace landfall::mysql {
namespace {
constexpr std::uint64_t kFirstEvent = 4;

struct LogPlace {
  std::string file;
  std::uint64_t offset = 0;
  std::uint64_t birth = 0;

  static LogPlace parse(std::string_view position) {
    const std::vector<std::string> words = live::words_of(position, 3);
    return {percent_decode(words[0]).value_or(""), live::count_in(words[1]), live::count_in(words[2])};
  }
  [[nodiscard]] std::string text() const { return std::format("{} {} {}", percent_encode(file), offset, birth); }
  // Files are numbered, and a number may outgrow its zeros.
  [[nodiscard]] bool is_before(const LogPlace& other) const {
    return std::tuple(file.size(), file, offset) < std::tuple(other.file.size(), other.file, other.offset);
  }
};

// Whether a set such as "3E11FA47-...-C80AA9429562:1-5:7,..." has the transaction that a GTID event of MySQL's begins.
bool has_transaction(std::string_view set, live::WireReader event) {
  event.bytes(1);
  const std::string server = to_string(rows::Value::binary(event.bytes(16)));
  const std::uint64_t number = event.little_endian(8);
  for (const auto entry : std::views::split(set, ',')) {
    const auto parts =
        std::views::split(trim(std::string_view(entry)), ':') | std::ranges::to<std::vector<std::string>>();
    if (parts.empty()) continue;
    std::string name = to_lower(parts.front());
    std::erase(name, '-');
    // Ranges that follow a tag are of other transactions.
    for (std::size_t i = 1; name == server && i < parts.size() && live::count_in(parts[i]) > 0; ++i) {
      if (number >= live::count_in(parts[i]) && number <= live::count_in(parts[i].substr(parts[i].find('-') + 1)))
        return true;
    }
  }
  return false;
}

class Binlog final : public rows::ChangeLog {
 public:
  explicit Binlog(LogHost host) : host_(std::move(host)) {}

  Result<std::string> preparation() override {
    Connection db = LF_TRY(Connection::open(host_.endpoint));
    std::map<std::string, std::string> settings;
    for (const auto& row : LF_TRY(db.query("SHOW GLOBAL VARIABLES WHERE variable_name IN ('log_bin', 'binlog_format', "
                                           "'log_bin_compress', 'gtid_mode', "
                                           "'binlog_transaction_compression', 'log_slave_updates')"))) {
      settings[row.at(0)] = row.at(1);
    }
    std::vector<std::string> statements;
    const auto in_option_file = [&](std::string_view change) {
      statements.push_back(std::format("-- In the server's option file, {}, and restart the server.", change));
    };
    if (settings["log_bin"] != "ON") in_option_file("set log_bin and server_id");
    if (settings["binlog_format"] != "ROW")
      statements.emplace_back(
          "SET GLOBAL binlog_format = 'ROW'; -- also in the option file; open sessions keep the old format");
    for (const char* compression : {"log_bin_compress", "binlog_transaction_compression"}) {
      if (settings[compression] == "ON") statements.push_back(std::format("SET GLOBAL {} = OFF;", compression));
    }
    if (!db.is_mariadb() && settings["gtid_mode"] != "ON")
      in_option_file("set gtid_mode and enforce_gtid_consistency to ON");
    const Result<Rows> status = read_status(db);
    if (status && !status->empty() && (!status->front().at(2).empty() || !status->front().at(3).empty()))
      in_option_file("remove binlog_do_db and binlog_ignore_db");
    const Rows replication = LF_TRY(db.query("SHOW GLOBAL STATUS LIKE 'slave\\_running'"));
    if (!replication.empty() && replication.front().at(1) != "OFF" && settings["log_slave_updates"] != "ON")
      in_option_file("set log_slave_updates");
    const std::string user = LF_TRY(db.query("SELECT CURRENT_USER()")).at(0).at(0);
    const bool can_read = status && (status->empty() ? db.execute("SHOW SLAVE HOSTS").has_value()
                                                     : find_birth({status->front().at(0), kFirstEvent}).has_value());
    if (!can_read)
      statements.push_back(
          std::format("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {};", quote_account(user)));
    return live::preparation_script("Run it as an administrator. Keep the binary log for longer than the load takes.",
                                    statements);
  }

  // MySQL writes a transaction to the log a moment before it shows, but shows all of one file before it begins the
  // next.
  Result<std::string> mark(const std::string& /*name*/, const std::stop_token& /*stop*/) override {
    LF_TRY(renew());
    rest();
    return find_birth({end_.file, executed_ ? kFirstEvent : end_.offset}).transform(&LogPlace::text);
  }

  // The other connections are closed: to align them in each round would take a lock, or many tries.
  Result<bool> renew() override {
    return find_end(true).transform([] { return true; });
  }

  void rest() override {
    host_.pool.keep_one();
    std::ignore = host_.pool.use([](Connection& db) { return db.execute("COMMIT"); });
  }

  Result<rows::Stretch> read(const std::string& /*name*/, const std::string& position,
                             std::span<const rows::WatchedTable> tables, rows::ChangeSink& sink, bool /*is_patient*/,
                             const std::stop_token& stop) override {
    if (!has_end_) LF_TRY(find_end(false));
    const LogPlace from = LogPlace::parse(position);
    if (end_.file.empty()) return rows::Stretch{.gap = "the server keeps no binary log"};
    if (end_.is_before(from)) return rows::Stretch{.gap = "the binary log has been reset"};
    rows::Stretch stretch{.position = position};
    if (position == checked_ && !from.is_before(end_)) return stretch;

    EventReader events(host_.dictionary, tables, sink, stretch);
    std::optional<LogPlace> first_unseen;
    const Result<LogPlace> reached = dump(from, end_, stretch.gap, [&](const Event& event, const LogPlace& start) {
      constexpr std::uint8_t kGtid = 33;
      if (event.type == kGtid && executed_ && !first_unseen &&
          !has_transaction(*executed_, live::WireReader(event.body)))
        first_unseen = start;
      return check_stop(stop).and_then([&] { return events.read(event); });
    });
    if (!stretch.gap.empty()) return rows::Stretch{.gap = stretch.gap};
    stretch.position = checked_ = first_unseen.value_or(LF_TRY(reached)).text();
    stretch.is_complete = !first_unseen;
    return stretch;
  }

  Result<> read_rows(const rows::WatchedTable& table, const rows::Batch& keys, rows::BatchSink sink) override {
    return dialects::read_by_keys(
        host_.dictionary.estate, table, keys,
        [&](std::size_t index, const std::string& condition) { return host_.read_where(index, condition, sink); });
  }

 private:
  using TakeEvent = FunctionRef<Result<>(const Event&, const LogPlace& start)>;

  // MySQL 8.4 has only the second.
  static Result<Rows> read_status(Connection& db) {
    Result<Rows> status = db.query("SHOW MASTER STATUS");
    return status || db.last_error() != ER_PARSE_ERROR ? status : db.query("SHOW BINARY LOG STATUS");
  }

  // MySQL cannot say where a snapshot lies that has been taken already.
  Result<> find_end(bool renews) {
    host_.pool.keep_one();
    return host_.pool.use([&](Connection& db) -> Result<> {
      if (!db.is_mariadb()) executed_ = LF_TRY(db.query("SELECT @@GLOBAL.gtid_executed")).at(0).at(0);
      if (renews || !db.is_mariadb()) LF_TRY(db.execute("START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT"));
      const Rows place =
          LF_TRY(db.is_mariadb() ? db.query("SHOW SESSION STATUS LIKE 'binlog\\_snapshot\\_%'") : read_status(db));
      end_ = {};
      if (db.is_mariadb() && place.size() == 2) end_ = {place[0].at(1), live::count_in(place[1].at(1))};
      if (!db.is_mariadb() && !place.empty()) end_ = {place[0].at(0), live::count_in(place[0].at(1))};
      has_end_ = true;
      return {};
    });
  }

  Result<LogPlace> find_birth(const LogPlace& place) const {
    std::string gap;
    return dump(place, place, gap, [](const Event&, const LogPlace&) { return Result<>(); });
  }

  // Hands over the events between two places, and returns the second with its file's birth.
  Result<LogPlace> dump(const LogPlace& from, const LogPlace& end, std::string& gap, TakeEvent take) const {
    constexpr std::uint8_t kRotate = 4;
    constexpr std::uint8_t kDescription = 15;
    constexpr std::size_t kChecksumBytes = 4;
    Connection db = LF_TRY(Connection::open(host_.endpoint));
    LF_TRY(
        db.execute("SET @master_binlog_checksum = @@GLOBAL.binlog_checksum, "
                   "@source_binlog_checksum = @@GLOBAL.binlog_checksum, @mariadb_slave_capability = 4"));
    bool has_checksums = LF_TRY(db.query("SELECT @master_binlog_checksum")).at(0).at(0) != "NONE";
    LogPlace at{from.file, from.offset};
    const Result<> dumped = db.read_log(from.file, from.offset, [&](std::string_view packet) -> Result<bool> {
      live::WireReader reader(packet);
      Event event{static_cast<std::uint32_t>(reader.little_endian(4)),
                  static_cast<std::uint8_t>(reader.little_endian(1))};
      reader.bytes(8);  // the server, and the size
      const std::uint64_t next = reader.little_endian(4);
      reader.bytes(2);
      if (reader.is_overrun() || (event.type == kDescription && reader.rest().size() <= kChecksumBytes))
        return fail(Failure::kFailed, "the binary log has an event that is cut short");
      if (event.type == kDescription) has_checksums = packet[packet.size() - kChecksumBytes - 1] != 0;
      event.body = reader.rest().substr(0, reader.rest().size() - (has_checksums ? kChecksumBytes : 0));
      if (event.type == kRotate) {
        live::WireReader rotation(event.body);
        const std::uint64_t offset = rotation.little_endian(8);
        if (rotation.rest() != at.file) at = {std::string(rotation.rest()), offset};
        return true;
      }
      if (event.type == kDescription) at.birth = event.time;
      if (event.type == kDescription && at.file == from.file && from.birth != 0 && from.birth != at.birth) {
        gap = "the binary log has been reset";
        return false;
      }
      if (at.birth != 0) LF_TRY(take(event, at));
      at.offset = std::max(at.offset, next);
      return at.birth == 0 || at.is_before(end);
    });
    if (!dumped && db.last_error() == ER_MASTER_FATAL_ERROR_READING_BINLOG)
      gap = std::format("the binary log from {} on cannot be read: {}", from.file, dumped.error().message);
    LF_TRY(dumped);
    if (at.file != end.file || at.is_before(end))
      return passing(fail(Failure::kFailed, "the binary log ended early, in {}", at.file));
    return LogPlace{end.file, end.offset, at.birth};
  }

  LogHost host_;
  bool has_end_ = false;
  LogPlace end_;                         // after all that the snapshot sees; in MariaDB, after nothing else
  std::optional<std::string> executed_;  // of MySQL: transactions that the snapshot surely sees
  std::string checked_;                  // a position that the server is known to have
};
}  // namespace

std::unique_ptr<rows::ChangeLog> make_log(LogHost host) { return std::make_unique<Binlog>(std::move(host)); }
}  // namespace landfall::mysql
