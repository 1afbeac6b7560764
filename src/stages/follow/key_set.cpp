#include "stages/follow/key_set.h"

#include <cstring>
#include <ranges>

namespace landfall::stages {
namespace {
// Only this process reads it back, so a value is kept as it lies in memory, and then what it borrows.
void pack_value(const rows::Value& value, std::string& packed) {
  packed.append(reinterpret_cast<const char*>(&value), sizeof value);
  if (value.borrows()) packed += value.bytes();
}

rows::Value unpack_value(std::string_view& packed) {
  rows::Value value;
  std::memcpy(&value, packed.begin(), sizeof value);
  packed.remove_prefix(sizeof value);
  if (!value.borrows()) return value;
  value = value.borrowing(packed);
  packed.remove_prefix(value.bytes().size());
  return value;
}
}  // namespace

Result<> KeySet::add(std::size_t table, std::span<const rows::Value> key) {
  Table& kept = tables_[table];
  kept.columns = key.size();
  const rows::Hash hash = hasher_.hash(key);
  if (!kept.recent.insert(hash).second) return {};
  std::string& packed = kept.packed[hash.high % kShares];
  for (const rows::Value& value : key) pack_value(value, packed);
  return ++held_ < capacity_ ? Result<>() : spill();
}

Result<> KeySet::spill() {
  if (file_size_ == 0) file_ = LF_TRY(Descriptor::nameless(scratch_folder_));
  for (Table& table : std::views::values(tables_)) {
    for (const auto& [share, packed] : table.packed) {
      LF_TRY(file_.write(packed));
      table.spilt[share].push_back({std::exchange(file_size_, file_size_ + packed.size()), packed.size()});
    }
    table.packed.clear();
    table.recent.clear();
  }
  held_ = 0;
  return {};
}

std::vector<std::size_t> KeySet::tables() const { return std::views::keys(tables_) | std::ranges::to<std::vector>(); }

Result<> KeySet::scan(std::size_t table, std::size_t most, rows::BatchSink sink) {
  if (!tables_.contains(table)) return {};
  Table& kept = tables_.at(table);
  rows::Batch batch(kept.columns);
  std::vector<rows::Value> key(kept.columns);
  HashSet seen;
  const auto take = [&](std::string_view packed) -> Result<> {
    while (!packed.empty()) {
      for (rows::Value& value : key) value = unpack_value(packed);
      if (!kept.spilt.empty() && !seen.insert(hasher_.hash(key)).second) continue;
      batch.add_copy(key);
      if (batch.size() < most) continue;
      LF_TRY(sink(batch));
      batch.clear();
    }
    return {};
  };
  for (std::size_t share = 0; share < kShares; ++share) {
    seen.clear();
    if (kept.packed.contains(share)) LF_TRY(take(kept.packed.at(share)));
    if (!kept.spilt.contains(share)) continue;
    for (const Extent& extent : kept.spilt.at(share)) {
      std::string packed(extent.size, '\0');
      LF_TRY(file_.read_at(extent.offset, packed));
      LF_TRY(take(packed));
    }
  }
  return batch.empty() ? Result<>() : sink(batch);
}
}  // namespace landfall::stages
