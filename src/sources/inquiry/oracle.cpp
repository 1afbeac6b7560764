#include "sources/inquiry/oracle.h"

#include <mutex>

#include "base/cancellation.h"
#include "base/stopwatch.h"
#include "sources/oracle/oracle_source.h"

namespace landfall::oracle {
namespace {
// The default formats lose the century and the time of day.
constexpr auto kReadableTimes = std::to_array<odbc::SessionSetting>({
    "ALTER SESSION SET NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS'",
    "ALTER SESSION SET NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF'",
    "ALTER SESSION SET NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM'",
});

class OracleInquiry final : public rows::Inquiry {
 public:
  explicit OracleInquiry(odbc::Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  Result<rows::Answer> ask(const rows::Question& question) override {
    const std::scoped_lock lock(mutex_);
    if (!connection_ || !connection_->roll_back()) {
      connection_.reset();
      connection_.emplace(LF_TRY(connect()));
    }
    odbc::Connection& connection = *connection_;
    LF_TRY(connection.set("SET TRANSACTION READ ONLY"));
    Result<rows::Answer> answer = read(connection, question);
    std::ignore = connection.roll_back();
    return answer;
  }

 private:
  [[nodiscard]] Result<odbc::Connection> connect() const {
    odbc::Connection connection = LF_TRY(endpoint_.connect());
    for (const odbc::SessionSetting setting : kReadableTimes) LF_TRY(connection.set(setting));
    return connection;
  }

  static Result<rows::Answer> read(odbc::Connection& connection, const rows::Question& question) {
    constexpr std::size_t kKeptBytes = 4 * (rows::Question::kLongestValue + 1);
    const catalog::CheckedStatement& query = question.query;
    const Stopwatch stopwatch;
    const std::string text = query.text.starts_with("SELECT ") ? query.text : "SELECT * FROM (" + query.text + ")";
    odbc::Cursor cursor =
        LF_TRY(connection.select({.text = text, .seconds = rows::Question::kSeconds},
                                 std::vector(query.outputs.size(), odbc::Field{odbc::Form::kWideText})));
    rows::Answer answer{query.outputs, query.hidden_outputs};
    for (std::uint64_t seen = 0; answer.rows.size() < question.rows && LF_TRY(cursor.fetch()) > 0; ++seen) {
      LF_TRY(check_stop(question.stop));
      if (stopwatch.seconds() > rows::Question::kSeconds)
        return fail(Failure::kFailed, "the query took more than {} seconds", rows::Question::kSeconds);
      if (seen < question.offset) continue;
      auto& values = answer.rows.emplace_back();
      for (const odbc::Cell& cell : cursor.row(0))
        values.push_back(
            cell.transform([](std::string_view value) { return std::string(value.substr(0, kKeptBytes)); }));
    }
    return answer;
  }

  odbc::Endpoint endpoint_;
  std::mutex mutex_;
  std::optional<odbc::Connection> connection_;
};
}  // namespace

Result<std::unique_ptr<rows::Inquiry>> open_inquiry(std::string_view url, const sources::SourceSettings& settings) {
  return std::make_unique<OracleInquiry>(LF_TRY(find_endpoint(url, settings)));
}
}  // namespace landfall::oracle
