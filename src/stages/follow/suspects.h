#pragma once
#include <set>

#include "rows/amendment.h"
#include "rows/change_log.h"
#include "stages/follow/key_set.h"
#include "stages/plan/plan.h"

namespace landfall::stages {
// The rows that a stretch of the log says may have changed. Borrows its arguments.
class Suspects final : public rows::ChangeSink {
 public:
  Suspects(const Context& context, const Plan& plan) : context_(context), plan_(plan) {}

  Result<> add(std::size_t table, std::span<const rows::Value> key, bool may_cascade) override;
  void add_whole(std::size_t table, bool may_cascade) override;

  // Adds what the source's foreign keys may have changed with nothing in the log. Such a row referred, as it is still
  // staged, to a row that is suspect.
  [[nodiscard]] Result<> add_cascades(const catalog::Estate& estate, rows::Amendment& staged);

  [[nodiscard]] std::set<std::size_t> tables() const;
  [[nodiscard]] bool is_whole(std::size_t table) const { return whole_.contains(table); }
  [[nodiscard]] KeySet& keys() { return keys_; }

 private:
  [[nodiscard]] KeySet empty_set() const { return {context_.differences_in_memory, context_.scratch_folder}; }

  const Context& context_;
  const Plan& plan_;
  KeySet keys_ = empty_set();
  std::set<std::size_t> whole_;
  KeySet cascading_keys_ = empty_set();
  std::set<std::size_t> cascading_tables_;
};

bool has_ruled_key(const Plan& plan, std::size_t table);
// For each of the plan's tables.
std::vector<rows::WatchedTable> watched_tables(const Plan& plan);
}  // namespace landfall::stages
