#include "sources/trial/transcript.h"

#include <csv.h>

#include "sources/live/logs.h"
#include "sources/trial/trial.h"

namespace landfall::sources {
namespace {
using catalog::Dialect;
using Record = std::vector<std::optional<std::string>>;

constexpr std::string_view kSqlPlusOpening =
    R"(-- Run it in SQL*Plus 12.2 or later, on a TEST COPY of the source: it calls routines. It rolls back after each.
-- It stops unless the copy has been declared with: CREATE TABLE landfall_test_copy (x NUMBER);
-- Set NLS_LANG=.AL32UTF8 first. Then give compare.out to `landfall compare --output`.
WHENEVER SQLERROR EXIT FAILURE ROLLBACK
SELECT COUNT(*) FROM landfall_test_copy;
ALTER SESSION SET NLS_LANGUAGE = 'AMERICAN';
ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,';
ALTER SESSION SET TIME_ZONE = '+00:00';
ALTER SESSION SET NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS';
ALTER SESSION SET NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF';
ALTER SESSION SET NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM';
WHENEVER SQLERROR CONTINUE NONE
SET MARKUP CSV ON QUOTE ON
SET HEADING OFF FEEDBACK ON DEFINE OFF ECHO OFF AUTOCOMMIT OFF EXITCOMMIT OFF SQLBLANKLINES ON TERMOUT OFF
SET NUMWIDTH 50 LONG 100000000 LONGCHUNKSIZE 100000000
SPOOL compare.out
)";

constexpr std::string_view kPsqlOpening =
    R"(-- Run it in psql, on a TEST COPY of the source: it calls routines. It rolls back after each.
-- It stops unless the copy has been declared with: CREATE TABLE landfall_test_copy ();
-- Then give compare.out to `landfall compare --output`.
\set ON_ERROR_STOP on
\set QUIET on
SELECT FROM landfall_test_copy;
SET client_encoding = 'UTF8'; SET DateStyle = 'ISO'; SET IntervalStyle = 'postgres'; SET TimeZone = 'UTC';
SET extra_float_digits = 3; SET bytea_output = 'hex';
\set ON_ERROR_STOP off
\set ON_ERROR_ROLLBACK on
\set AUTOCOMMIT off
\pset format csv
\pset tuples_only on
)";

std::unexpected<Error> refuse_dialect() {
  return with_hint(fail(Failure::kBadInput, "cannot write a comparison as a script for this kind of source"),
                   "Give --test-source URL.");
}

// An empty section stands for each rollback, so that output which is cut short lacks one.
class ScriptSession final : public rows::TrialSession {
 public:
  ScriptSession(bool is_oracle, std::string& script, std::string tag)
      : is_oracle_(is_oracle), script_(script), tag_(std::move(tag)) {
    script_ = is_oracle ? std::string(kSqlPlusOpening)
                        : std::format("{}\\pset null null-{}\n\\o compare.out\n", kPsqlOpening, tag_);
  }
  ScriptSession(const ScriptSession&) = delete;
  ScriptSession& operator=(const ScriptSession&) = delete;
  ~ScriptSession() override { script_ += is_oracle_ ? "SPOOL OFF\nEXIT ROLLBACK\n" : "\\o\n"; }

  Result<std::string> identity() override { return ""; }

  Result<std::optional<rows::Refusal>> run(const std::string& statement, rows::TextSink /*sink*/) override {
    begin_section();
    if (is_oracle_) {
      script_ += statement + (statement.ends_with(';') ? "\n/\n" : ";\n");
    } else {
      script_ +=
          std::format("{};\n\\if :ERROR\n\\qecho error-{} :SQLSTATE :LAST_ERROR_MESSAGE\n\\endif\n", statement, tag_);
    }
    return std::nullopt;
  }

  Result<> roll_back() override {
    begin_section();
    script_ += "ROLLBACK;\n";
    return {};
  }

 private:
  void begin_section() { script_ += std::format("{} landfall-{}\n", is_oracle_ ? "PROMPT" : "\\qecho", tag_); }

  bool is_oracle_;
  std::string& script_;
  std::string tag_;
};

// A line with nothing in it is a record with one NULL.
Result<std::vector<Record>> read_csv(std::string_view text) {
  std::vector<Record> records(1);
  const auto take_field = [](void* field, std::size_t size, void* state) {
    static_cast<std::vector<Record>*>(state)->back().push_back(
        field == nullptr ? std::nullopt : std::optional(std::string(static_cast<const char*>(field), size)));
  };
  const auto end_record = [](int /*ending*/, void* state) {
    auto& all = *static_cast<std::vector<Record>*>(state);
    if (all.back().empty()) all.back().emplace_back();
    all.emplace_back();
  };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
  csv_set_space_func(&parser, [](unsigned char) { return 0; });
  const bool is_read = csv_parse(&parser, text.begin(), text.size(), take_field, end_record, &records) == text.size() &&
                       csv_fini(&parser, take_field, end_record, &records) == 0;
  csv_free(&parser);
  if (!is_read) return fail(Failure::kBadInput, "the script's output has rows that are not CSV");
  records.pop_back();
  return records;
}

class TranscriptSession final : public rows::TrialSession {
 public:
  TranscriptSession(bool is_oracle, std::string output, std::string tag)
      : is_oracle_(is_oracle), output_(std::move(output)), tag_(std::move(tag)) {}

  Result<std::string> identity() override { return ""; }
  Result<> roll_back() override {
    return next_section().transform([](std::string_view) {});
  }

  Result<std::optional<rows::Refusal>> run(const std::string& /*statement*/, rows::TextSink sink) override {
    const std::string_view section = LF_TRY(next_section());
    return is_oracle_ ? read_sqlplus(section, sink) : read_psql(section, sink);
  }

 private:
  Result<std::string_view> next_section() {
    const std::string mark = "landfall-" + tag_;
    const std::size_t line = output_.find(mark, next_);
    if (line == std::string::npos) {
      return with_hint(fail(Failure::kBadInput, "the output {}",
                            next_ == 0 ? "is not that of the script for these views and calls" : "is cut short"),
                       "Write the script again with --script, and have all of it run.");
    }
    const std::size_t start = std::min(output_.find('\n', line), output_.size() - 1) + 1;
    next_ = std::min(output_.find(mark, start), output_.size());
    return std::string_view(output_).substr(start, next_ - start);
  }

  [[nodiscard]] Result<std::optional<rows::Refusal>> read_psql(std::string_view section, rows::TextSink sink) const {
    if (const std::string mark = std::format("error-{} ", tag_); section.starts_with(mark)) {
      section = trim(section.substr(mark.size()));
      return rows::Refusal{std::string(section.substr(0, 5)),
                           std::string(trim(section.substr(std::min<std::size_t>(5, section.size()))))};
    }
    for (Record& record : LF_TRY(read_csv(section))) {
      for (std::optional<std::string>& cell : record)
        cell = cell == "null-" + tag_ ? std::nullopt : std::optional(cell.value_or(""));
      sink(record, {});
    }
    return std::nullopt;
  }

  // Text is quoted, so SQL*Plus's own lines are told from rows. Its count tells how many blank lines are rows.
  static Result<std::optional<rows::Refusal>> read_sqlplus(std::string_view section, rows::TextSink sink) {
    std::string table;
    std::optional<std::uint64_t> count;
    bool is_in_quotes = false;
    const bool has_error =
        section.starts_with("ERROR") || section.contains("\nERROR at line ") || section.contains("\nERROR:");
    const bool has_ended_well = section.contains(" selected") || section.contains("successfully completed");
    for (const auto part : std::views::split(section, '\n')) {
      const std::string_view line(part);
      const bool is_own = !is_in_quotes && !trim(line).empty() && (is_letter(line.front()) || line.contains(" row")) &&
                          !line.contains('"');
      if ((line.starts_with("ORA-") || line.starts_with("SP2-")) && (!is_in_quotes || (has_error && !has_ended_well)))
        return oracle_refusal(std::string(trim(line)));
      if (is_own && line.contains(" selected")) count = live::count_in(line);
      if (is_own || (!is_in_quotes && trim(line).empty())) continue;
      is_in_quotes = is_in_quotes != (std::ranges::count(line, '"') % 2 == 1);
      table += std::format("{}\n", line);
    }
    std::vector<Record> records = LF_TRY(read_csv(table));
    if (count && *count > records.size() && *count - records.size() <= section.size() &&
        (records.empty() || records.front().size() == 1))
      records.resize(*count, Record(1));
    if (count.value_or(0) != records.size())
      return fail(Failure::kBadInput, "the script's output has {} rows where it counts {}", records.size(),
                  count.value_or(0));
    for (const Record& record : records) sink(record, {});
    return std::nullopt;
  }

  bool is_oracle_;
  std::string output_;
  std::string tag_;
  std::size_t next_ = 0;
};
}  // namespace

Result<std::unique_ptr<rows::TrialSession>> make_script_session(Dialect dialect, std::string& script,
                                                                const std::string& tag) {
  if (dialect != Dialect::kOracle && dialect != Dialect::kPostgres) return refuse_dialect();
  return std::make_unique<ScriptSession>(dialect == Dialect::kOracle, script, tag);
}

Result<std::unique_ptr<rows::TrialSession>> make_transcript_session(Dialect dialect, std::string output,
                                                                    const std::string& tag) {
  if (dialect != Dialect::kOracle && dialect != Dialect::kPostgres) return refuse_dialect();
  // On Windows every line end is written so, also one inside a value.
  if (output.contains(std::format("landfall-{}\r\n", tag)))
    output = output | std::views::split(std::string_view("\r\n")) | std::views::join_with('\n') |
             std::ranges::to<std::string>();
  return std::make_unique<TranscriptSession>(dialect == Dialect::kOracle, std::move(output), tag);
}
}  // namespace landfall::sources
