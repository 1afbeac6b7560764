// From one bound view to GoogleSQL. The rules are in expressions, arithmetic, functions, aggregates, queries and
// hierarchy.
#pragma once
#include <format>
#include <map>

#include "compiler/bind/query/analysis.h"
#include "compiler/bind/scalar/scalar.h"
#include "compiler/googlesql/names.h"
#include "compiler/print/doc.h"

namespace landfall::googlesql {
using print::Doc;
using print::Docs;
using print::Precedence;
using print::sql;

// The type of an expression in BigQuery. Numbers are in the order in which they widen.
enum class Sort : std::uint8_t {
  kInteger,
  kNumeric,
  kBigNumeric,
  kFloat,
  kTruth,
  kText,
  kBytes,
  kDateTime,
  kInstant,
  kOpaque,  // not stored as Oracle's type would be, so it can only be passed on
};

// Text is never '', unless it is a CLOB. A CHAR has its padding.
struct Term {
  Doc doc;
  Sort sort = Sort::kOpaque;
  int scale = 0;  // a number has at most so many decimals

  [[nodiscard]] bool is_exact_number() const { return sort <= Sort::kBigNumeric; }
};

struct Output {
  std::string name;  // empty: it is not in BigQuery
  Sort sort = Sort::kOpaque;
  int scale = 0;
};

struct Rows {
  Doc doc;
  std::vector<Output> columns;  // one for each of Oracle's
};

class Translator {
 public:
  // Gives a table's or view's path and columns; nothing if it is not created.
  using Relations = FunctionRef<std::optional<Rows>(const tree::Relation&)>;

  // `datasets` holds the names that no alias may hide. Findings go to `subject`.
  Translator(tree::Subject& subject, Relations relations, Names datasets)
      : subject_(subject), relations_(relations), aliases_(std::move(datasets)) {}

  Rows view(const tree::Relation& view);

  // expressions.cpp
  Term value(const tree::Expr& expression);
  // The same, for a value that is computed with or compared.
  Term operand(const tree::Expr& expression);
  // The same, for one that is printed more than once. Refuses a nest that would grow too large.
  Term repeated(const tree::Expr& expression);
  // `doc`, with the type that all the terms have together.
  Term either(const tree::Node& at, Doc doc, std::span<const Term> terms);
  // Whether it stands for something else, as a computed key of a group does, and so must not be taken apart.
  [[nodiscard]] bool is_substituted(const tree::Node& node) const { return substitutions_.contains(&node); }
  void report(const DiagnosticSpec& spec, const tree::Node& at, DiagnosticArguments arguments = {});
  Term refuse(const tree::Node& at, std::string_view what);

  // queries.cpp
  Rows query(const tree::Query& query, std::span<const tree::Field> names, const tree::Expr* limit = nullptr);
  Term column(const tree::ColumnRef& column);

 private:
  struct Source {
    std::string alias;
    std::vector<Output> columns;
  };
  struct Block;

  Rows body(const tree::Node& body, std::span<const std::string> names);
  Rows select(const tree::Select& select, std::span<const std::string> names, const tree::Query* query,
              const tree::Expr* limit);
  void find_rows(Block& block);
  Doc group_by(const Block& block);
  Doc order_by(const Block& block);
  Doc row_limit(const tree::Query& query, const tree::Expr* limit);
  Doc table(const tree::TableRef& table, const tree::Expr* limit = nullptr);
  Rows named_table(const tree::TableName& table);

  // hierarchy.cpp
  Doc hierarchy(const tree::Select& select, std::span<const tree::Node* const> readers);

  tree::Subject& subject_;
  Relations relations_;
  Names aliases_;
  Names common_names_;
  std::map<const tree::RowSource*, Source> sources_;
  std::map<const tree::CommonTable*, Rows> common_tables_;
  std::map<const tree::Node*, Term> substitutions_;
  Docs recursions_;  // BigQuery takes these only at the top
  const tree::Query* top_ = nullptr;
  int repetition_ = 0;
};

Term translate_arithmetic(Translator& translator, const tree::Binary& binary);
Term translate_function(Translator& translator, const tree::BuiltinCall& call);
Term translate_aggregate(Translator& translator, const tree::BuiltinCall& call);
// An implicit or explicit conversion of `operand` to the type of `node`.
Term translate_conversion(Translator& translator, const tree::Expr& node, const tree::Expr& operand);

inline constexpr int kWidestScale = 38;

inline bool has_nulls_first(const tree::OrderItem& key) {
  return key.nulls == tree::OrderItem::Nulls::kDefault ? key.descending : key.nulls == tree::OrderItem::Nulls::kFirst;
}

Doc name_doc(std::string_view name);
Doc text_doc(std::string_view value);
// As a type that is at least as wide as `sort`.
Term widened(const Term& number, Sort sort);
// An operand of a comparison. GoogleSQL ranks IS, LIKE, IN and BETWEEN with those.
Doc tight(Doc doc);
// With '' as NULL.
Term text_or_null(Doc doc);
Term datetime_literal(Translator& translator, const tree::Node& at, std::string_view text);
Term quotient(Translator& translator, const tree::Node& at, const Term& dividend, Doc divisor);
}  // namespace landfall::googlesql
