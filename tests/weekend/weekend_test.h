#pragma once
#include <gmock/gmock.h>

#include <functional>

#include "base/json.h"
#include "support/database.h"
#include "support/folder.h"
#include "support/must.h"
#include "support/program.h"

namespace landfall::test {
// A program that runs beside the test, and is killed with this object.
class Background {
 public:
  explicit Background(Command command);
  Background(const Background&) = delete;
  ~Background() { kill(); }

  void kill();
  // Sends SIGINT if `interrupts`, and waits. The result's errors are all that it wrote.
  Finished end(bool interrupts = false);
  [[nodiscard]] bool has_ended() { return child_.has_ended(); }
  [[nodiscard]] std::string said() const { return folder_.read("log"); }

 private:
  Child start(Command command) const;

  Folder folder_;
  Child child_;
};

// A database on a PostgreSQL whose log can be decoded. Its superuser is the administrator and the application.
class LoggedDatabase {
 public:
  explicit LoggedDatabase(const std::string& script = "", const std::string& copied = "template0");
  LoggedDatabase(const LoggedDatabase&) = delete;
  ~LoggedDatabase();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string url(const std::string& role = "postgres") const;
  std::string query(const std::string& sql) const { return query_at(url(), sql); }
  [[nodiscard]] Finished psql(const std::string& script, const std::string& folder = {}) const;

 private:
  std::string name_;
};

// Runs the real program, into a database that an ordinary role owns.
class WeekendTest : public testing::Test {
 protected:
  [[nodiscard]] Finished attempt(const std::vector<std::string>& arguments) const;
  // These throw, with all that the program said, unless it ends with status 0.
  Json run(std::vector<std::string> arguments) const;
  void migrate(const std::string& source, const std::vector<std::string>& flags = {"--follow"}) const;
  // Returns what it said on the way.
  std::string catch_up(std::vector<std::string> flags = {}) const;
  void await_no_lag() const;
  void go_live(std::vector<std::string> flags = {}) const;

  // Types the run's id.
  [[nodiscard]] Finished at_terminal(const std::vector<std::string>& arguments) const;
  [[nodiscard]] std::unique_ptr<Background> start(const std::vector<std::string>& arguments) const;
  [[nodiscard]] std::string state() const { return run({"status"}).at("state"); }
  // The quoted name of a table in staging.
  std::string staged(const std::string& table);
  [[nodiscard]] std::string way_back_script() const;

  Folder folder_;
  Database target_;
};

// Every row of every table in the schema, as text and sorted, by PostgreSQL alone.
std::string contents(const std::string& url, const std::string& schema = "public");
// Throws if it does not come true within a minute.
void await(const std::function<bool()>& condition);
testing::AssertionResult exits(const Finished& finished, int status, std::string_view text);
}  // namespace landfall::test
