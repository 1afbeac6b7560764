// Literals, conditions, CASE and subqueries. Each NULL gets a type, since BigQuery would take it for an integer.
#include <re2/re2.h>

#include <array>

#include "base/strings.h"
#include "compiler/googlesql/diagnostics.h"
#include "compiler/googlesql/quoting.h"
#include "compiler/googlesql/types.h"
#include "compiler/googlesql/views/translator.h"

namespace landfall::googlesql {
using namespace tree;

namespace {
Term truth(Precedence precedence, Doc doc) { return {print::at(precedence, doc), Sort::kTruth}; }
Doc not_if(bool negated) { return negated ? sql("NOT ") : sql(""); }

Term typed_null(Translator& translator, const Expr& node) {
  const Type& type = *node.type;
  if (type.is_text() || type.kind == TypeKind::kNull) return {sql("CAST(NULL AS STRING)"), Sort::kText};
  if (type.is_numeric()) return {sql("CAST(NULL AS INT64)"), Sort::kInteger};
  if (type.is_binary()) return {sql("CAST(NULL AS BYTES)"), Sort::kBytes};
  if (type.kind == TypeKind::kBoolean) return {sql("CAST(NULL AS BOOL)"), Sort::kTruth};
  if (type.storage == Storage::kTimestamp) return {sql("CAST(NULL AS DATETIME)"), Sort::kDateTime};
  if (type.storage == Storage::kInstant) return {sql("CAST(NULL AS TIMESTAMP)"), Sort::kInstant};
  return translator.refuse(node, std::format("a NULL of type {}", describe(type)));
}

// A bare 1.5 would be a FLOAT64.
Term number_literal(Translator& translator, const Literal& literal) {
  if (const auto whole = bind::integer_constant(literal)) return {print::number(*whole), Sort::kInteger};
  static const RE2 kNumber(R"(0*(\d*)\.?(\d*?)0*(?:[eE]\+?(-?\d{1,3}))?)");
  static const RE2 kWhole(R"(0*(\d+))");
  const std::string text(literal.value);
  std::string whole;
  std::string fraction;
  std::string exponent;
  if (!RE2::FullMatch(text, kWhole, &whole) && !RE2::FullMatch(text, kNumber, &whole, &fraction, &exponent))
    return translator.refuse(literal, "this number");
  const int shift = exponent.empty() ? 0 : std::stoi(exponent);
  const catalog::Digits digits{std::ssize(whole) + shift, std::max<std::int64_t>(std::ssize(fraction) - shift, 0)};
  if (!digits.fit_in(kBigNumericDigits)) return translator.refuse(literal, "a number beyond BIGNUMERIC");
  const bool is_big = !digits.fit_in(kNumericDigits);
  return {sql("{} {}", is_big ? sql("BIGNUMERIC") : sql("NUMERIC"), text_doc(text)),
          is_big ? Sort::kBigNumeric : Sort::kNumeric, static_cast<int>(digits.fraction)};
}

Term literal_term(Translator& translator, const Literal& literal) {
  switch (literal.form) {
    case Literal::Form::kString: return {text_doc(literal.value), Sort::kText};
    case Literal::Form::kNumber: return number_literal(translator, literal);
    case Literal::Form::kBoolean: return {print::words(literal.value), Sort::kTruth};
    case Literal::Form::kDate:
    case Literal::Form::kTimestamp: return datetime_literal(translator, literal, literal.value);
    default: return {sql("CAST({} AS FLOAT64)", text_doc(literal.value)), Sort::kFloat};
  }
}

Doc unpadded(Translator& translator, const Expr& side) {
  if (const auto text = bind::text_constant(side)) return text_doc(text->substr(0, text->find_last_not_of(' ') + 1));
  return sql("RTRIM({}, ' ')", translator.operand(side).doc);
}

// Oracle's || takes NULL for ''.
Term concatenation(Translator& translator, const Binary& last) {
  std::vector<const Expr*> waiting{&last};
  Docs parts;
  while (!waiting.empty()) {
    const Expr& next = *waiting.back();
    waiting.pop_back();
    const auto* binary = bind::unconverted(next).as<Binary>();
    if (next.type->kind == TypeKind::kClob) return translator.refuse(last, "the concatenation of a CLOB");
    if (binary != nullptr && binary->op == Operator::kConcatenate && !translator.is_substituted(next) &&
        !translator.is_substituted(*binary)) {
      waiting.append_range(std::array{binary->right, binary->left});
    } else {
      const Doc part = translator.operand(next).doc;
      parts.push_back(bind::is_never_null(next) ? part : sql("IFNULL({}, '')", part));
    }
  }
  const Doc joined = print::call(sql("CONCAT"), parts);
  return bind::is_never_null(last) ? Term{joined, Sort::kText} : text_or_null(joined);
}

// The operand, and then each value that it is compared with. Between CHARs, Oracle ignores the padding.
Docs compared_with_each(Translator& translator, const Expr& sought, std::span<Expr* const> values) {
  const auto is_char = [](const Expr* side) { return side->type->kind == TypeKind::kChar; };
  Docs docs;
  std::vector<Term> terms;
  std::vector<const Expr*> sides{&sought};
  sides.append_range(values);
  const bool is_padded = std::ranges::all_of(sides, is_char);
  for (const Expr* side : sides)
    docs.push_back(is_padded ? unpadded(translator, *side) : tight(terms.emplace_back(translator.operand(*side)).doc));
  translator.either(sought, {}, terms);
  return docs;
}

Doc comparison_sign(Operator op) {
  constexpr std::array kSigns{"=", "!=", "<", "<=", ">", ">="};
  return print::words(kSigns.at(std::to_underlying(op) - std::to_underlying(Operator::kEqual)));
}

Term binary_term(Translator& translator, const Binary& binary) {
  if (binary.op <= Operator::kDivide) return translate_arithmetic(translator, binary);
  if (binary.op == Operator::kConcatenate) return concatenation(translator, binary);
  if (binary.op >= Operator::kEqual && binary.op <= Operator::kGreaterOrEqual) {
    if (binary.left->is<Tuple>()) return translator.refuse(binary, "a comparison of a list with a query");
    const Docs sides = compared_with_each(translator, *binary.left, {&binary.right, 1});
    return truth(Precedence::kComparison, sql("{} {} {}", sides[0], comparison_sign(binary.op), sides[1]));
  }
  if (binary.op != Operator::kAnd && binary.op != Operator::kOr) return translator.refuse(binary, "this operator");
  const Doc left = translator.operand(*binary.left).doc;
  const Doc right = translator.operand(*binary.right).doc;
  return {binary.op == Operator::kAnd ? infix(Precedence::kAnd, left, "AND", right)
                                      : infix(Precedence::kOr, left, "OR", right),
          Sort::kTruth};
}

Term unary_term(Translator& translator, const Unary& unary) {
  if (unary.op > Unary::Op::kNot) return translator.refuse(unary, "this operator in this place");
  Term term = translator.operand(*unary.operand);
  if (unary.op == Unary::Op::kNot) return truth(Precedence::kNot, sql("NOT {}", tight(term.doc)));
  if (unary.op == Unary::Op::kMinus) term.doc = at(Precedence::kSign, sql("-{}", operand(term.doc, Precedence::kAtom)));
  return term;
}

// GoogleSQL has no ESCAPE: a backslash always is one.
Doc like_pattern(Translator& translator, const Like& like) {
  const std::optional<std::string_view> pattern = bind::text_constant(*like.pattern);
  if (like.escape == nullptr && !pattern)
    return sql(R"(REPLACE({}, '\\', '\\\\'))", translator.operand(*like.pattern).doc);
  const std::string_view escape = like.escape == nullptr ? "" : bind::text_constant(*like.escape).value_or("");
  if (!pattern || (like.escape != nullptr && escape.size() != 1))
    return translator.refuse(like, "ESCAPE with anything but constants").doc;
  std::string written;
  for (std::size_t i = 0; i < pattern->size(); ++i) {
    const bool is_escaped = !escape.empty() && (*pattern)[i] == escape.front();
    if (is_escaped) ++i;
    if (is_escaped && (i == pattern->size() || !std::format("%_{}", escape).contains((*pattern)[i])))
      return translator.refuse(like, "a pattern with a stray escape character").doc;
    const char c = (*pattern)[i];
    written.append(c == '\\' || (is_escaped && (c == '%' || c == '_')) ? 1 : 0, '\\').append(1, c);
  }
  return text_doc(written);
}

Term in_query(Translator& translator, const Expr& node, const Expr& sought, const Query& query, bool negated) {
  if (sought.is<Tuple>() || query.columns.size() != 1) return translator.refuse(node, "IN with several columns");
  Rows rows = translator.query(query, query.columns);
  if (rows.columns.empty()) return {};
  Term left = translator.operand(sought);
  translator.either(node, {}, std::array{left, Term{{}, rows.columns[0].sort}});
  if (sought.type->kind == TypeKind::kChar && query.columns[0].type->kind == TypeKind::kChar) {
    left.doc = sql("RTRIM({}, ' ')", left.doc);
    rows.doc = sql("SELECT RTRIM({}, ' ')\rFROM ({})", name_doc(rows.columns[0].name), rows.doc);
  }
  return truth(Precedence::kComparison, sql("{} {}IN ({})", tight(left.doc), not_if(negated), rows.doc));
}

Term in_term(Translator& translator, const In& in) {
  if (in.query != nullptr) return in_query(translator, in, *in.operand, *in.query, in.negated);
  const Docs docs = compared_with_each(translator, *in.operand, in.list);
  return truth(Precedence::kComparison,
               sql("{} {}IN ({})", docs[0], not_if(in.negated), commas(std::span(docs).subspan(1))));
}

Term case_term(Translator& translator, const Case& choice) {
  std::vector<Expr*> matches;
  for (const When* when : choice.whens) matches.push_back(when->condition);
  const Docs compared = choice.selector != nullptr ? compared_with_each(translator, *choice.selector, matches) : Docs();
  std::vector<Term> results;
  Doc branches;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const Doc condition = compared.empty() ? translator.operand(*matches[i]).doc : compared[i + 1];
    const Doc branch =
        sql("WHEN {} THEN {}", condition, results.emplace_back(translator.operand(*choice.whens[i]->result)).doc);
    branches = branches ? sql("{}\r{}", branches, branch) : branch;
  }
  if (choice.otherwise != nullptr)
    branches = sql("{}\rELSE {}", branches, results.emplace_back(translator.operand(*choice.otherwise)).doc);
  return translator.either(
      choice, sql("{}\r  {}\rEND", compared.empty() ? sql("CASE") : sql("CASE {}", compared[0]), branches), results);
}

Term subquery_term(Translator& translator, const Subquery& subquery) {
  const Rows rows = translator.query(*subquery.query, subquery.query->columns);
  if (subquery.use == Subquery::Use::kExists) return {sql("EXISTS ({})", rows.doc), Sort::kTruth};
  if (subquery.use != Subquery::Use::kScalar || rows.columns.size() != 1)
    return translator.refuse(subquery, "this subquery");
  return {sql("({})", rows.doc), rows.columns[0].sort, rows.columns[0].scale};
}

Term predicate_term(Translator& translator, const Expr& expression) {
  if (const auto* test = expression.as<Test>(); test != nullptr && test->what == Test::What::kNull)
    return truth(Precedence::kComparison,
                 sql("{} IS {}NULL", tight(translator.value(*test->operand).doc), not_if(test->negated)));
  if (const auto* range = expression.as<Between>()) {
    const Docs docs = compared_with_each(translator, *range->operand, std::array{range->low, range->high});
    return truth(Precedence::kComparison,
                 sql("{} {}BETWEEN {} AND {}", docs[0], not_if(range->negated), docs[1], docs[2]));
  }
  if (const auto* like = expression.as<Like>()) {
    const Doc text = tight(translator.operand(*like->operand).doc);
    return truth(Precedence::kComparison,
                 sql("{} {}LIKE {}", text, not_if(like->negated), like_pattern(translator, *like)));
  }
  const auto* quantified = expression.as<Quantified>();
  if (quantified != nullptr && quantified->op == (quantified->all ? Operator::kNotEqual : Operator::kEqual))
    return in_query(translator, expression, *quantified->operand, *quantified->query, quantified->all);
  return translator.refuse(expression, "this condition");
}
}  // namespace

Doc name_doc(std::string_view name) { return print::words(quote_identifier(name)); }
Doc text_doc(std::string_view value) { return print::words(quote_literal(value)); }
Doc tight(Doc doc) { return print::operand(doc, Precedence::kAdd); }
Term text_or_null(Doc doc) { return {sql("NULLIF({}, '')", doc), Sort::kText}; }

Term datetime_literal(Translator& translator, const Node& at, std::string_view text) {
  static const RE2 kMoment(R"((\d{4}-\d\d?-\d\d?)( \d\d?:\d\d:\d\d(?:\.\d{1,6})?)?(?: ?([+-]\d\d:\d\d))?)");
  std::string day;
  std::string time;
  std::string offset;
  if (!RE2::FullMatch(std::string(trim(text)), kMoment, &day, &time, &offset) || day < "1583")
    return translator.refuse(at, "this date or time");
  const Doc value = text_doc(day + (time.empty() ? " 00:00:00" : time) + offset);
  return offset.empty() ? Term{sql("DATETIME {}", value), Sort::kDateTime}
                        : Term{sql("TIMESTAMP {}", value), Sort::kInstant};
}

Term Translator::value(const Expr& expression) {
  if (const auto found = substitutions_.find(&expression); found != substitutions_.end()) return found->second;
  if (subject_.refused()) return {sql("NULL")};
  if (expression.type == nullptr || expression.type->is_unknown()) return refuse(expression, "a value of unknown type");
  if (is_null_literal(expression)) return typed_null(*this, expression);
  switch (expression.kind) {
    case Kind::kLiteral: return literal_term(*this, expression.to<Literal>());
    case Kind::kColumnRef: return column(expression.to<ColumnRef>());
    case Kind::kUnary: return unary_term(*this, expression.to<Unary>());
    case Kind::kBinary: return binary_term(*this, expression.to<Binary>());
    case Kind::kIn: return in_term(*this, expression.to<In>());
    case Kind::kCase: return case_term(*this, expression.to<Case>());
    case Kind::kSubquery: return subquery_term(*this, expression.to<Subquery>());
    case Kind::kConvert: return translate_conversion(*this, expression, *expression.to<Convert>().operand);
    case Kind::kCast: {
      const auto& cast = expression.to<Cast>();
      if (cast.is_treat || cast.on_error != nullptr || cast.format != nullptr) return refuse(cast, "this form of CAST");
      return is_null_literal(*cast.operand) ? typed_null(*this, cast)
                                            : translate_conversion(*this, cast, *cast.operand);
    }
    case Kind::kBuiltinCall: {
      const auto& call = expression.to<BuiltinCall>();
      return call.builtin->is_aggregate ? translate_aggregate(*this, call) : translate_function(*this, call);
    }
    case Kind::kTest:
    case Kind::kBetween:
    case Kind::kLike:
    case Kind::kQuantified: return predicate_term(*this, expression);
    case Kind::kRoutineCall: return refuse(expression, "a call of stored code");
    case Kind::kPseudoColumn: return refuse(expression, "this use of a pseudocolumn");
    default: return refuse(expression, "this expression");
  }
}

Term Translator::operand(const Expr& expression) {
  const Term term = value(expression);
  if (term.sort == Sort::kFloat) report(kFloatsDiffer, expression);
  if (term.sort != Sort::kOpaque || subject_.refused()) return term;
  return refuse(expression, std::format("a computation with a {} that BigQuery stores as another type",
                                        describe(*expression.type)));
}

Term Translator::repeated(const Expr& expression) {
  constexpr int kDeepestRepetition = 4;
  const Term term =
      ++repetition_ > kDeepestRepetition ? refuse(expression, "such a deep nest of functions") : operand(expression);
  --repetition_;
  return term;
}

Term Translator::either(const Node& at, Doc doc, std::span<const Term> terms) {
  Term whole{doc, terms.empty() ? Sort::kOpaque : terms.front().sort};
  for (const Term& term : terms) {
    const Sort wider = std::max(whole.sort, term.sort);
    if (term.sort != whole.sort && wider > Sort::kFloat)
      return refuse(at, "a mix of types that needs the session's settings");
    whole = {doc, wider, std::max(whole.scale, term.scale)};
  }
  return whole;
}

void Translator::report(const DiagnosticSpec& spec, const Node& at, DiagnosticArguments arguments) {
  if (!subject_.refused()) subject_.report(spec, subject_.source, at.range, arguments);
}

Term Translator::refuse(const Node& at, std::string_view what) {
  report(kNoGoogleForm, at, {what});
  return {sql("NULL")};
}
}  // namespace landfall::googlesql
