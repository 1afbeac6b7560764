#include "stages/assess/personal_data.h"

#include <re2/re2.h>

#include <ranges>

#include "base/strings.h"

namespace landfall::assess {
namespace {
constexpr std::size_t kLongestValue = 320;  // of an email address
constexpr int kFewestCardDigits = 14;

// "BirthDate", "BIRTH DATE" and "BIRTH_DATE" give "birth_date".
std::string name_as_words(std::string_view name) {
  std::string words;
  for (char previous = 0; const char c : name) {
    if (is_letter(previous) && previous == to_lower(previous) && c != to_lower(c)) words += '_';
    words += is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) > 127 ? to_lower(c) : '_';
    previous = c;
  }
  return words;
}

bool passes_luhn(std::string_view value) {
  int sum = 0;
  for (bool doubles = false; const char c : value | std::views::reverse | std::views::filter(is_digit)) {
    const int digit = (c - '0') * (std::exchange(doubles, !doubles) ? 2 : 1);
    sum += digit > 9 ? digit - 9 : digit;
  }
  return sum % 10 == 0;
}

// ISO 13616: with its first four characters moved to the end and letters as 10 to 35, it leaves 1 when divided by 97.
bool passes_iban(std::string_view value) {
  if (value.size() < 4) return false;
  int remainder = 0;
  for (const char c : std::string(value.substr(4)).append(value.substr(0, 4))) {
    if (is_digit(c)) remainder = ((remainder * 10) + (c - '0')) % 97;
    if (is_letter(c)) remainder = ((remainder * 100) + (to_upper(c) - 'A' + 10)) % 97;
  }
  return remainder == 1;
}

bool can_hold_personal_values(const catalog::Type& type) {
  using enum catalog::TypeKind;
  if (type.kind == kDecimal)
    return type.scale.value_or(0) == 0 && type.precision.value_or(kFewestCardDigits) >= kFewestCardDigits;
  return type.kind == kText || type.kind == kFixedText || type.kind == kLargeText;
}
}  // namespace

PersonalPatterns::PersonalPatterns(const packs::PersonalData& the_rules)
    : rules(the_rules), ignored_(std::make_shared<RE2>(rules.ignored_names)) {
  for (const packs::PersonalData::Kind& kind : rules.kinds) {
    names_.push_back(kind.names.empty() ? nullptr
                                        : std::make_shared<RE2>(std::format(R"((?:^|_)(?:{})\d*(?:_|$))", kind.names)));
    values_.push_back(kind.values.empty() ? nullptr : std::make_shared<RE2>(kind.values));
  }
}

bool PersonalPatterns::name_fits(std::size_t kind, const std::string& words) const {
  return names_[kind] && RE2::PartialMatch(words, *names_[kind]) && !RE2::FullMatch(words, *ignored_);
}

bool PersonalPatterns::value_fits(std::size_t kind, std::string_view value) const {
  if (!values_[kind] || value.size() > kLongestValue || !RE2::FullMatch(value, *values_[kind])) return false;
  const std::string& check = rules.kinds[kind].check;
  return check.empty() || (check == "luhn" ? passes_luhn(value) : passes_iban(value));
}

bool PersonalPatterns::fits_name(std::string_view column) const {
  const std::string words = name_as_words(column);
  return std::ranges::any_of(std::views::iota(0UZ, names_.size()), [&](auto kind) { return name_fits(kind, words); });
}

bool PersonalPatterns::fits_value(std::string_view value) const {
  return std::ranges::any_of(std::views::iota(0UZ, values_.size()), [&](auto kind) { return value_fits(kind, value); });
}

PersonalSample::PersonalSample(const PersonalPatterns& patterns, const catalog::Table& table)
    : patterns_(patterns),
      table_(table),
      sampled_(table.columns.size()),
      matched_(table.columns.size() * patterns.rules.kinds.size()) {
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (can_hold_personal_values(table.columns[column].type)) examined_.push_back(column);
  }
}

void PersonalSample::add(const rows::Batch& batch) {
  const std::size_t kinds = patterns_.rules.kinds.size();
  for (std::size_t row = 0; row < batch.size() && wants_rows(); ++row, ++rows_) {
    for (const std::size_t column : examined_) {
      const rows::Value& value = batch.at(row, column);
      if (value.is_null()) continue;
      const std::string digits = value.kind() == rows::ValueKind::kText ? "" : to_string(value);
      const std::string_view text = digits.empty() ? trim(value.bytes()) : digits;
      if (text.empty()) continue;
      ++sampled_[column];
      for (std::size_t kind = 0; kind < kinds; ++kind)
        matched_[(column * kinds) + kind] += patterns_.value_fits(kind, text) ? 1 : 0;
    }
  }
}

std::vector<PersonalColumn> PersonalSample::columns(NodeId node) const {
  const packs::PersonalData& rules = patterns_.rules;
  std::vector<PersonalColumn> found;
  for (std::size_t column = 0; column < table_.columns.size(); ++column) {
    const std::string words = name_as_words(table_.columns[column].name);
    for (std::size_t kind = 0; kind < rules.kinds.size(); ++kind) {
      std::uint64_t matched = matched_[(column * rules.kinds.size()) + kind];
      if (static_cast<double>(matched) < rules.least_share * static_cast<double>(sampled_[column])) matched = 0;
      const bool by_name = patterns_.name_fits(kind, words);
      if (by_name || matched > 0)
        found.push_back(
            {node, table_.columns[column].name, rules.kinds[kind].name, by_name, matched, sampled_[column]});
    }
  }
  return found;
}
}  // namespace landfall::assess
