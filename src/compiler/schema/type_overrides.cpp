#include "compiler/schema/type_overrides.h"

#include "base/strings.h"

namespace landfall::schema {
namespace {
// Ignores case, blanks and what Oracle assumes: "number(10, 0)" is "NUMBER(10)".
std::string type_key(std::string_view spelling) {
  std::string key = to_upper(spelling);
  std::erase_if(key, is_space);
  for (const std::string_view assumed : {",0)", "BYTE)"}) {
    if (key.ends_with(assumed) && !key.contains('*')) key.replace(key.size() - assumed.size(), assumed.size(), ")");
  }
  return key;
}
}  // namespace

OverrideFinder::OverrideFinder(const catalog::TypeOverrides& overrides) : overrides_(overrides) {
  for (const auto& [type, target] : overrides.by_type) by_type_[type_key(type)] = target;
}

std::optional<OverrideFinder::Found> OverrideFinder::find(const catalog::Table& table, const catalog::Column& column) {
  if (const std::string* own = find_by_column(overrides_.by_column, table, column))
    return Found{*own, "chosen for this column"};
  if (const auto found = by_type_.find(type_key(column.type.declared)); found != by_type_.end())
    return Found{found->second, "chosen for this type"};
  if (const std::string* seen = find_by_column(overrides_.from_data, table, column))
    return Found{*seen, "every value in the source fits", true};
  return std::nullopt;
}

Result<> OverrideFinder::check_all_are_used() const {
  for (const auto& [name, target] : overrides_.by_column) {
    if (used_.contains(name)) continue;
    return with_hint(fail(Failure::kBadInput, "the type override for \"{}\" names no column", name),
                     "Write OWNER.TABLE.COLUMN or TABLE.COLUMN.");
  }
  return {};
}

const std::string* OverrideFinder::find_by_column(const std::map<std::string, std::string>& choices,
                                                  const catalog::Table& table, const catalog::Column& column) {
  const std::string* first = nullptr;
  if (choices.empty()) return first;
  const std::string full = to_string(table.name) + "." + column.name;
  const std::string plain = table.name.name + "." + column.name;
  for (const std::string& key : {full, to_lower(full), plain, to_lower(plain)}) {
    const auto found = choices.find(key);
    if (found == choices.end()) continue;
    used_.insert(key);
    if (first == nullptr) first = &found->second;
  }
  return first;
}
}  // namespace landfall::schema
