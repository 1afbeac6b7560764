#pragma once
#include <unordered_map>

#include "rows/change_log.h"
#include "sources/live/wire_reader.h"
#include "sources/postgres/queries.h"

namespace landfall::postgres_source {
// Finds the keys in pgoutput's messages, as text. It lasts as long as their stream, which describes each table once.
class KeyDecoder {
 public:
  struct Watch {
    std::size_t table = 0;  // among the watched ones
    std::vector<std::string> key;
  };
  // By the oid of a table or of any of its partitions.
  using Watches = std::unordered_map<Oid, Watch>;

  [[nodiscard]] Result<> decode(std::string_view message, const Watches& watches, rows::ChangeSink& sink);
  // When the first transaction with a watched change since the last call committed.
  [[nodiscard]] std::optional<std::int64_t> take_first_commit() { return std::exchange(first_commit_, std::nullopt); }

 private:
  struct Column {
    std::string name;
    bool is_identity = false;  // its old value is logged
  };

  void describe(live::WireReader& reader);
  Result<> decode_row(char kind, live::WireReader& reader, const Watches& watches, rows::ChangeSink& sink);

  std::unordered_map<Oid, std::vector<Column>> relations_;
  std::int64_t commit_time_ = 0;
  std::optional<std::int64_t> first_commit_;
  std::vector<std::size_t> positions_;
  std::vector<rows::Value> key_;
};
}  // namespace landfall::postgres_source
