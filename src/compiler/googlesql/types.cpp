#include "compiler/googlesql/types.h"

#include <re2/re2.h>

#include "base/strings.h"
#include "compiler/schema/type_overrides.h"

namespace landfall::googlesql {
namespace {
using catalog::Confidence;
using catalog::Digits;
using catalog::Storage;
using catalog::TypeChoice;
using catalog::TypeKind;

constexpr int kInt64Digits = 18;
constexpr int kMicrosecondDigits = 6;

TypeChoice chosen(std::string sql, Storage storage, std::string reason, bool is_sure = true) {
  return {.sql = std::move(sql),
          .storage = storage,
          .confidence = is_sure ? Confidence::kConfident : Confidence::kCheckData,
          .reason = std::move(reason)};
}

// With its limits written out, if they are not the type's own.
TypeChoice decimal_of(bool is_big, Digits digits, std::string reason, bool is_sure = true) {
  const Digits room = is_big ? kBigNumericDigits : kNumericDigits;
  TypeChoice choice = chosen(is_big ? "BIGNUMERIC" : "NUMERIC", Storage::kDecimal, std::move(reason), is_sure);
  choice.precision = static_cast<int>(digits.whole + digits.fraction);
  choice.scale = static_cast<int>(digits.fraction);
  if (!room.fit_in(digits)) choice.sql += std::format("({}, {})", *choice.precision, *choice.scale);
  return choice;
}

TypeChoice choose_number(const catalog::Type& type, const Digits* observed) {
  if (type.integer_bits > 64) return decimal_of(false, {20, 0}, "an unsigned 64-bit integer can exceed INT64");
  if (type.integer_bits > 0) return chosen("INT64", Storage::kInt64, "a binary integer of up to 64 bits");
  const std::optional<Digits> declared = declared_digits(type);
  if (declared && declared->fit_in({kInt64Digits, 0}))
    return chosen("INT64", Storage::kInt64, "a whole number of up to 18 digits");
  if (declared && declared->fit_in(kNumericDigits))
    return decimal_of(false, *declared, "it is declared within 29 whole digits and 9 decimals");
  const auto with_declared_scale = [&](Digits room) {
    return Digits{room.whole, std::clamp<std::int64_t>(type.scale.value_or(room.fraction), 0, room.fraction)};
  };
  if (observed != nullptr && observed->fit_in(kNumericDigits)) {
    return decimal_of(false, with_declared_scale(kNumericDigits),
                      "every value in the source is within 29 whole digits and 9 decimals");
  }
  if (declared && declared->fit_in(kBigNumericDigits))
    return decimal_of(true, *declared, "it is declared beyond NUMERIC's 29 whole digits and 9 decimals");
  const Digits room = with_declared_scale(kBigNumericDigits);
  if (observed != nullptr && observed->fit_in(room))
    return decimal_of(true, room, "a value in the source is beyond NUMERIC's 29 whole digits and 9 decimals");
  return decimal_of(true, room, "the widest exact type; a value beyond 38 whole digits or 38 decimals stops the load",
                    false);
}

TypeChoice moment_of(std::string sql, Storage storage, const catalog::Type& type, std::string_view reason) {
  const bool is_finer = type.scale > kMicrosecondDigits;
  return chosen(std::move(sql), storage,
                std::format("{}{}", reason, is_finer ? "; a value finer than a microsecond stops the load" : ""),
                !is_finer);
}

TypeChoice interval_as_text() {
  TypeChoice choice =
      chosen("STRING", Storage::kInterval, "INTERVAL cannot be loaded from Avro; this is its text, for CAST");
  choice.scale = 9;
  return choice;
}

TypeChoice choose_type(const catalog::Type& type, const Digits* observed) {
  switch (type.kind) {
    case TypeKind::kDecimal: return choose_number(type, observed);
    case TypeKind::kFloat32:
      return chosen("FLOAT64", Storage::kFloat64, "the 64-bit float that prints as the same decimal");
    case TypeKind::kFloat64: return chosen("FLOAT64", Storage::kFloat64, "the same type");
    case TypeKind::kBoolean: return chosen("BOOL", Storage::kBoolean, "the same type");
    case TypeKind::kText:
    case TypeKind::kLargeText:
    case TypeKind::kRowAddress: return chosen("STRING", Storage::kText, "text, with no limit on its length");
    case TypeKind::kFixedText: return chosen("STRING", Storage::kFixedText, "text, with its padding");
    case TypeKind::kJson: return chosen("STRING", Storage::kText, "JSON would reorder keys and round numbers");
    case TypeKind::kXml: return chosen("STRING", Storage::kText, "BigQuery has no XML type");
    case TypeKind::kUuid: return chosen("STRING", Storage::kUuid, "the form that GENERATE_UUID gives");
    case TypeKind::kBinary:
    case TypeKind::kLargeBinary: return chosen("BYTES", Storage::kBinary, "the same bytes");
    case TypeKind::kDate: return chosen("DATE", Storage::kDate, "a day with no time");
    case TypeKind::kTime: return moment_of("TIME", Storage::kTime, type, "a time of day");
    case TypeKind::kTimestamp: return moment_of("DATETIME", Storage::kTimestamp, type, "a day and a time with no zone");
    case TypeKind::kZonedTimestamp:
      return moment_of("TIMESTAMP", Storage::kInstant, type, "the instant, without its offset");
    case TypeKind::kInstant: return moment_of("TIMESTAMP", Storage::kInstant, type, "an instant");
    case TypeKind::kMonthInterval:
    case TypeKind::kSecondInterval: return interval_as_text();
    case TypeKind::kOther: break;
  }
  return {.confidence = Confidence::kManual, .reason = "BigQuery has no such type"};
}

Result<TypeChoice> parse_type(std::string_view text) {
  constexpr auto kPlainTypes = std::to_array<std::pair<std::string_view, Storage>>({{"INT64", Storage::kInt64},
                                                                                    {"FLOAT64", Storage::kFloat64},
                                                                                    {"BOOL", Storage::kBoolean},
                                                                                    {"STRING", Storage::kText},
                                                                                    {"BYTES", Storage::kBinary},
                                                                                    {"DATE", Storage::kDate},
                                                                                    {"TIME", Storage::kTime},
                                                                                    {"DATETIME", Storage::kTimestamp},
                                                                                    {"TIMESTAMP", Storage::kInstant}});
  const std::string name = to_upper(trim(text));
  for (const auto& [sql, storage] : kPlainTypes) {
    if (name == sql) return chosen(name, storage, "");
  }
  std::string big;
  std::string precision;
  std::string scale;
  if (RE2::FullMatch(name, R"((BIG)?NUMERIC\s*(?:\(\s*(\d\d?)\s*(?:,\s*(\d\d?)\s*)?\))?)", &big, &precision, &scale)) {
    const Digits room = big.empty() ? kNumericDigits : kBigNumericDigits;
    const int fraction = std::stoi("0" + scale);
    const Digits digits = precision.empty() ? room : Digits{std::stoi(precision) - fraction, fraction};
    if (digits.whole >= 0 && digits.whole + digits.fraction > 0 && digits.fit_in(room))
      return decimal_of(!big.empty(), digits, "");
  }
  return with_hint(
      fail(Failure::kBadInput, "\"{}\" is not a BigQuery type that landfall loads", text),
      "Choose INT64, NUMERIC, BIGNUMERIC, FLOAT64, BOOL, STRING, BYTES, DATE, TIME, DATETIME or TIMESTAMP.");
}

// The storages that a user may choose in place of the table's own.
bool can_replace(Storage own, Storage other) {
  using enum Storage;
  const auto among = [other](std::initializer_list<Storage> choices) { return std::ranges::contains(choices, other); };
  switch (own) {
    case kInt64:
    case kDecimal: return among({kInt64, kDecimal, kFloat64, kBoolean, kText});
    case kText:
    case kFixedText: return among({kBoolean, kBinary});
    case kDate:
    case kTimestamp: return among({kDate, kTimestamp});
    case kUuid: return among({kBinary});
    case kInterval: return among({kTime});
    default: return false;
  }
}

Result<TypeChoice> overridden(const TypeChoice& own, const schema::OverrideFinder::Found& found,
                              const catalog::Table& table, const catalog::Column& column) {
  TypeChoice choice = LF_TRY(parse_type(found.type));
  if (choice.sql == own.sql) choice = own;
  if (choice.sql != own.sql && !can_replace(own.storage, choice.storage)) {
    return fail(Failure::kBadInput, "column {}.{} is {}, which cannot be stored as {}", to_string(table.name),
                column.name, column.type.declared, choice.sql);
  }
  choice.reason = found.reason;
  choice.confidence = Confidence::kCheckData;
  choice.is_override = true;
  return choice;
}
}  // namespace

Result<std::vector<std::vector<TypeChoice>>> choose_types(const catalog::Estate& estate,
                                                          const compiler::Options& options) {
  for (const auto& [source, target] : options.types.by_type) LF_TRY(parse_type(target));
  schema::OverrideFinder overrides(options.types);
  std::vector<std::vector<TypeChoice>> choices;
  for (const catalog::Table& table : estate.tables) {
    std::vector<TypeChoice>& columns = choices.emplace_back();
    for (const catalog::Column& column : table.columns) {
      const auto seen = options.observed_digits.find({table.name, column.name});
      TypeChoice choice = choose_type(column.type, seen == options.observed_digits.end() ? nullptr : &seen->second);
      // What was chosen from the data is in PostgreSQL's words.
      if (const auto found = overrides.find(table, column); found && !found->is_from_data)
        choice = LF_TRY(overridden(choice, *found, table, column));
      columns.push_back(std::move(choice));
    }
  }
  LF_TRY(overrides.check_all_are_used());
  return choices;
}

std::string_view base_type(const TypeChoice& type) { return std::string_view(type.sql).substr(0, type.sql.find('(')); }
}  // namespace landfall::googlesql
