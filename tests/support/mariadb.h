#pragma once
#include <string>

namespace landfall::test {
// A fresh MariaDB database in utf8mb4. Its server starts with the first one, listens only on a Unix socket, keeps no
// binary log unless the program has asked for one, and ends with the test program. Make it on the main thread.
class MariaDb {
 public:
  // May only SELECT, and see the definitions of views, triggers and events, in each of these databases.
  static constexpr const char* kReader = "reader";
  static constexpr const char* kReaderPassword = "s3cr@t/pw";
  // May do anything, and has no password.
  static constexpr const char* kAdministrator = "root";

  // Call it before the first one is made.
  static void keep_binary_log();

  MariaDb();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] static std::string socket();
  // Has no password.
  [[nodiscard]] std::string url(const std::string& user = kAdministrator) const;

  // Runs a script in a new session of the administrator, and returns its rows: "1|a\n2|NULL". An error throws.
  std::string query(const std::string& script) const;

 private:
  std::string name_;
};
}  // namespace landfall::test
