// What the readers of every engine's log have in common.
#pragma once
#include <charconv>
#include <ranges>

#include "base/strings.h"
#include "rows/change_log.h"

namespace landfall::live {
// The position of a watched table among the estate's.
[[nodiscard]] inline Result<std::size_t> find_table(const catalog::Estate& estate, const catalog::Name& name) {
  const auto found = std::ranges::find(estate.tables, name, &catalog::Table::name);
  if (found == estate.tables.end()) return fail(Failure::kFailed, "the source no longer has table {}", to_string(name));
  return found - estate.tables.begin();
}

// Tells the sink of each row of the batch, by these of its columns.
[[nodiscard]] inline Result<> add_keys(const rows::Batch& batch, std::span<const std::size_t> columns,
                                       std::size_t table, rows::ChangeSink& sink) {
  std::vector<rows::Value> key(columns.size());
  for (std::size_t row = 0; row < batch.size(); ++row) {
    for (std::size_t i = 0; i < key.size(); ++i) key[i] = batch.at(row, columns[i]);
    LF_TRY(sink.add(table, key, false));
  }
  return {};
}

// A position is words with blanks between them. One that is missing is empty.
inline std::vector<std::string> words_of(std::string_view position, std::size_t count) {
  auto words = std::views::split(position, ' ') | std::ranges::to<std::vector<std::string>>();
  words.resize(std::max(words.size(), count));
  return words;
}

// 0 if it is none.
inline std::uint64_t count_in(std::string_view digits) {
  std::uint64_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

// Empty if there are no statements.
inline std::string preparation_script(std::string_view how_to_run, std::span<const std::string> statements) {
  if (statements.empty()) return {};
  return std::format("-- Lets landfall follow the source's log. {}\n{}\n", how_to_run, join(statements, "\n"));
}
}  // namespace landfall::live
