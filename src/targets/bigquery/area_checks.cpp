// Values are read back through the interface that is free. Keys need joins, which are cheapest where the rows are: a
// query is billed only for the columns that it names.
#include <re2/re2.h>

#include <atomic>
#include <ranges>

#include "base/parallel.h"
#include "base/quantities.h"
#include "base/strings.h"
#include "compiler/googlesql/quoting.h"
#include "targets/bigquery/area.h"

namespace landfall::bigquery {
namespace {
std::string column_of(std::string_view alias, const rows::TargetTable& table, std::size_t column) {
  return std::format("{}.{}", alias, googlesql::quote_identifier(table.columns[column].target.name));
}

// The first few of the groups of rows that meet the conditions. No column has a name like these aliases.
std::string offending_keys(const catalog::TargetName& name, const rows::TargetTable& table,
                           std::span<const std::size_t> key, std::string_view condition, std::string_view having) {
  std::vector<std::string> columns;
  std::vector<std::string> positions;
  for (const std::size_t column : key) {
    columns.push_back(column_of("_landfall_rows", table, column));
    positions.push_back(std::to_string(columns.size()));
  }
  return std::format(
      "SELECT {0}, SUM(COUNT(*)) OVER () AS _landfall_total FROM {1} AS _landfall_rows WHERE {2} IS NOT NULL{3} "
      "GROUP BY {4}{5} ORDER BY {4} LIMIT 5",
      join(columns, ", "), googlesql::quote_path(name), join(columns, " IS NOT NULL AND "), condition,
      join(positions, ", "), having);
}

bool reads_computed(const rows::TargetTable& table, std::span<const std::size_t> columns) {
  return std::ranges::any_of(columns, [&](std::size_t column) { return table.columns[column].computed; });
}

bool can_be_checked(const rows::Blueprint& blueprint, const rows::TargetTable& table, const rows::ForeignKey& key) {
  return !reads_computed(table, key.columns) && !reads_computed(blueprint.tables[key.parent], key.parent_columns);
}
}  // namespace

Area::KeyCheck Area::orphan_check(const rows::TargetTable& table, const rows::ForeignKey& key) const {
  const rows::TargetTable& parent = blueprint_.tables[key.parent];
  std::vector<std::string> matches;
  for (std::size_t i = 0; i < key.columns.size(); ++i) {
    const bool is_padded = table.columns[key.columns[i]].target.type.storage == catalog::Storage::kFixedText &&
                           parent.columns[key.parent_columns[i]].target.type.storage == catalog::Storage::kFixedText;
    const std::string own = column_of("_landfall_rows", table, key.columns[i]);
    const std::string other = column_of("_landfall_parent", parent, key.parent_columns[i]);
    matches.push_back(is_padded ? std::format("RTRIM({}, ' ') = RTRIM({}, ' ')", other, own)
                                : std::format("{} = {}", other, own));
  }
  const std::string condition = std::format(" AND NOT EXISTS (SELECT 1 FROM {} AS _landfall_parent WHERE {})",
                                            googlesql::quote_path(staged(parent.name)), join(matches, " AND "));
  return {offending_keys(staged(table.name), table, key.columns, condition, ""), 2};
}

Area::KeyCheck Area::duplicate_check(const rows::TargetTable& table, const rows::IndexedKey& key) const {
  return {offending_keys(staged(table.name), table, key.columns, "", " HAVING COUNT(*) > 1")};
}

Result<std::uint64_t> Area::price_of(const KeyCheck& check, const std::stop_token& stop) {
  if (const std::scoped_lock lock(mutex_); prices_.contains(check.sql)) return prices_.at(check.sql);
  const std::uint64_t price = LF_TRY(jobs_.price(check.sql, check.tables, stop));
  const std::scoped_lock lock(mutex_);
  return prices_[check.sql] = price;
}

Result<std::string> Area::price_checks(const std::stop_token& stop) {
  std::vector<KeyCheck> checks;
  for (const rows::TargetTable& table : blueprint_.tables) {
    for (const rows::ForeignKey& key : table.foreign_keys) {
      if (can_be_checked(blueprint_, table, key)) checks.push_back(orphan_check(table, key));
    }
    for (const rows::IndexedKey& key : table.indexes) {
      if (key.unique) checks.push_back(duplicate_check(table, key));
    }
  }
  std::atomic<std::uint64_t> total = 0;
  // A query that is refused costs nothing, and its check reports that.
  LF_TRY(run_in_parallel(checks.size(), kRequestsAtOnce, stop, [&](std::size_t i, const auto& own_stop) -> Result<> {
    const Result<std::uint64_t> price = price_of(checks[i], own_stop);
    total += price.value_or(0);
    return price || !price.error().passing ? Result<>() : std::unexpected(price.error());
  }));
  const std::string line =
      std::format("checking {} is billed for at most {}", counted(checks.size(), "key"), byte_size(total));
  const std::string cap = byte_size(static_cast<double>(jobs_.unspent()));
  if (total <= jobs_.unspent())
    return std::format("reading the rows back is not billed; {}, within the cap of {}", line, cap);
  return with_hint(
      fail(Failure::kFailed, "{}, which is over the cap of {}", line, cap),
      "Nothing has been billed, and the rows stay loaded. Repeat the command with a higher --max-bytes-billed.");
}

Result<rows::Orphans> Area::run_check(const KeyCheck& check, const std::stop_token& stop) {
  rows::Orphans found;
  for (std::vector<std::string>& row : LF_TRY(jobs_.query(check.sql, LF_TRY(price_of(check, stop)), stop))) {
    if (row.size() < 2 || !RE2::FullMatch(row.back(), R"(([1-9]\d*))", &found.rows))
      return fail(Failure::kFailed, "BigQuery gave a malformed result");
    row.pop_back();
    for (std::string& cell : row) cell = display(rows::Value::text(cell), 60);
    found.examples.push_back(join(row, ", "));
  }
  return found;
}

Result<rows::Orphans> Area::find_orphans(std::size_t table, const rows::ForeignKey& key, const std::stop_token& stop) {
  // Such a key went with its column, which the conversion reports.
  if (!can_be_checked(blueprint_, blueprint_.tables[table], key)) return rows::Orphans();
  return run_check(orphan_check(blueprint_.tables[table], key), stop);
}

Result<std::vector<rows::Defect>> Area::find_duplicates(const std::stop_token& stop) {
  std::vector<std::vector<rows::Defect>> by_table(blueprint_.tables.size());
  LF_TRY(run_in_parallel(by_table.size(), kRequestsAtOnce, stop, [&](std::size_t i, const auto& own_stop) -> Result<> {
    const rows::TargetTable& table = blueprint_.tables[i];
    for (const rows::IndexedKey& key : table.indexes) {
      if (!key.unique) continue;
      const Result<rows::Orphans> repeated = run_check(duplicate_check(table, key), own_stop);
      if (!repeated && (repeated.error().passing || own_stop.stop_requested()))
        return std::unexpected(repeated.error());
      if (repeated && repeated->rows == 0) continue;
      const std::string name = key.name.empty() ? "its key" : "key " + key.name;
      by_table[i].push_back(
          {table.name, table.columns[key.columns.front()].target.name,
           repeated ? std::format("{} is not unique: {} share a value, such as {}", name,
                                  counted(repeated->rows, "row"), join(repeated->examples, "; "))
                    : std::format("could not check that {} is unique: {}", name, repeated.error().message)});
    }
    return {};
  }));
  return by_table | std::views::join | std::ranges::to<std::vector>();
}

Result<std::vector<rows::Defect>> Area::find_defects(const std::stop_token& stop) {
  std::vector<rows::Defect> defects = LF_TRY(find_duplicates(stop));
  const Json noted = parse_reply(LF_TRY(note(kStagedDefinitions)));
  for (const TableState& object : LF_TRY(inspect_objects(staging_, stop))) {
    const auto report = [&](std::string message) {
      defects.push_back({{live_, object.name.name}, {}, std::move(message)});
    };
    const std::string definition = text_at(noted, ("/" + object.name.name).c_str());
    if (!object.exists()) {
      if (!definition.empty()) report("it has been dropped");
    } else if (object.definition() != definition) {
      report("its definition is not the one that this run gave it");
    } else if (object.is_streamed_to()) {
      report("rows are being streamed into it");
    }
  }
  return defects;
}
}  // namespace landfall::bigquery
