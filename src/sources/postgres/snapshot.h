// One view of a PostgreSQL database, which any number of sessions can share.
#pragma once
#include <map>

#include "postgres/connection.h"
#include "sources/live/password.h"
#include "sources/postgres/queries.h"
#include "sources/settings.h"

namespace landfall::postgres_source {
// A table or partition that holds rows.
struct Leaf {
  std::string name;  // quoted, with its schema
  std::uint64_t pages = 0;
  std::uint64_t bytes = 0;
  std::uint64_t rows = 0;  // by the statistics
};

// What is to be moved.
struct Scope {
  struct Table {
    Oid oid = 0;
    catalog::Name name;
    std::vector<Leaf> leaves;
  };
  struct Sequence {
    Oid oid = 0;
    catalog::Name name;
    std::string quoted;
  };

  std::vector<Oid> schema_oids;
  std::map<std::string, std::vector<std::string>> schema_users;  // of every schema
  std::vector<Table> tables;
  std::vector<Oid> relations;           // the tables and all their partitions
  std::vector<std::string> lock_names;  // of the same
  std::vector<Sequence> sequences;
  std::vector<catalog::LeftOut> left_out;
  std::string emptied_tables;  // the unlogged ones that are empty, as a crash leaves them
};

// Opens sessions that cannot write, with the same settings whatever the server's defaults are.
class Connector {
 public:
  [[nodiscard]] static Result<Connector> make(std::string_view url, const sources::SourceSettings& settings);

  [[nodiscard]] Result<postgres::Connection> connect() const;
  [[nodiscard]] Result<postgres::Connection> connect_for_replication() const;
  [[nodiscard]] const live::Password& password() const { return password_; }

 private:
  Connector(std::string url, live::Password password) : url_(std::move(url)), password_(std::move(password)) {}

  std::string url_;
  live::Password password_;
};

struct Snapshot {
  // Keeps the snapshot alive, and a lock on each table: a TRUNCATE would otherwise empty it under the snapshot too.
  postgres::Connection holder;
  Scope scope;
  std::string id;     // for SET TRANSACTION SNAPSHOT
  std::string token;  // for `Source::snapshot`
  // Two snapshots have the same marker only if no transaction anywhere in the cluster wrote between them.
  std::string marker;
  int server_version = 0;
  std::string transactions;   // as a txid_snapshot
  std::uint64_t log_end = 0;  // after the commit of all that it sees; 0 unless the log can be decoded
};

// Fails, naming them all, if a privilege is missing or row security would hide rows.
[[nodiscard]] Result<Snapshot> take_snapshot(const Connector& connector, const sources::SourceSettings& settings);
// Takes a new one on the same session, whose transaction has ended. After a failure the snapshot is spent.
[[nodiscard]] Result<> renew_snapshot(Snapshot& snapshot, const sources::SourceSettings& settings);

inline constexpr const char* kBeginReading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
}  // namespace landfall::postgres_source
