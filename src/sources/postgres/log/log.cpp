// A position is "LSN PUBLICATION MARKER STORAGE": a hash of the publication; the marker of a snapshot that saw just
// what lies before the LSN, or "-"; and eight digits for each table, which change if it is rewritten or re-partitioned.
// The log has no rows for either of those.
#include "sources/postgres/log/log.h"

#include <set>
#include <thread>

#include "base/cancellation.h"
#include "base/sha256.h"
#include "base/stopwatch.h"
#include "postgres/copy_reader.h"
#include "postgres/key_match.h"
#include "rows/amendment.h"
#include "sources/live/logs.h"
#include "sources/postgres/log/decoder.h"
#include "sources/postgres/log/stream.h"

namespace landfall::postgres_source {
namespace {
using postgres::Connection;
using postgres::quote_identifier;
using postgres::Rows;

constexpr std::size_t kStorageDigits = 8;

constexpr const char* kServerReadiness = R"(
SELECT current_setting('wal_level') = 'logical', pg_is_in_recovery(), quote_ident(current_user),
       EXISTS (SELECT FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolreplication)
               OR rolname = 'rds_replication' AND pg_has_role(oid, 'MEMBER')),
       current_setting('max_wal_senders')::int > 0 AND current_setting('max_replication_slots')::int > 0,
       EXISTS (SELECT FROM pg_publication WHERE pubname = 'landfall'))";

// Servers before version 13 never give up on a slot.
constexpr const char* kSlotState = R"(
SELECT confirmed_flush_lsn - '0/0', to_jsonb(s) ->> 'wal_status' = 'lost', coalesce(pg_current_wal_lsn() - restart_lsn, 0)
FROM pg_replication_slots s WHERE slot_name = $1 AND database = current_database())";

// Where a page is full, the next record's place is after the next page's header, which is not written until then.
Lsn without_page_header(Lsn lsn, std::uint64_t page_bytes, std::uint64_t segment_bytes) {
  constexpr std::uint64_t kPageHeader = 24;
  constexpr std::uint64_t kSegmentHeader = 40;
  if (lsn % segment_bytes == kSegmentHeader) return lsn - kSegmentHeader;
  return lsn % page_bytes == kPageHeader ? lsn - kPageHeader : lsn;
}

std::string text_array(const rows::Batch& keys, std::size_t column) {
  std::string array = "{";
  for (std::size_t row = 0; row < keys.size(); ++row) {
    array += row == 0 ? "\"" : ",\"";
    for (const char c : keys.at(row, column).bytes()) {
      if (c == '"' || c == '\\') array += '\\';
      array += c;
    }
    array += '"';
  }
  return postgres::quote_literal(array + "}") + "::text[]";
}

class LogicalLog final : public rows::ChangeLog {
 public:
  explicit LogicalLog(LogHost host) : host_(std::move(host)) {}

  Result<std::string> preparation() override {
    LF_TRY(survey());
    const Rows server = LF_TRY(holder().query(kServerReadiness));
    if (server.truth(0, 1)) {
      return with_hint(fail(Failure::kBadInput, "cannot follow a source that is a standby"),
                       "Give the primary's address as the source.");
    }
    std::vector<std::string> statements;
    if (!server.truth(0, 0))
      statements.emplace_back("ALTER SYSTEM SET wal_level = logical; -- then restart the server");
    if (!server.truth(0, 4)) {
      statements.emplace_back("ALTER SYSTEM SET max_wal_senders = 10; -- then restart the server");
      statements.emplace_back("ALTER SYSTEM SET max_replication_slots = 10; -- then restart the server");
    }
    if (!server.truth(0, 3))
      statements.push_back(
          std::format("ALTER ROLE {} REPLICATION; -- on RDS, grant it rds_replication", server.text(0, 2)));

    const std::set<Oid> published = LF_TRY(read_published());
    std::vector<std::string> logged;
    bool is_all_published = server.truth(0, 5);
    for (const Relation& relation : relations_) {
      if (!relation.is_leaf || relation.is_unlogged) continue;
      logged.push_back("ONLY " + relation.name);
      is_all_published = is_all_published && published.contains(relation.oid);
      // Once it is published, such a table would refuse the application's updates.
      if (!relation.has_identity)
        statements.push_back(std::format("ALTER TABLE {} REPLICA IDENTITY FULL;", relation.name));
    }
    if (!is_all_published) {
      if (server.truth(0, 5)) statements.emplace_back("DROP PUBLICATION landfall;");
      statements.push_back(std::format("CREATE PUBLICATION landfall{}{};", logged.empty() ? "" : " FOR TABLE\n  ",
                                       join(logged, ",\n  ")));
    }
    return live::preparation_script("Run it in psql on the source database, as a superuser.", statements);
  }

  Result<std::string> mark(const std::string& name, const std::stop_token& stop) override {
    LF_TRY(survey());
    // The new slot waits for every transaction that has written, and one of those may be waiting for our locks.
    rest();
    LF_TRY(release(name));
    Connection db = LF_TRY(host_.connector.connect());
    const Connection::StopGuard guard = db.abandon_on(stop);
    const Result<std::string> lsn = db.value(
        std::format("SET lock_timeout = 0; SELECT lsn - '0/0' FROM pg_create_logical_replication_slot({}, 'pgoutput')",
                    postgres::quote_literal(name)));
    if (!lsn) {
      return with_hint(
          fail(Failure::kFailed, "could not create the replication slot {}: {}", name, lsn.error().message),
          lsn.error().hint);
    }
    return std::format("{} {} - {}", *lsn, publication_, storage_);
  }

  Result<bool> renew() override {
    if (definitions_.empty()) LF_TRY(survey());
    const std::string known = definitions_;
    const std::vector<Oid> relations = host_.snapshot.scope.relations;
    rest();
    LF_TRY(renew_snapshot(host_.snapshot, host_.settings));
    is_surveyed_ = false;
    if (host_.snapshot.marker == surveyed_marker_) {
      is_surveyed_ = true;
      return true;
    }
    LF_TRY(survey());
    return definitions_ == known && host_.snapshot.scope.relations == relations;
  }

  // A commit, unlike a rollback, has the server write out what our reading has added to its log by pruning pages.
  void rest() override {
    if (!holder().is_idle()) std::ignore = holder().execute("COMMIT");
  }

  void step_aside() override { stream_.reset(); }

  Result<rows::Stretch> read(const std::string& name, const std::string& position,
                             std::span<const rows::WatchedTable> tables, rows::ChangeSink& sink, bool is_patient,
                             const std::stop_token& stop) override {
    LF_TRY(survey());
    const std::vector<std::string> words = live::words_of(position, 4);
    const Lsn from = live::count_in(words[0]);
    const Rows slot = LF_TRY(holder().query(kSlotState, {name}));
    const auto gap = [&](std::string_view why) {
      stream_.reset();
      return rows::Stretch{.gap = std::format("the replication slot {} {}", name, why)};
    };
    if (slot.empty()) return gap("is gone");
    if (slot.truth(0, 1)) return gap("has lost a part of the log that it needs");
    if (live::count_in(slot.text(0, 0)) > from) return gap("has been moved past changes that were not applied");
    if (publication_ != words[1]) return rows::Stretch{.gap = "the publication landfall has been changed"};

    rows::Stretch stretch{.position = position, .held_bytes = live::count_in(slot.text(0, 2))};
    if (words[2] == host_.snapshot.marker) return stretch;

    const KeyDecoder::Watches watches = LF_TRY(watch(tables, words[3], sink));
    const auto [end, is_complete] = LF_TRY(await_flush(is_patient, stop));
    Lsn reached = from;
    if (end > from) {
      if (!stream_ || stream_->position() != from) {
        stream_.reset();
        stream_.emplace(LF_TRY(SlotStream::open(host_.connector, name, from, stop)));
        decoder_ = {};
      }
      reached = LF_TRY(stream_->read(end, Visibility(host_.snapshot.transactions), stop, [&](std::string_view message) {
        return decoder_.decode(message, watches, sink);
      }));
    }
    stretch.position =
        std::format("{} {} {} {}", reached, publication_, is_complete ? host_.snapshot.marker : "-", storage_);
    stretch.is_complete = is_complete;
    stretch.first_commit = decoder_.take_first_commit();
    return stretch;
  }

  // The server reads its own spelling back, so the values are those of the one decoder.
  Result<> spell_keys(const rows::WatchedTable& table, const rows::Batch& keys, rows::BatchSink sink) override {
    const rows::TargetTable key =
        columns_of(host_.wire_format(LF_TRY(live::find_table(host_.estate, table.name))), table.key);
    return copy_out(key, std::format("({}) AS keys", select_keys(key, keys)), sink);
  }

  Result<> read_rows(const rows::WatchedTable& table, const rows::Batch& keys, rows::BatchSink sink) override {
    const rows::TargetTable format = host_.wire_format(LF_TRY(live::find_table(host_.estate, table.name)));
    const rows::TargetTable key = columns_of(format, table.key);
    const std::string name = quote_identifier(table.name.owner) + "." + quote_identifier(table.name.name);
    std::vector<std::string> key_names;
    for (const rows::TargetColumn& column : key.columns) key_names.push_back(column.source_name);
    const std::string match = LF_TRY(postgres::key_match(holder(), name, key_names, "t", "keys"));
    std::vector<std::string> stored;
    for (const rows::TargetColumn& column : format.columns) {
      if (!column.computed) stored.push_back(quote_identifier(column.source_name));
    }
    return copy_out(format,
                    std::format("(SELECT found.* FROM ({}) AS keys, LATERAL (SELECT {} FROM {} t WHERE {} OFFSET 0) AS "
                                "found) AS changed",
                                select_keys(key, keys), join(stored, ", "), name, match),
                    sink);
  }

  Result<> confirm(const std::string& position) override {
    return stream_ ? stream_->confirm(live::count_in(position)) : Result<>();
  }

  Result<> release(const std::string& name) override {
    stream_.reset();
    Connection db = LF_TRY(host_.connector.connect());
    return while_slot_is_busy(db, {}, [&] {
      return db.execute("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = $1",
                        {name});
    });
  }

  [[nodiscard]] std::string release_statement(const std::string& name) const override {
    return std::format("SELECT pg_drop_replication_slot({});", postgres::quote_literal(name));
  }

 private:
  struct Relation {
    Oid oid = 0;
    Oid root = 0;
    std::string name;
    bool is_leaf = false;
    bool is_unlogged = false;
    bool has_identity = false;
  };

  [[nodiscard]] Connection& holder() const { return host_.snapshot.holder; }

  // Reads, once for each snapshot, what the catalog says of the tables and the publication.
  Result<> survey() {
    if (is_surveyed_) return {};
    const Scope& scope = host_.snapshot.scope;
    const Rows stamps = LF_TRY(holder().query(query_named("log_stamps"), {as_array(scope.schema_oids)}));
    const Rows found = LF_TRY(holder().query(query_named("log_identities"), {as_array(scope.relations)}));
    publication_ = stamps.is_null(0, 0) ? "-" : stamps.text(0, 0);
    definitions_ = stamps.text(0, 1);
    relations_.clear();
    std::map<Oid, std::string> storage;
    for (std::size_t row = 0; row < found.size(); ++row) {
      const Relation& relation =
          relations_.emplace_back(found.integer(row, 0), found.integer(row, 1), std::string(found.text(row, 2)),
                                  found.truth(row, 3), found.truth(row, 4), found.truth(row, 5));
      storage[relation.root] += std::format("{};", found.text(row, 6));
    }
    storage_.clear();
    for (const Scope::Table& table : scope.tables) storage_ += sha256(storage[table.oid]).substr(0, kStorageDigits);
    surveyed_marker_ = host_.snapshot.marker;
    is_surveyed_ = true;
    return {};
  }

  Result<std::set<Oid>> read_published() const {
    const Rows found = LF_TRY(holder().query(query_named("log_published")));
    std::set<Oid> published;
    for (std::size_t row = 0; row < found.size(); ++row) published.insert(found.integer(row, 0));
    return published;
  }

  // Tells the sink of the tables that may have changed with nothing in the log.
  Result<KeyDecoder::Watches> watch(std::span<const rows::WatchedTable> tables, std::string_view earlier_storage,
                                    rows::ChangeSink& sink) {
    if (published_stamp_ != publication_ + definitions_) published_ = LF_TRY(read_published());
    published_stamp_ = publication_ + definitions_;
    std::map<catalog::Name, std::size_t> positions;
    for (std::size_t i = 0; i < host_.estate.tables.size(); ++i) positions[host_.estate.tables[i].name] = i;
    KeyDecoder::Watches by_root;
    for (std::size_t table = 0; table < tables.size(); ++table) {
      const std::size_t position = positions.at(tables[table].name);
      KeyDecoder::Watch& watch = by_root[host_.snapshot.scope.tables[position].oid] = {table};
      for (const std::size_t column : tables[table].key)
        watch.key.push_back(host_.estate.tables[position].columns[column].name);
      const std::size_t at = position * kStorageDigits;
      if (earlier_storage.size() != storage_.size() ||
          earlier_storage.substr(at, kStorageDigits) != storage_.substr(at, kStorageDigits)) {
        sink.add_whole(table, false);
      }
    }
    KeyDecoder::Watches watches;
    for (const Relation& relation : relations_) {
      const auto root = by_root.find(relation.root);
      if (root == by_root.end()) continue;
      watches[relation.oid] = root->second;
      if (relation.is_leaf && (relation.is_unlogged || !published_.contains(relation.oid)))
        sink.add_whole(root->second.table, false);
    }
    return watches;
  }

  // Only what is on disk can be decoded, and a commit need not wait for that. The server writes it out within three
  // times wal_writer_delay, but what an open transaction has added after it may wait for 15 s.
  Result<std::pair<Lsn, bool>> await_flush(bool is_patient, const std::stop_token& stop) const {
    constexpr double kPatience = 40;
    for (const Stopwatch waited;; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
      LF_TRY(check_stop(stop));
      const Rows now =
          LF_TRY(holder().query("SELECT pg_current_wal_flush_lsn() - '0/0', current_setting('wal_block_size'), "
                                "pg_size_bytes(current_setting('wal_segment_size')), "
                                "(extract(epoch FROM current_setting('wal_writer_delay')::interval) * 3000)::int"));
      const Lsn flushed = live::count_in(now.text(0, 0));
      const Lsn end = without_page_header(host_.snapshot.log_end, now.integer(0, 1), now.integer(0, 2));
      if (flushed >= end) return std::pair(end, true);
      if (waited.seconds() > (is_patient ? kPatience : static_cast<double>(now.integer(0, 3)) / 1000))
        return std::pair(without_partial_record(flushed), false);
    }
  }

  // The flushed part may end inside a record, which the server cannot get past. The record before it has been decoded.
  [[nodiscard]] static Lsn without_partial_record(Lsn flushed) {
    constexpr Lsn kSmallestPage = 1024;
    return flushed % kSmallestPage == 0 ? 0 : flushed;
  }

  static std::string select_keys(const rows::TargetTable& key, const rows::Batch& keys) {
    std::vector<std::string> arrays;
    std::vector<std::string> names;
    std::vector<std::string> values;
    for (std::size_t i = 0; i < key.columns.size(); ++i) {
      arrays.push_back(text_array(keys, i));
      names.push_back(std::format("k{}", i));
      values.push_back(std::format("k{}::{} AS {}", i, key.columns[i].source_type.declared,
                                   quote_identifier(key.columns[i].source_name)));
    }
    return std::format("SELECT {} FROM unnest({}) AS logged ({})", join(values, ", "), join(arrays, ", "),
                       join(names, ", "));
  }

  Result<> copy_out(const rows::TargetTable& format, const std::string& from, rows::BatchSink sink) const {
    return postgres::read_rows(
        holder(), std::format("SELECT {} FROM {}", postgres::readable_columns(format, rows::Addresses::kWithout), from),
        format, rows::Addresses::kWithout, sink);
  }

  LogHost host_;
  bool is_surveyed_ = false;
  std::string surveyed_marker_;
  std::vector<Relation> relations_;
  std::string publication_;
  std::string definitions_;
  std::string storage_;
  std::set<Oid> published_;
  std::string published_stamp_;
  std::optional<SlotStream> stream_;
  KeyDecoder decoder_;
};
}  // namespace

std::unique_ptr<rows::ChangeLog> make_log(LogHost host) { return std::make_unique<LogicalLog>(std::move(host)); }
}  // namespace landfall::postgres_source
