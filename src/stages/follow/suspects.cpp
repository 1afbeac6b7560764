#include "stages/follow/suspects.h"

#include <algorithm>

namespace landfall::stages {
namespace {
struct Cascade {
  std::size_t child = 0;
  const rows::ForeignKey* key = nullptr;
  bool moves_rows = false;  // it can give them new keys, which neither the log nor staging knows
};

// By parent.
std::multimap<std::size_t, Cascade> find_cascades(const Plan& plan, const catalog::Estate& estate) {
  std::multimap<std::size_t, Cascade> cascades;
  const std::vector<rows::TargetTable>& tables = plan.blueprint.tables;
  for (std::size_t child = 0; child < tables.size(); ++child) {
    if (tables[child].foreign_keys.empty()) continue;
    const auto defined = std::ranges::find(estate.tables, tables[child].source_name, &catalog::Table::name);
    if (defined == estate.tables.end()) continue;
    for (const rows::ForeignKey& key : tables[child].foreign_keys) {
      const auto is_acting = [&](const catalog::Constraint& each) {
        return each.name == key.name && rows::cascades(each);
      };
      const auto acting = std::ranges::find_if(defined->constraints, is_acting);
      if (acting == defined->constraints.end()) continue;
      const bool is_in_key = std::ranges::find_first_of(key.columns, tables[child].key) != key.columns.end();
      cascades.emplace(key.parent,
                       Cascade{child, &key, is_in_key && acting->on_update > decltype(acting->on_update)::kRestrict});
    }
  }
  return cascades;
}
}  // namespace

Result<> Suspects::add(std::size_t table, std::span<const rows::Value> key, bool may_cascade) {
  if (may_cascade) LF_TRY(cascading_keys_.add(table, key));
  // A rule may make a new key equal to that of another row, which only the whole table shows.
  if (has_ruled_key(plan_, table)) whole_.insert(table);
  return is_whole(table) ? Result<>() : keys_.add(table, key);
}

void Suspects::add_whole(std::size_t table, bool may_cascade) {
  whole_.insert(table);
  if (may_cascade) cascading_tables_.insert(table);
}

std::set<std::size_t> Suspects::tables() const {
  std::set<std::size_t> tables = whole_;
  tables.insert_range(keys_.tables());
  return tables;
}

Result<> Suspects::add_cascades(const catalog::Estate& estate, rows::Amendment& staged) {
  // Rows may refer to each other in a ring, which has no end. InnoDB goes no deeper than this.
  constexpr int kDeepest = 15;
  if (cascading_keys_.empty() && cascading_tables_.empty()) return {};
  const std::multimap<std::size_t, Cascade> cascades = find_cascades(plan_, estate);
  const auto cascades_from = [&](std::size_t parent) {
    const auto [first, end] = cascades.equal_range(parent);
    return std::ranges::subrange(first, end) | std::views::values;
  };
  for (int depth = 0; depth <= kDeepest && !cascading_keys_.empty(); ++depth) {
    KeySet parents = std::exchange(cascading_keys_, empty_set());
    for (const std::size_t parent : parents.tables()) {
      for (const Cascade& cascade : cascades_from(parent)) {
        // A rule may have changed a key, so that the staged one is not the source's.
        if (row_key_of(plan_.blueprint.tables[cascade.child]).empty() || has_ruled_key(plan_, parent) ||
            has_ruled_key(plan_, cascade.child) || cascade.moves_rows) {
          add_whole(cascade.child, true);
          continue;
        }
        LF_TRY(parents.scan(parent, rows::ChangeLog::kMostKeys, [&](const rows::Batch& keys) {
          return staged.read_dependents(cascade.child, *cascade.key, keys, [&](const rows::Batch& found) -> Result<> {
            for (std::size_t row = 0; row < found.size(); ++row) LF_TRY(add(cascade.child, found.row(row), true));
            return {};
          });
        }));
      }
    }
  }
  for (std::vector<std::size_t> open(std::from_range, cascading_tables_); !open.empty();) {
    const std::size_t parent = open.back();
    open.pop_back();
    for (const Cascade& cascade : cascades_from(parent)) {
      if (!cascading_tables_.contains(cascade.child)) open.push_back(cascade.child);
      add_whole(cascade.child, true);
    }
  }
  return {};
}

bool has_ruled_key(const Plan& plan, std::size_t table) {
  return std::ranges::any_of(plan.rules[table], [&](const ValueRule& rule) {
    return std::ranges::contains(plan.blueprint.tables[table].key, rule.column);
  });
}

std::vector<rows::WatchedTable> watched_tables(const Plan& plan) {
  std::vector<rows::WatchedTable> watched;
  for (const rows::TargetTable& table : plan.blueprint.tables)
    watched.push_back({table.source_name, row_key_of(table)});
  return watched;
}
}  // namespace landfall::stages
