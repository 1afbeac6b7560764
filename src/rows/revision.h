// What a staging area may offer besides: taking on a changed plan without starting again.
#pragma once
#include "rows/target.h"

namespace landfall::rows {
class Revisable {
 public:
  virtual ~Revisable() = default;

  // Makes an area that was created from `earlier` one of this area's own blueprint, all at once. It drops what is no
  // longer planned, with all that depends on that, and forgets the steps and the receipts of what it dropped. What is
  // left to build is then as after an interrupted run. Does nothing if the area has `plan_hash` already.
  // Denies, changing nothing, if what would stay has been changed by anyone else.
  [[nodiscard]] virtual Result<> revise(const Blueprint& earlier, const std::string& earlier_hash,
                                        const std::string& plan_hash, const std::stop_token& stop) = 0;
};
}  // namespace landfall::rows
