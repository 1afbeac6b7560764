// The evidence that staging equals the source: one full verification, and the verified changes since.
#pragma once
#include <map>

#include "rows/amendment.h"
#include "stages/verify/summary.h"

namespace landfall::stages {
// The key of the note that holds it, which commits with the rows.
inline constexpr const char* kChainNote = "chain";

// What changes have added to a table's figures, modulo their width.
struct TableDelta {
  rows::Digest digest;
  std::vector<Summary::Column> columns;
  std::uint64_t written = 0;       // rows, however often each
  std::uint64_t ruled_values = 0;  // likewise
};

struct Chain {
  std::string position;  // in the source's log
  std::string broken;    // if not empty, why only a full pass can mend it
  std::string base;      // the target's fingerprint in the verification that `deltas` add to
  std::string marks;     // see `hash_marks`
  std::map<std::size_t, TableDelta> deltas;
  // These three are since the last full pass. The head is a hash of every link.
  std::uint64_t links = 0;
  std::uint64_t rows = 0;
  std::string head;
};

std::string to_json(const Chain& chain);
// Nothing for empty text.
[[nodiscard]] Result<std::optional<Chain>> parse_chain(std::string_view text);

// Of every table's mark. It changes if anything but a link may have changed a row.
std::string hash_marks(std::span<const std::string> marks);
// What the run's hold on the source's log is called.
std::string log_name(const Plan& plan);
std::string log_name(const std::string& run);

// Fails, saying so, if the target cannot be amended. Borrows the area.
[[nodiscard]] Result<rows::Amendable*> amendable(rows::StagingArea& area);

// Ties the chain to the run's latest verification, or breaks it if the staged rows are neither as that saw them nor as
// the chain has left them. The caller keeps other runs out.
[[nodiscard]] Result<> link_chain(Chain& chain, rows::StagingArea& area, const Verification& verification);
}  // namespace landfall::stages
