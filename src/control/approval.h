#pragma once
#include <string>

#include "base/result.h"
#include "control/clock.h"

namespace landfall::control {
// The hashes of everything that an approval is given for.
struct Coverage {
  std::string plan;
  std::string code;
  std::string verification;

  bool operator==(const Coverage&) const = default;
};

// See control/consent.h.
struct Consent {
  std::string statement;  // empty in an approval that was stored in format 1
  std::string signature;  // empty unless the estate lists approvers
};

struct Approval {
  std::string approver;
  Instant granted = 0;
  Instant expires = 0;
  Coverage covers;
  Consent consent;
  std::string status;  // once it is stored: "open", "used" or "void"
};

// Denies, with the reason, unless `approval` is unexpired at `time` and covers exactly `current`.
[[nodiscard]] Result<> check_approval(const Approval& approval, const Coverage& current, Instant time);
}  // namespace landfall::control
