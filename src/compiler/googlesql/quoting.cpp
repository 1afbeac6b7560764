#include "compiler/googlesql/quoting.h"

#include <format>

#include "base/strings.h"

namespace landfall::googlesql {
namespace {
// The reserved words, and those that start a table's constraint or name a function without parentheses.
constexpr std::string_view kReservedWords =
    " all and any array as asc assert_rows_modified at between by case cast collate constraint contains create cross "
    "cube "
    "current current_date current_datetime current_time current_timestamp default define desc distinct else end enum "
    "escape except exclude exists extract false fetch following for foreign from full graph_table group grouping "
    "groups "
    "hash having if ignore in inner intersect interval into is join lateral left like limit lookup match_recognize "
    "merge "
    "natural new no not null nulls of offset on or order outer over partition pivot preceding primary proto qualify "
    "range "
    "recursive respect right rollup rows select set some struct tablesample then to treat true unbounded union unnest "
    "unpivot using when where window with within ";

std::string enclosed(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7F') {
      quoted += c == '\n' ? "\\n" : std::format("\\x{:02x}", static_cast<int>(c));
    } else {
      quoted.append(c == quote || c == '\\' ? 1 : 0, '\\').append(1, c);
    }
  }
  return quoted + quote;
}
}  // namespace

std::string quote_identifier(std::string_view name) {
  const bool is_word = !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_ascii_word);
  return is_word && !kReservedWords.contains(" " + to_lower(name) + " ") ? std::string(name) : enclosed(name, '`');
}

std::string quote_literal(std::string_view value) { return enclosed(value, '\''); }

std::string quote_path(const catalog::TargetName& name) {
  return quote_identifier(name.schema) + "." + quote_identifier(name.name);
}

std::string run_label_option(std::string_view staging_prefix) {
  return std::format("labels = [({}, {})]", quote_literal(kRunLabel), quote_literal(staging_prefix));
}
}  // namespace landfall::googlesql
