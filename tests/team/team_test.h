#pragma once
#include <gmock/gmock.h>

#include <functional>
#include <map>

#include "operations/operation.h"
#include "operations/outcome.h"
#include "support/database.h"
#include "support/folder.h"
#include "support/must.h"

namespace landfall::test {
using Flags = std::map<std::string, std::string>;
using Answer = Result<operations::Outcome>;

// A small shop in export/, a real target, and a real store: SQLite, or for a team PostgreSQL. Operations go through the
// one door, in this process, as whichever person a test names.
class Team : public testing::TestWithParam<bool> {
 protected:
  // ada is the admin, omar the operator, vera a viewer, audrey the auditor and job the releaser.
  static constexpr std::string_view kRoles =
      "roles:\n  admin: ada\n  operator: [omar]\n  viewer: [vera]\n  auditor: [audrey]\n  releaser: [job]\n";

  Team();

  // Writes landfall.yaml: the ends, the store and these lines.
  void settle(std::string_view lines = {}) const;
  // The same with kRoles, and with april and ada as approvers, whose keys are NAME.pem.
  void govern(std::string_view lines = {});
  [[nodiscard]] std::string approver_line(const std::string& name) const;

  // The person types whatever run id they are asked for.
  Answer as(const std::string& person, std::string_view operation, const Flags& flags = {}) const;
  Answer as(const control::Identity& identity, std::string_view operation, const Flags& flags = {}) const;
  // As ada. Throws if it fails.
  Json run(std::string_view operation, const Flags& flags = {}) const { return must(as("ada", operation, flags)).data; }
  Answer approve_as(const std::string& person) const;

  [[nodiscard]] std::string state() const { return run("status").at("state"); }
  // The run's states so far, with spaces between.
  [[nodiscard]] std::string history(const Flags& flags = {}) const;
  // "kind object; kind object"
  static std::string diagnosis(const Json& status);
  // Runs `sql` on the latest run's staged tables, as someone who has lifted their seal.
  void tamper(const std::string& sql);
  std::string staged(const std::string& sql, const Flags& flags = {});
  // The first line of an override of that object.
  [[nodiscard]] std::string override_heading(std::string_view name) const;
  // Of the store, as `control::Store::open` takes it.
  [[nodiscard]] std::string store_location() const;

  Folder folder_;
  Database database_;
  std::optional<Database> store_;
  std::function<void(std::string_view)> on_state_ = [](std::string_view) {};
};

// Whether it failed in this way and said this.
testing::AssertionResult fails(const Answer& answer, Failure failure, std::string_view text);
inline testing::AssertionResult is_denied(const Answer& answer, std::string_view text) {
  return fails(answer, Failure::kDenied, text);
}
}  // namespace landfall::test
