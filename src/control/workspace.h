#pragma once
#include <memory>
#include <string>

#include "control/audit.h"
#include "control/store.h"

namespace landfall::control {
// One estate's part of the folder that holds the run store, audit logs, reports and private clusters. It holds no
// password. The default estate's files are at the top, and another's in estates/NAME.
class Workspace {
 public:
  static bool exists(const std::string& root);
  // Creates the workspace if there is none. One that is made with a `team_store`, a URL, keeps to it from then on.
  [[nodiscard]] static Result<Workspace> open(const std::string& root, std::string_view estate = kDefaultEstate,
                                              const std::string& team_store = {});

  // Makes this process the estate's only writer until the workspace is destroyed or the process dies. Does not wait.
  [[nodiscard]] Result<> lock();
  // Whether another holds the lock.
  [[nodiscard]] bool is_busy() const;

  Store& store() { return store_; }
  [[nodiscard]] const std::string& estate() const { return store_.estate(); }
  // Paths are absolute. This one is what --workspace takes.
  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] AuditLog audit_log() { return {store_, folder_ + "/audit.jsonl", id_}; }
  [[nodiscard]] std::string runs_folder() const { return folder_ + "/runs"; }
  [[nodiscard]] std::string run_folder(const Run& run) const { return runs_folder() + "/" + run.id; }

 private:
  Workspace(std::string root, std::string folder, std::string id, Store store);

  std::string root_;
  std::string folder_;
  std::string id_;  // among the workspaces that share a store
  mutable Store store_;
  std::unique_ptr<Lock> lock_;
};

// Fails unless it has lower-case letters, digits, - and _ only, and so can name a folder. Does not quote it.
[[nodiscard]] Result<> check_name(std::string_view what, std::string_view name);
}  // namespace landfall::control
