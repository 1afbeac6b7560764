// How each engine spells a trial.
#include "base/strings.h"
#include "sources/dialects/literals.h"
#include "sources/export/values/time_text.h"
#include "sources/trial/transcript.h"
#include "sources/trial/trial.h"

namespace landfall::sources {
namespace {
using catalog::Dialect;
using catalog::TypeKind;
using rows::TrialArgument;
using ArgumentKind = TrialArgument::Kind;

class EngineTrials final : public rows::TrialDialect {
 public:
  explicit EngineTrials(Dialect dialect) : dialect_(dialect) {}

  [[nodiscard]] std::string selection(const catalog::Name& relation,
                                      std::span<const catalog::Column> columns) const override {
    std::vector<std::string> items;
    for (const catalog::Column& column : columns) {
      const bool is_bytes = column.type.kind == TypeKind::kBinary || column.type.kind == TypeKind::kLargeBinary;
      const std::string name = dialects::quoted_name(dialect_, column.name);
      if (dialect_ == Dialect::kMySql && column.type.declared.starts_with("bit")) {
        items.push_back(name + " + 0");
      } else {
        items.push_back(dialect_ == Dialect::kMySql && is_bytes ? std::format("HEX({})", name) : name);
      }
    }
    return std::format("SELECT {} FROM {}", items.empty() ? "*" : join(items, ",\n  "),
                       dialects::quoted_name(dialect_, relation));
  }

  [[nodiscard]] Result<std::string> call(const rows::TrialCall& call) const override {
    std::vector<std::string> parts;
    for (const std::string& part : call.name) parts.push_back(dialects::quoted_name(dialect_, part));
    std::vector<std::string> arguments;
    std::vector<std::string> outputs;
    std::string declarations;
    for (const TrialArgument& argument : call.arguments) {
      if (!argument.is_output) {
        arguments.push_back(LF_TRY(literal(argument)));
      } else if (dialect_ != Dialect::kPostgres) {
        outputs.push_back(std::format("{}landfall_{}", dialect_ == Dialect::kOracle ? "" : "@", outputs.size() + 1));
        arguments.push_back(outputs.back() + (dialect_ == Dialect::kSqlServer ? " OUTPUT" : ""));
        declarations += declaration(outputs.back(), argument.kind);
      } else if (!call.is_function) {
        arguments.emplace_back("NULL");
      }
    }
    const std::string invocation = std::format("{}({})", join(parts, "."), join(arguments, ", "));
    const std::string results = outputs.empty() ? "" : "SELECT " + join(outputs, ", ");
    switch (dialect_) {
      case Dialect::kPostgres: return (call.is_function ? "SELECT * FROM " : "CALL ") + invocation;
      case Dialect::kMySql:
        return call.is_function ? "SELECT " + invocation
                                : "CALL " + invocation + (results.empty() ? "" : '\0' + results);
      case Dialect::kSqlServer:
        return call.is_function
                   ? "SELECT " + invocation
                   : std::format("{}EXEC {} {}; {}", declarations, join(parts, "."), join(arguments, ", "), results);
      case Dialect::kOracle: break;
    }
    if (outputs.empty() && !call.is_function) return std::format("BEGIN {}; END;", invocation);
    if (outputs.empty() && !call.writes) return std::format("SELECT {} FROM dual", invocation);
    // A query cannot call a function that writes.
    if (call.is_function) outputs.insert(outputs.begin(), "landfall_0");
    return std::format(
        "DECLARE landfall_0 VARCHAR2(4000); {}results SYS_REFCURSOR;\nBEGIN {}{};\n"
        "OPEN results FOR SELECT {} FROM dual; DBMS_SQL.RETURN_RESULT(results); END;",
        declarations, call.is_function ? "landfall_0 := " : "", invocation, join(outputs, ", "));
  }

  [[nodiscard]] Result<std::unique_ptr<rows::TrialSession>> write_script(std::string& script,
                                                                         const std::string& tag) const override {
    return make_script_session(dialect_, script, tag);
  }
  [[nodiscard]] Result<std::unique_ptr<rows::TrialSession>> read_output(std::string output,
                                                                        const std::string& tag) const override {
    return make_transcript_session(dialect_, std::move(output), tag);
  }

 private:
  [[nodiscard]] std::string declaration(const std::string& variable, ArgumentKind kind) const {
    const bool is_moment = kind == ArgumentKind::kDate || kind == ArgumentKind::kTimestamp;
    if (dialect_ == Dialect::kSqlServer)
      return std::format(
          "DECLARE {} {}; ", variable,
          kind == ArgumentKind::kNumber ? "numeric(38, 10)" : (is_moment ? "datetime2" : "nvarchar(max)"));
    return std::format("{} {}; ", variable,
                       kind == ArgumentKind::kNumber ? "NUMBER" : (is_moment ? "TIMESTAMP" : "VARCHAR2(4000)"));
  }

  // PostgreSQL gives a quoted literal the parameter's type, where a bare 7 would fit no smallint.
  [[nodiscard]] Result<std::string> literal(const TrialArgument& argument) const {
    if (argument.kind == ArgumentKind::kNull) return "NULL";
    if (argument.kind == ArgumentKind::kText || dialect_ == Dialect::kPostgres)
      return dialects::literal_of(dialect_, rows::Value::text(argument.text), {.kind = TypeKind::kText});
    if (argument.kind == ArgumentKind::kNumber) return argument.text;
    const rows::Timestamp time = to_timestamp(LF_TRY(read_time(argument.text)).civil);
    const std::string oracle_type = time.nanos == 0 ? "DATE" : "TIMESTAMP";
    return dialects::literal_of(dialect_, rows::Value::timestamp(time),
                                {.kind = TypeKind::kTimestamp,
                                 .scale = time.nanos == 0 ? 0 : 6,
                                 .declared = dialect_ == Dialect::kOracle ? oracle_type : "datetime2"});
  }

  Dialect dialect_;
};
}  // namespace

std::unique_ptr<rows::TrialDialect> trial_dialect(Dialect dialect) { return std::make_unique<EngineTrials>(dialect); }
}  // namespace landfall::sources
