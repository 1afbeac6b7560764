#pragma once
#include <map>
#include <unordered_set>

#include "base/descriptor.h"
#include "rows/batch.h"
#include "rows/digest.h"

namespace landfall::stages {
struct HashOfHash {
  std::size_t operator()(const rows::Hash& hash) const { return hash.low; }
};
using HashSet = std::unordered_set<rows::Hash, HashOfHash>;

// The distinct keys of any number of tables, in bounded memory. Beyond `keys_in_memory` they go to temporary files, in
// shares that are picked by their hashes, so that each share can be made distinct by itself. Not thread safe.
class KeySet {
 public:
  KeySet(std::size_t keys_in_memory, std::string scratch_folder)
      : capacity_(keys_in_memory), scratch_folder_(std::move(scratch_folder)) {}

  [[nodiscard]] Result<> add(std::size_t table, std::span<const rows::Value> key);
  [[nodiscard]] bool empty() const { return tables_.empty(); }
  [[nodiscard]] std::vector<std::size_t> tables() const;
  // Hands over each of a table's keys once, in batches of at most `most`. May be repeated.
  [[nodiscard]] Result<> scan(std::size_t table, std::size_t most, rows::BatchSink sink);

 private:
  static constexpr std::size_t kShares = 256;

  struct Extent {
    std::uint64_t offset = 0;
    std::size_t size = 0;
  };
  struct Table {
    std::size_t columns = 0;
    std::map<std::size_t, std::string> packed;  // by share
    std::map<std::size_t, std::vector<Extent>> spilt;
    HashSet recent;  // of what is packed
  };

  Result<> spill();

  std::size_t capacity_;
  std::string scratch_folder_;
  std::map<std::size_t, Table> tables_;
  std::size_t held_ = 0;
  Descriptor file_;
  std::uint64_t file_size_ = 0;
  rows::RowHasher hasher_;
};
}  // namespace landfall::stages
