#include "postgres/inquiry/inquiry.h"

#include <mutex>

#include "base/strings.h"

namespace landfall::postgres {
namespace {
// The server cuts each value, by its own output function, so that no answer can fill this process's memory.
// The line feed ends a comment.
std::string page_of(const std::string& query, std::size_t columns) {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (std::size_t i = 0; i < columns; ++i) {
    names.push_back(std::format("c{}", i));
    values.push_back(
        std::format("CASE WHEN pg_catalog.num_nulls(c{0}) = 0 THEN pg_catalog.left(pg_catalog.concat(c{0}), {1}) END",
                    i, rows::Question::kLongestValue + 1));
  }
  return std::format("SELECT {} FROM ({}\n) AS answer{} OFFSET $1 LIMIT $2", join(values, ", "), query,
                     names.empty() ? "" : std::format(" ({})", join(names, ", ")));
}

class ServerInquiry final : public rows::Inquiry {
 public:
  ServerInquiry(std::function<Result<Connection>()> connect, Bounds bounds)
      : connect_(std::move(connect)), bounds_(std::move(bounds)) {}

  Result<rows::Answer> ask(const rows::Question& question) override {
    const std::scoped_lock lock(mutex_);
    if (!db_ || !db_->is_idle() || db_->is_hung_up()) db_ = LF_TRY(open_session());
    Connection& db = *db_;
    const Connection::StopGuard stopping = db.abandon_on(question.stop);
    LF_TRY(db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"));
    Result<rows::Answer> answer = check_and_run(db, question);
    std::ignore = db.execute("ROLLBACK");
    return answer;
  }

 private:
  [[nodiscard]] Result<Connection> open_session() const {
    Connection db = LF_TRY(connect_());
    LF_TRY(enter_bounds(db, bounds_));
    LF_TRY(
        db.execute(std::format("SET default_transaction_read_only = on; SET statement_timeout = '{}s'; "
                               "SET lock_timeout = '5s'; SET row_security = off; SET TimeZone = 'UTC'",
                               rows::Question::kSeconds)));
    return db;
  }

  // With parameters, the server too refuses more than one statement.
  Result<rows::Answer> check_and_run(Connection& db, const rows::Question& question) const {
    const catalog::CheckedStatement& query = question.query;
    const std::set<std::string> hidden = LF_TRY(check_names(db, bounds_, query, question.hides));
    const auto explain = [&](const Error& error) { return hidden.empty() ? error : without_values(error, db); };
    const Rows heading = LF_TRY(db.query(std::format("SELECT * FROM ({}\n) AS answer LIMIT $1", query.text), {"0"}));
    rows::Answer answer;
    for (std::size_t column = 0; column < heading.columns(); ++column) {
      answer.columns.emplace_back(heading.name(column));
      answer.is_hidden.push_back(query.shows_any_of(hidden, answer.columns.back()));
    }
    const Rows page = LF_TRY(db.query(page_of(query.text, answer.columns.size()),
                                      {std::to_string(question.offset), std::to_string(question.rows)})
                                 .transform_error(explain));
    for (std::size_t row = 0; row < page.size(); ++row) {
      auto& values = answer.rows.emplace_back(page.columns());
      for (std::size_t column = 0; column < page.columns(); ++column) {
        if (!page.is_null(row, column)) values[column] = page.text(row, column);
      }
    }
    return answer;
  }

  std::function<Result<Connection>()> connect_;
  Bounds bounds_;
  std::mutex mutex_;
  std::optional<Connection> db_;
};
}  // namespace

std::unique_ptr<rows::Inquiry> make_inquiry(std::function<Result<Connection>()> connect, Bounds bounds) {
  return std::make_unique<ServerInquiry>(std::move(connect), std::move(bounds));
}
}  // namespace landfall::postgres
