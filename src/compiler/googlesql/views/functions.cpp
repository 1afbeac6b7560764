// One rule for each scalar function that has a faithful form. The binder has converted the arguments.
#include <array>

#include "base/strings.h"
#include "compiler/googlesql/diagnostics.h"
#include "compiler/googlesql/views/translator.h"

namespace landfall::googlesql {
using namespace tree;

namespace {
using Function = const BuiltinCall&;

Term refuse_form(Translator& translator, Function call) {
  return translator.refuse(call, std::format("this form of {}", call.builtin->name));
}

Doc argument(Translator& translator, Function call, std::size_t index) {
  return translator.operand(*call.arguments[index]).doc;
}

std::optional<std::int64_t> constant_or(Function call, std::size_t index, std::int64_t absent) {
  return index < call.arguments.size() ? bind::integer_constant(*call.arguments[index]) : absent;
}

// Oracle cuts a fraction off a position or a length.
Doc as_int64(const Term& number) {
  if (number.sort == Sort::kInteger) return number.doc;
  return number.scale == 0 && number.is_exact_number() ? sql("CAST({} AS INT64)", number.doc)
                                                       : sql("CAST(TRUNC({}) AS INT64)", number.doc);
}

// NVL, COALESCE, GREATEST, LEAST and NULLIF
Term one_of_arguments(Translator& translator, Function call) {
  const Identifier name = call.builtin->name;
  if (name == "NULLIF" && call.arguments[0]->type->kind == TypeKind::kChar) return refuse_form(translator, call);
  std::vector<Term> terms;
  Docs docs;
  for (const Expr* value : call.arguments) docs.push_back(terms.emplace_back(translator.operand(*value)).doc);
  return translator.either(call, print::call(print::words(name == "NVL" ? "IFNULL" : name), docs), terms);
}

Term nvl2(Translator& translator, Function call) {
  const Doc tested = tight(translator.value(*call.arguments[0]).doc);
  const std::array results{translator.operand(*call.arguments[1]), translator.operand(*call.arguments[2])};
  return translator.either(call, sql("IF({} IS NOT NULL, {}, {})", tested, results[0].doc, results[1].doc), results);
}

// NULL matches NULL.
Term decode(Translator& translator, Function call) {
  const Term sought = translator.repeated(*call.arguments[0]);
  const std::size_t count = call.arguments.size();
  bool is_plain = true;
  for (std::size_t i = 1; i + 1 < count; i += 2) is_plain &= bind::is_never_null(*call.arguments[i]);
  if (!is_plain && count > 9 && !bind::is_repeatable(*call.arguments[0])) return refuse_form(translator, call);
  std::vector<Term> results;
  Doc branches;
  for (std::size_t i = 1; i < count; i += 2) {
    const Doc result = results.emplace_back(translator.operand(*call.arguments[std::min(i + 1, count - 1)])).doc;
    Doc branch = sql("ELSE {}", result);
    if (i + 1 < count) {
      const Term match = translator.operand(*call.arguments[i]);
      translator.either(call, {}, std::array{sought, match});
      const Doc test = is_null_literal(*call.arguments[i])
                           ? sql("{} IS NULL", tight(sought.doc))
                           : sql("{} IS NOT DISTINCT FROM {}", tight(sought.doc), tight(match.doc));
      branch = sql("WHEN {} THEN {}", is_plain ? match.doc : test, result);
    }
    branches = branches ? sql("{}\r{}", branches, branch) : branch;
  }
  return translator.either(call, sql("{}\r  {}\rEND", is_plain ? sql("CASE {}", sought.doc) : sql("CASE"), branches),
                           results);
}

Term lnnvl(Translator& translator, Function call) {
  return {at(Precedence::kComparison, sql("{} IS NOT TRUE", tight(argument(translator, call, 0)))), Sort::kTruth};
}

// Oracle leaves ß alone, and BigQuery makes it SS. Its capital form passes through unchanged.
Term recase(Translator& translator, Function call) {
  const Doc text = argument(translator, call, 0);
  return {call.builtin->name == "LOWER" ? sql("LOWER({})", text)
                                        : sql("REPLACE(UPPER(REPLACE({}, 'ß', 'ẞ')), 'ẞ', 'ß')", text),
          Sort::kText};
}

Term length(Translator& translator, Function call) {
  return {sql("LENGTH({})", argument(translator, call, 0)), Sort::kInteger};
}

// A start before the text gives NULL in Oracle and the whole text in BigQuery, which also fails on a negative length.
Term substr(Translator& translator, Function call) {
  const bool is_forward = constant_or(call, 1, 0) >= 0;
  const auto read = is_forward ? &Translator::operand : &Translator::repeated;
  Docs arguments{(translator.*read)(*call.arguments[0]).doc, as_int64((translator.*read)(*call.arguments[1]))};
  if (call.arguments.size() > 2) {
    const Doc count = as_int64(translator.operand(*call.arguments[2]));
    arguments.push_back(constant_or(call, 2, 0) >= 0 ? count : sql("GREATEST({}, 0)", count));
  }
  const Doc part = print::call(sql("SUBSTR"), arguments);
  return text_or_null(is_forward ? part
                                 : sql("IF({} < -LENGTH({}), NULL, {})", tight(arguments[1]), arguments[0], part));
}

Term instr(Translator& translator, Function call) {
  if (constant_or(call, 2, 1) != 1 || constant_or(call, 3, 1) != 1) return refuse_form(translator, call);
  const Doc text = argument(translator, call, 0);
  return {sql("STRPOS({}, {})", text, argument(translator, call, 1)), Sort::kInteger};
}

// Without a second argument BigQuery would trim every kind of white space.
Term trim_text(Translator& translator, Function call) {
  const bool has_set = call.arguments.size() > 1;
  Identifier name = call.builtin->name;
  if (name == "TRIM" && has_set && bind::text_constant(*call.arguments[1]).value_or("").size() != 1)
    return refuse_form(translator, call);
  if (call.clause("LEADING") != nullptr) name = "LTRIM";
  if (call.clause("TRAILING") != nullptr) name = "RTRIM";
  const Doc text = argument(translator, call, 0);
  return text_or_null(
      sql("{}({}, {})", print::words(name), text, has_set ? argument(translator, call, 1) : sql("' '")));
}

Term replace_text(Translator& translator, Function call) {
  Docs arguments{argument(translator, call, 0), sql("''"), sql("''")};
  for (std::size_t i = 1; i < call.arguments.size(); ++i) {
    const Doc given = argument(translator, call, i);
    arguments[i] = bind::is_never_null(*call.arguments[i]) ? given : sql("IFNULL({}, '')", given);
  }
  return text_or_null(print::call(sql("REPLACE"), arguments));
}

Term pad(Translator& translator, Function call) {
  const std::int64_t width = constant_or(call, 1, 0).value_or(0);
  if (width < 1 || width > 4000) return refuse_form(translator, call);
  const Doc text = argument(translator, call, 0);
  return {sql("{}({}, {}, {})", print::words(call.builtin->name), text, print::number(width),
              call.arguments.size() > 2 ? argument(translator, call, 2) : sql("' '")),
          Sort::kText};
}

// CEIL and FLOOR of an INT64 would be a FLOAT64.
Term same_number_function(Translator& translator, Function call) {
  const Identifier name = call.builtin->name;
  const Term number = translator.operand(*call.arguments[0]);
  if (number.sort == Sort::kInteger && is_one_of(name, {"CEIL", "FLOOR"})) return number;
  if (number.sort == Sort::kFloat && name == "SIGN") return refuse_form(translator, call);
  return {sql("{}({})", print::words(name), number.doc), number.sort, name == "ABS" ? number.scale : 0};
}

Term truncate_date(Translator& translator, Function call) {
  constexpr auto kUnits =
      std::to_array<std::pair<std::string_view, std::string_view>>({{" DD DDD J ", "DAY"},
                                                                    {" MM MON MONTH RM ", "MONTH"},
                                                                    {" Y YY YYY YYYY SYYYY YEAR SYEAR ", "YEAR"},
                                                                    {" Q ", "QUARTER"},
                                                                    {" HH HH12 HH24 ", "HOUR"},
                                                                    {" MI ", "MINUTE"},
                                                                    {" IW ", "ISOWEEK"}});
  const std::string given =
      call.arguments.size() > 1 ? to_upper(bind::text_constant(*call.arguments[1]).value_or("")) : "DD";
  for (const auto& [names, unit] : kUnits) {
    if (call.builtin->name == "TRUNC" && !given.contains(' ') && names.contains(" " + given + " "))
      return {sql("DATETIME_TRUNC({}, {})", argument(translator, call, 0), print::words(unit)), Sort::kDateTime};
  }
  return refuse_form(translator, call);
}

// Both round half away from zero, but for binary floats.
Term round_or_truncate(Translator& translator, Function call) {
  if (call.type->is_datetime()) return truncate_date(translator, call);
  const std::optional<std::int64_t> places = constant_or(call, 1, 0);
  Term number = translator.operand(*call.arguments[0]);
  if (!places || std::abs(*places) > kWidestScale || !number.is_exact_number()) return refuse_form(translator, call);
  if (*places >= number.scale) return number;
  number = widened(number, Sort::kNumeric);
  return {sql("{}({}, {})", print::words(call.builtin->name), number.doc, print::number(*places)), number.sort,
          static_cast<int>(std::max<std::int64_t>(*places, 0))};
}

// MOD(x, 0) is x in Oracle.
Term mod(Translator& translator, Function call) {
  const std::array terms{translator.repeated(*call.arguments[0]), translator.repeated(*call.arguments[1])};
  if (!terms[0].is_exact_number() || !terms[1].is_exact_number()) return refuse_form(translator, call);
  const Doc rest = sql("MOD({}, {})", terms[0].doc, terms[1].doc);
  const bool may_be_zero = constant_or(call, 1, 0).value_or(0) == 0;
  return translator.either(
      call, may_be_zero ? sql("IF({} = 0, {}, {})", tight(terms[1].doc), terms[0].doc, rest) : rest, terms);
}

Term clock_now(Translator& translator, Function call) {
  if (call.type->storage == Storage::kInstant) return {sql("CURRENT_TIMESTAMP()"), Sort::kInstant};
  translator.report(kClockIsUtc, call, {call.builtin->name});
  return {call.type->kind == TypeKind::kDate ? sql("DATETIME_TRUNC(CURRENT_DATETIME(), SECOND)")
                                             : sql("CURRENT_DATETIME()"),
          Sort::kDateTime};
}

// The last day of a month goes to the last day of the other.
Term add_months(Translator& translator, Function call) {
  const Doc day = translator.repeated(*call.arguments[0]).doc;
  const Doc months = operand(as_int64(translator.repeated(*call.arguments[1])), Precedence::kSign);
  return {sql("IF(EXTRACT(DAY FROM DATETIME_ADD({0}, INTERVAL 1 DAY)) = 1,\r"
              "   DATETIME_SUB(DATETIME_ADD(DATETIME_ADD({0}, INTERVAL 1 DAY), INTERVAL {1} MONTH), INTERVAL 1 DAY),\r"
              "   DATETIME_ADD({0}, INTERVAL {1} MONTH))",
              day, months),
          Sort::kDateTime};
}

// Oracle's keeps the time of day.
Term last_day(Translator& translator, Function call) {
  return {sql("DATETIME_ADD({0}, INTERVAL (EXTRACT(DAY FROM LAST_DAY({0})) - EXTRACT(DAY FROM {0})) DAY)",
              translator.repeated(*call.arguments[0]).doc),
          Sort::kDateTime};
}

Term extract_field(Translator& translator, Function call) {
  const Term from = translator.operand(*call.arguments[0]);
  if (from.sort != Sort::kDateTime || call.clauses.empty() ||
      !is_one_of(call.clauses[0]->words, {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE"}))
    return refuse_form(translator, call);
  return {sql("EXTRACT({} FROM {})", print::words(call.clauses[0]->words), from.doc), Sort::kInteger};
}

// A mask of numeric fields and punctuation, in FORMAT_DATETIME's words.
std::optional<std::string> numeric_mask(std::string_view mask) {
  constexpr auto kFields = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"YYYY", "%E4Y"}, {"MM", "%m"}, {"DDD", "%j"}, {"DD", "%d"}, {"HH24", "%H"}, {"MI", "%M"}, {"SS", "%S"}});
  std::string format;
  if (mask.contains("SSSSS")) return std::nullopt;
  while (!mask.empty()) {
    const auto* field = std::ranges::find_if(kFields, [&](const auto& entry) { return mask.starts_with(entry.first); });
    if (field == kFields.end() && !std::string_view("-/,.;: ").contains(mask.front())) return std::nullopt;
    format += field == kFields.end() ? mask.substr(0, 1) : field->second;
    mask.remove_prefix(field == kFields.end() ? 1 : field->first.size());
  }
  return format;
}

Term to_char(Translator& translator, Function call) {
  if (call.arguments.size() == 1) return translate_conversion(translator, call, *call.arguments[0]);
  const Term moment = translator.operand(*call.arguments[0]);
  const std::optional<std::string> format =
      numeric_mask(to_upper(bind::text_constant(*call.arguments[1]).value_or("?")));
  if (moment.sort != Sort::kDateTime || !format || call.arguments.size() > 2) return refuse_form(translator, call);
  return {sql("FORMAT_DATETIME({}, {})", text_doc(*format), moment.doc), Sort::kText};
}

Term to_number(Translator& translator, Function call) {
  if (call.arguments.size() > 1 || !call.clauses.empty()) return refuse_form(translator, call);
  return translate_conversion(translator, call, *call.arguments[0]);
}

// Only of a constant in ISO's order: Oracle's reading of other text is looser than any of BigQuery's.
Term to_date(Translator& translator, Function call) {
  if (call.arguments.size() != 2 || !call.clauses.empty()) return refuse_form(translator, call);
  const std::string_view text = bind::text_constant(*call.arguments[0]).value_or("");
  const std::string mask = to_upper(bind::text_constant(*call.arguments[1]).value_or(""));
  const bool is_iso =
      (mask == "YYYY-MM-DD" && text.size() == 10) || (mask == "YYYY-MM-DD HH24:MI:SS" && text.size() == 19);
  return is_iso ? datetime_literal(translator, call, text) : refuse_form(translator, call);
}

struct FunctionRule {
  std::string_view names;
  Term (*translate)(Translator&, Function);
  bool takes_clob = false;  // an empty one is not NULL, which the other rules do not allow for
};

constexpr auto kFunctionRules = std::to_array<FunctionRule>({
    {" NVL COALESCE ", one_of_arguments, true},
    {" GREATEST LEAST NULLIF ", one_of_arguments},
    {" NVL2 ", nvl2, true},
    {" DECODE ", decode},
    {" LNNVL ", lnnvl},
    {" UPPER LOWER ", recase, true},
    {" LENGTH ", length, true},
    {" SUBSTR ", substr},
    {" INSTR ", instr, true},
    {" TRIM LTRIM RTRIM ", trim_text},
    {" REPLACE ", replace_text},
    {" LPAD RPAD ", pad},
    {" ABS CEIL FLOOR SIGN ", same_number_function},
    {" ROUND TRUNC ", round_or_truncate},
    {" MOD ", mod},
    {" SYSDATE CURRENT_DATE LOCALTIMESTAMP SYSTIMESTAMP CURRENT_TIMESTAMP ", clock_now},
    {" ADD_MONTHS ", add_months},
    {" LAST_DAY ", last_day},
    {" EXTRACT ", extract_field},
    {" TO_CHAR ", to_char, true},
    {" TO_NUMBER ", to_number},
    {" TO_DATE ", to_date},
});
}  // namespace

Term translate_function(Translator& translator, const BuiltinCall& call) {
  const std::string name = std::format(" {} ", call.builtin->name);
  const auto* rule =
      std::ranges::find_if(kFunctionRules, [&](const FunctionRule& entry) { return entry.names.contains(name); });
  if (rule == kFunctionRules.end()) return translator.refuse(call, call.builtin->name);
  const auto is_clob = [](const Expr* value) { return value->type->kind == TypeKind::kClob; };
  if (!rule->takes_clob && std::ranges::any_of(call.arguments, is_clob))
    return translator.refuse(call, std::format("{} of a CLOB", call.builtin->name));
  return rule->translate(translator, call);
}
}  // namespace landfall::googlesql
