// Whether converted code behaves as the source's does: the same results, errors and written rows.
#pragma once
#include "stages/compare/probes.h"

namespace landfall::stages {
struct Difference {
  std::string table;                  // that was written to; empty for the result
  std::string message;                // quotes no value
  std::vector<std::string> examples;  // rows and messages, which do
};

struct ProbeOutcome {
  std::string name;
  bool is_view = false;
  std::uint64_t rows = 0;
  bool both_refused = false;  // with the same error
  std::vector<Difference> differences;
};

struct Comparison {
  std::vector<ProbeOutcome> outcomes;
  // Routines with a call that ran on both copies, and those of them with one that differed.
  std::vector<std::string> exercised;
  std::vector<std::string> differing;
};

// Rolls both back after each probe.
[[nodiscard]] Result<Comparison> compare_behaviour(std::span<const Probe> probes, rows::TrialSession& source,
                                                   rows::TrialSession& target, Progress& progress,
                                                   const std::stop_token& stop);

// Sends the source's session just what `compare_behaviour` would, as for a script.
[[nodiscard]] Result<> send_probes(std::span<const Probe> probes, rows::TrialSession& source);
// Changes with anything that the source is sent.
std::string tag_of(std::span<const Probe> probes);
}  // namespace landfall::stages
