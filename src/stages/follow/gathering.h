// Telling an amendment which rows of one table are suspect, and what the source has in their place.
#pragma once
#include "stages/follow/suspects.h"
#include "stages/verify/summary.h"

namespace landfall::stages {
// The two ends of a round, which it borrows.
struct RoundEnds {
  const Context& context;
  const Plan& plan;
  rows::Source& source;
  rows::ChangeLog& log;
  rows::StagingArea& area;
};

struct Gathered {
  Summary staged;    // the suspect rows
  Summary supplied;  // the source's, hashed before the loader's encoder sees them
  std::uint64_t rows = 0;
  std::uint64_t ruled_values = 0;

  [[nodiscard]] bool differs() const { return staged.digests != supplied.digests; }
};

Summary blank_summary(const rows::TargetTable& table);
// Of the rows that `Amendment::read` gives.
[[nodiscard]] Result<Summary> summarise_amended(const RoundEnds& ends, rows::Amendment& amendment, std::size_t table);

// Reads only the rows that have these keys.
[[nodiscard]] Result<Gathered> gather_by_keys(const RoundEnds& ends, rows::Amendment& amendment, std::size_t table,
                                              KeySet& keys);
// Compares all the rows, as a repair does.
[[nodiscard]] Result<Gathered> gather_whole(const RoundEnds& ends, rows::Amendment& amendment, std::size_t table);
}  // namespace landfall::stages
