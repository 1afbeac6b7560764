// An estate's audit log. A line goes into the store first, and is then copied to the file of each workspace that uses
// the store. The store remembers how far each file has come, which is what shows a cut tail.
#pragma once
#include <string>
#include <vector>

#include "control/audit_chain.h"
#include "control/store.h"

namespace landfall::control {
// Borrows the store.
class AuditLog {
 public:
  AuditLog(Store& store, std::string path, std::string workspace = {})
      : store_(store), path_(std::move(path)), workspace_(std::move(workspace)) {}

  [[nodiscard]] const std::string& path() const { return path_; }

  // The chain goes on from the store's head, so no new line hides damage.
  [[nodiscard]] Result<> append(const AuditRecord& record, Durable durable = Durable::kYes);
  // Returns the end of an intact chain, or an error that names the first line that is not as it was written.
  [[nodiscard]] Result<AuditHead> verify();
  // The file's last lines, as they are.
  [[nodiscard]] Result<std::vector<std::string>> last_lines(std::size_t most);

 private:
  struct Copy;
  Result<AuditHead> read_head();
  Result<> add_line(const std::string& line, const AuditHead& head);
  Result<Copy> read_copy();
  Result<> write_copy(const Copy& copy);
  Result<> recover_from_restart();
  Result<> bring_file_up_to_date(Durable durable);

  Store& store_;
  std::string path_;
  std::string workspace_;
};
}  // namespace landfall::control
