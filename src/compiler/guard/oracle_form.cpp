#include "compiler/guard/oracle_form.h"

#include "base/strings.h"
#include "compiler/guard/checking.h"
#include "compiler/syntax/lexer.h"
#include "compiler/syntax/parse.h"
#include "compiler/tree/plsql.h"

namespace landfall::guard {
namespace {
using syntax::Token;
using syntax::TokenKind;
using tree::Kind;

// SQL's own functions, which no user's routine can stand in for. None reads a file, a URL or the session.
constexpr std::string_view kOracleFunctions =
    " COUNT SUM AVG MIN MAX MEDIAN STDDEV STDDEV_POP STDDEV_SAMP VARIANCE VAR_POP VAR_SAMP CORR LISTAGG"
    " PERCENTILE_CONT PERCENTILE_DISC ROW_NUMBER RANK DENSE_RANK PERCENT_RANK CUME_DIST NTILE LAG LEAD FIRST_VALUE"
    " LAST_VALUE NTH_VALUE RATIO_TO_REPORT GROUPING GROUPING_ID ROLLUP CUBE SYS_CONNECT_BY_PATH"
    " ABS CEIL FLOOR ROUND TRUNC SIGN MOD REMAINDER POWER SQRT EXP LN LOG SIN COS TAN BITAND WIDTH_BUCKET"
    " NVL NVL2 NANVL COALESCE NULLIF DECODE GREATEST LEAST LNNVL"
    " LENGTH LENGTHB LENGTHC VSIZE LOWER UPPER INITCAP TRIM LTRIM RTRIM LPAD RPAD SUBSTR SUBSTRB INSTR INSTRB REPLACE"
    " TRANSLATE CONCAT ASCII ASCIISTR UNISTR CHR SOUNDEX DUMP RAWTOHEX HEXTORAW ROWIDTOCHAR ORA_HASH STANDARD_HASH"
    " REGEXP_LIKE REGEXP_COUNT REGEXP_INSTR REGEXP_SUBSTR REGEXP_REPLACE"
    " TO_CHAR TO_NCHAR TO_NUMBER TO_DATE TO_TIMESTAMP TO_TIMESTAMP_TZ TO_CLOB TO_BINARY_DOUBLE TO_BINARY_FLOAT"
    " TO_DSINTERVAL TO_YMINTERVAL NUMTODSINTERVAL NUMTOYMINTERVAL ADD_MONTHS MONTHS_BETWEEN LAST_DAY NEXT_DAY EXTRACT"
    " FROM_TZ SYS_EXTRACT_UTC ";

constexpr std::string_view kOracleTypes =
    " NUMBER INTEGER INT SMALLINT DECIMAL NUMERIC FLOAT REAL DOUBLE BINARY_FLOAT BINARY_DOUBLE CHAR NCHAR CHARACTER"
    " VARCHAR VARCHAR2 NVARCHAR2 RAW DATE TIMESTAMP INTERVAL ";

constexpr std::string_view kOracleSymbols = " ( ) , . * + - / || = <> < > <= >= ";

bool is_printable_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}

void check_token(const Token& token, const Token& next) {
  if (token.is("@")) deny("a database link is not allowed");
  if (token.is(";") && next.kind != TokenKind::kEnd) deny("it holds more than one statement, or PL/SQL");
  if (token.is(":") || token.is("?")) deny("a bind variable is not allowed");
  if (token.is_name() && is_one_of(to_upper(token.text), {"NEXTVAL", "CURRVAL"}))
    deny("{} uses a sequence", to_upper(token.text));
  switch (token.kind) {
    case TokenKind::kWord:
      if (!is_printable_ascii(token.text)) deny("a name that is not ASCII must be in double quotes");
      return;
    case TokenKind::kSymbol:
      if (!token.is(";") && !is_listed(token.text, kOracleSymbols)) deny("the symbol {:?} is not allowed", token.text);
      return;
    case TokenKind::kQuoted:
    case TokenKind::kString:
    case TokenKind::kNumber: return;
    case TokenKind::kInvalid: deny("a string, name or comment is not closed");
    default: deny("a directive or substitution variable is not allowed");
  }
}

// The parser steps over some clauses and drops others, so the tree alone would not show all that Oracle is sent.
void check_tokens(std::span<const Token> tokens) {
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    check_token(tokens[at], tokens[at + 1]);
    if (tokens[at].is("WINDOW") && at + 2 < tokens.size() && tokens[at + 2].is("AS"))
      deny("a WINDOW clause is not allowed");
  }
}

void check_call(const tree::Call& call) {
  const auto* callee = call.callee->as<tree::Name>();
  if (callee == nullptr) deny("a method is not allowed");
  const std::string name = join(callee->path, ".");
  const bool is_grammar = is_one_of(name, {"GROUPING SETS", "INTERVAL.DAY", "INTERVAL.YEAR"});
  if (callee->quoted || callee->path.size() != 1 || !(is_grammar || is_listed(name, kOracleFunctions)))
    deny("function \"{}\" is not on the allow-list", name);
  if (name == "EXTRACT" && (call.arguments.size() != 1 || call.clauses.size() != 1))
    deny("EXTRACT is allowed only for a part of a date");
}

void check_node(const tree::Node& node) {
  switch (node.kind) {
    case Kind::kQuery:
      if (node.to<tree::Query>().for_update) deny("FOR UPDATE locks rows");
      if (!node.to<tree::Query>().functions.empty()) deny("WITH FUNCTION runs PL/SQL");
      return;
    case Kind::kCall: check_call(node.to<tree::Call>()); return;
    case Kind::kTableName:
      for (const tree::Clause* clause : node.to<tree::TableName>().clauses) {
        if (clause->value == nullptr) deny("{} is not allowed", clause->words);
      }
      return;
    case Kind::kTypeName: {
      const auto& type = node.to<tree::TypeName>();
      const std::string name = join(type.path, ".");
      if (type.path.size() != 1 || type.is_reference || !is_listed(name.substr(0, name.find(' ')), kOracleTypes))
        deny("type \"{}\" is not on the allow-list", name);
      return;
    }
    case Kind::kCast:
      if (node.to<tree::Cast>().is_treat) deny("TREAT is not allowed");
      return;
    case Kind::kSubquery:
      if (node.to<tree::Subquery>().use > tree::Subquery::Use::kExists) deny("CURSOR and MULTISET are not allowed");
      return;
    case Kind::kTest:
      if (node.to<tree::Test>().what > tree::Test::What::kInfinite) deny("IS takes only NULL, NAN and INFINITE");
      return;
    case Kind::kCommonTable:
      if (!node.to<tree::CommonTable>().search.empty() || !node.to<tree::CommonTable>().cycle_columns.empty())
        deny("SEARCH and CYCLE are not allowed");
      return;
      // clang-format off
    case Kind::kSelect: case Kind::kSetOperation: case Kind::kSelectItem: case Kind::kDerivedTable: case Kind::kJoin:
    case Kind::kLiteral: case Kind::kIntervalLiteral: case Kind::kName: case Kind::kStar: case Kind::kUnary:
    case Kind::kBinary: case Kind::kBetween: case Kind::kIn: case Kind::kLike: case Kind::kQuantified: case Kind::kCase:
    case Kind::kWhen: case Kind::kTuple: case Kind::kArgument: case Kind::kClause: case Kind::kOrderItem:
    case Kind::kWindow: return;
    // clang-format on
    case Kind::kUnsupported: deny("{} is not allowed", node.to<tree::Unsupported>().what);
    case Kind::kTableFunction: deny("a table function is not allowed");
    case Kind::kPivot:
    case Kind::kUnpivot: deny("PIVOT and UNPIVOT are not allowed");
    default: deny("it holds something that is no part of a plain query");
  }
}

const tree::Query& checked_tree(const tree::Query& query) {
  tree::walk(query, [](const tree::Node& node) {
    check_node(node);
    return true;
  });
  return query;  // NOLINT(bugprone-return-const-ref-from-parameter): nodes live in the arena
}

const tree::Statement& parse_oracle(std::string_view sql, Arena& arena) {
  const syntax::Parsed parsed = syntax::parse_statement({sql}, arena);
  if (!parsed.diagnostics.empty()) deny("it does not parse as Oracle SQL: {:.200}", parsed.diagnostics.front().message);
  return *parsed.statement;
}

std::string respell(const Token& token, std::string_view sql) {
  if (token.kind == TokenKind::kQuoted) return std::format("\"{}\"", token.text);
  if (token.kind != TokenKind::kString) return std::string(token.text);
  std::string literal = to_upper(sql[token.range.begin]) == 'N' ? "N'" : "'";
  for (const char c : token.text) literal.append(c == '\'' ? 2 : 1, c);
  return literal + "'";
}
}  // namespace

const tree::Query& read_oracle_query(std::string_view sql, Arena& arena) {
  const std::vector<Token> tokens = syntax::tokenize(sql, arena).tokens;
  const Token& first = tokens.front();
  if (first.kind == TokenKind::kEnd) deny("it holds no statement");
  if (!first.is("SELECT") && !first.is("WITH") && !first.is("(")) deny("{:.30} does not begin a query", first.text);
  if (first.is("WITH") && (tokens[1].is("FUNCTION") || tokens[1].is("PROCEDURE"))) deny("WITH FUNCTION runs PL/SQL");
  check_tokens(tokens);
  if (tokens[tokens.size() - 2].is("/")) deny("it ends in a slash, which is a command of SQL*Plus");
  const auto* select = parse_oracle(sql, arena).as<tree::SelectStatement>();
  if (select == nullptr) deny("it is not a query");
  if (select->into != nullptr) deny("SELECT INTO is not allowed");
  return checked_tree(*select->query);
}

const tree::Query& read_oracle_view(std::string_view sql, Arena& arena, std::vector<std::string>& columns) {
  const auto* view = parse_oracle(sql, arena).as<tree::CreateView>();
  if (view == nullptr || view->query == nullptr) deny("its definition could not be read");
  const Range range = view->query->range;
  check_tokens(syntax::tokenize(sql.substr(range.begin, range.end - range.begin), arena).tokens);
  columns.assign(view->columns.begin(), view->columns.end());
  return checked_tree(*view->query);
}

std::string respell_oracle_query(std::string_view sql, const std::map<std::uint32_t, std::string>& tables) {
  Arena arena;
  const std::vector<Token> tokens = syntax::tokenize(sql, arena).tokens;
  std::string text;
  for (std::size_t at = 0; tokens[at].kind != TokenKind::kEnd && !tokens[at].is(";"); ++at) {
    const Token& token = tokens[at];
    const bool is_in_name = at > 0 && ((token.is(".") && tokens[at - 1].is_name()) ||
                                       (tokens[at - 1].is(".") && (token.is_name() || token.is("*"))));
    if (at > 0 && !is_in_name) text += ' ';
    const auto table = tables.find(token.range.begin);
    text += table == tables.end() ? respell(token, sql) : table->second;
    if (table != tables.end() && tokens[at + 1].is(".")) at += 2;
  }
  return text;
}
}  // namespace landfall::guard
