// An estate's agents. The orchestrator asks for a capability, and gets the highest approved version that offers it.
#pragma once
#include <array>

#include "control/store.h"

namespace landfall::control {
namespace capability {
inline constexpr std::string_view kDiscovery = "estate.discovery";
inline constexpr std::string_view kLineage = "estate.lineage";
inline constexpr std::string_view kRisk = "risk.assessment";
inline constexpr std::string_view kPlanning = "migration.planning";
inline constexpr std::string_view kValidation = "migration.validation";
inline constexpr std::string_view kCutover = "migration.cutover";
inline constexpr std::string_view kImpact = "impact.assessment.*";
}  // namespace capability

// What an outside agent may be shown. None of it is a value from a row.
inline constexpr std::array<std::string_view, 3> kRightNames = {"plan", "lineage", "prices"};

struct Card {
  enum class Status : std::uint8_t { kDraft, kApproved, kDeprecated };
  static constexpr std::array<std::string_view, 3> kStatusNames = {"DRAFT", "APPROVED", "DEPRECATED"};

  std::string name;
  std::string version;
  std::string summary;
  std::vector<std::string> capabilities;
  std::string program;  // by absolute path; empty for a built-in agent
  std::string sha256;   // of the program
  std::int64_t seconds = 30;
  std::vector<std::string> rights;
  Status status = Status::kDraft;
  std::string publisher;
  std::vector<std::string> publisher_names;
  std::string approver;

  [[nodiscard]] bool is_built_in() const { return program.empty(); }
  [[nodiscard]] std::string label() const { return name + "@" + version; }
};

struct Offer {
  std::string capability;
  Card card;
};

// The built-in ones, which begin as approved, and then the others, by name and version.
[[nodiscard]] Result<std::vector<Card>> all_cards(Store& store);
// One for each capability that fits `wanted`, whose last part may be *.
[[nodiscard]] Result<std::vector<Offer>> find_providers(Store& store, std::string_view wanted);

// As a draft. A version never changes, and an outside agent may offer only what adds findings.
[[nodiscard]] Result<> publish_card(Store& store, Card card);
// From DRAFT to APPROVED, or from either to DEPRECATED. Only a built-in card can be approved again.
[[nodiscard]] Result<> move_card(Store& store, Card card, Card::Status to, const std::string& actor);
}  // namespace landfall::control
