// The audit log's format: one JSON line for each operation, each holding the hash of the line before it.
#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/result.h"

namespace landfall::control {
struct AuditRecord {
  std::string actor;
  std::string operation;
  std::map<std::string, std::string> arguments;
  std::string run;
  std::string rule;  // the policy rule that decided
  int exit_status = 0;
  std::string detail;
};

struct AuditHead {
  std::int64_t sequence = 0;  // the number of lines
  std::string hash;           // of the last one
};

struct AuditLink {
  AuditHead head;
  std::string previous;

  [[nodiscard]] bool follows(const AuditHead& before) const {
    return head.sequence == before.sequence + 1 && previous == before.hash;
  }
};

// The redacted line that comes after `head`, which is moved on to it.
std::string next_audit_line(const AuditRecord& record, AuditHead& head);
// Nothing, unless the line matches its own hash.
std::optional<AuditLink> read_audit_link(const std::string& line);
// Fails, naming the first line that is not as it was written, unless the file is a whole chain that ends at `end`.
[[nodiscard]] Result<> verify_audit_chain(const std::string& path, const AuditHead& end);
}  // namespace landfall::control
