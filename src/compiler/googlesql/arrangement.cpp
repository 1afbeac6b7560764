// Partitioning and clustering. Neither changes what a query returns, so they need only resemble the source's.
#include <charconv>
#include <format>
#include <ranges>

#include "base/strings.h"
#include "compiler/googlesql/quoting.h"
#include "compiler/googlesql/tables.h"

namespace landfall::googlesql {
namespace {
constexpr std::size_t kMostClusterColumns = 4;
constexpr std::size_t kMostIntegerRanges = 500;

// Of bounds that are whole numbers at even steps. Rows outside them go into one further partition.
std::string integer_ranges(const catalog::Partitioning& partitioning, const std::string& column) {
  std::vector<std::int64_t> bounds;
  for (const catalog::Partition& partition : partitioning.partitions) {
    const std::string text = partition.values.empty() ? "" : std::string(trim(partition.values.front().text));
    if (equals_ignoring_case(text, "MAXVALUE")) continue;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), bounds.emplace_back());
    if (error != std::errc() || end != text.data() + text.size() || text.size() > 18) return "";
  }
  if (bounds.size() < 2 || bounds.size() > kMostIntegerRanges || partitioning.grows) return "";
  const std::int64_t width = bounds[1] - bounds[0];
  for (const auto [low, high] : std::views::pairwise(bounds)) {
    if (high - low != width || width <= 0) return "";
  }
  return std::format("RANGE_BUCKET({}, GENERATE_ARRAY({}, {}, {}))", column, bounds.front() - width, bounds.back(),
                     width);
}

// By month, since one load may touch only 4,000 partitions.
std::string partition_expression(const catalog::Partitioning& partitioning, const catalog::ColumnLayout& column) {
  if (partitioning.method != catalog::PartitionMethod::kRange) return "";
  const std::string name = quote_identifier(column.name);
  if (is_one_of(column.type.sql, {"DATE", "DATETIME", "TIMESTAMP"}))
    return std::format("{}_TRUNC({}, MONTH)", column.type.sql, name);
  return column.type.sql == "INT64" ? integer_ranges(partitioning, name) : "";
}
}  // namespace

std::string arrangement_clauses(const Build& build, std::size_t index) {
  const catalog::Table& table = build.estate.tables[index];
  std::string clauses;
  std::vector<std::string> wanted;
  if (table.partitioning && !table.partitioning->columns.empty()) {
    wanted = table.partitioning->columns;
    const catalog::ColumnLayout* first = build.find_column(index, wanted.front());
    const std::string expression = first == nullptr ? "" : partition_expression(*table.partitioning, *first);
    if (!expression.empty()) {
      clauses = "\nPARTITION BY " + expression;
      wanted.erase(wanted.begin());
    }
  }
  if (const catalog::Constraint* key = table.primary_key()) wanted.append_range(key->columns);
  for (std::size_t i = 0; wanted.empty() && i < table.indexes.size(); ++i) {
    for (const catalog::IndexKey& key : table.indexes[i].keys) {
      if (!key.column.empty()) wanted.push_back(key.column);
    }
  }
  std::vector<std::string> clustered;
  for (const std::string& name : wanted) {
    const catalog::ColumnLayout* column = build.find_column(index, name);
    if (!can_be_key(column) || clustered.size() == kMostClusterColumns) continue;
    if (std::string quoted = quote_identifier(column->name); !std::ranges::contains(clustered, quoted))
      clustered.push_back(std::move(quoted));
  }
  return clustered.empty() ? clauses : clauses + "\nCLUSTER BY " + join(clustered, ", ");
}
}  // namespace landfall::googlesql
