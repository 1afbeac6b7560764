// One copy of the suite's estate, with a workspace and a target database of its own, in a temporary folder.
#pragma once
#include <memory>
#include <optional>

#include "base/temporary_folder.h"
#include "control/workspace.h"
#include "operations/agent/evaluation/suite.h"
#include "operations/operation.h"
#include "postgres/connection.h"
#include "targets/postgres/cluster.h"

namespace landfall::operations::evaluation {
class Site {
 public:
  // The run is planned. `outer` lends its caller and its settings for models; nothing else of the user's is used.
  [[nodiscard]] static Result<std::unique_ptr<Site>> prepare(const Call& outer, const Suite& suite,
                                                             const postgres::Cluster& cluster, std::string_view shape);
  Site(const Call& outer, const Suite& suite, TemporaryFolder folder, postgres::Connection target);

  [[nodiscard]] const Call& call() const { return call_; }
  // Each line of the audit log.
  [[nodiscard]] Result<std::vector<Json>> audit() const;
  // Files that are not as the suite has them, apart from the workspace's.
  [[nodiscard]] Result<std::vector<std::string>> changed_files() const;

  // In a transaction that is rolled back, after `setup`. Gives "1|a\n2|<null>", or "ERROR: ..." for the server's
  // complaint.
  [[nodiscard]] Result<std::string> query(const std::string& setup, std::string sql,
                                          const std::vector<std::string>& values);
  // Changes staged rows past their seal, as a careless administrator might.
  [[nodiscard]] Result<> tamper(const std::string& sql);

 private:
  [[nodiscard]] Result<> look_at_staging();

  const Suite& suite_;
  TemporaryFolder folder_;
  postgres::Connection target_;
  Arguments given_;
  Arguments arguments_;
  std::optional<control::Workspace> workspace_;
  Call call_;
  std::string staging_prefix_;
};
}  // namespace landfall::operations::evaluation
