// Carrying what was written to the target since cutover back to the source, as a script for its administrator.
#pragma once
#include "rows/recorder.h"
#include "stages/plan/plan.h"
#include "stages/verify/verification.h"

namespace landfall::stages {
// What the script must know of the source and the plan does not say. It is kept at cutover, so that a rollback needs
// no source.
struct WayBack {
  // A letter for each column of each of the plan's tables.
  enum Trait : char {
    kPlain = '-',
    kComputed = 'c',
    kUnique = 'u',     // two rows may have swapped their values, which no order of updates allows
    kAlwaysSet = 's',  // the source would set it by itself in an update that left it out
    kIdentity = 'i',
    kIdentityOnNull = 'n',
    kIdentityAlways = 'a',
  };
  catalog::Dialect dialect = catalog::Dialect::kOracle;
  std::vector<std::string> traits;
};

[[nodiscard]] Result<WayBack> plan_way_back(rows::Source& source, const Plan& plan);
std::string to_text(const WayBack& way_back);
[[nodiscard]] Result<WayBack> parse_way_back(std::string_view text, const Plan& plan);

// Each claims the target, and may be repeated. The first fails if the target cannot record.
[[nodiscard]] Result<> start_recording(const Context& context, const Plan& plan);
[[nodiscard]] Result<> stop_recording(const Context& context, const Plan& plan);

// What a rollback would lose in spite of the recording, one line for each table or object. Reads no rows.
[[nodiscard]] Result<std::vector<std::string>> foresee_losses(const Context& context, const Plan& plan);

struct WayBackScript {
  std::uint64_t removed = 0;
  std::uint64_t updated = 0;
  std::uint64_t added = 0;
  std::vector<std::string> losses;  // what is not in it
};

// Takes the run out of service, unless it is already, and then writes the script. To prove that the script is complete
// it reads every row: the verified rows and the recorded changes must add up to them.
[[nodiscard]] Result<WayBackScript> go_back(const Context& context, const Plan& plan, const Verification& verification,
                                            const WayBack& way_back, const rows::ScriptDialect& dialect,
                                            const std::string& path);
}  // namespace landfall::stages
