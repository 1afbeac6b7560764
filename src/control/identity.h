// Who asks, what for, and how much they may see: the words that front ends and the operation table share with policy.
#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace landfall::control {
// What an operation does to an estate.
enum class Action : std::uint8_t {
  kRead,      // definitions, counts and evidence; whatever quotes a row is masked
  kReadRows,  // is of no use without rows
  kBuild,     // writes files or staging schemas
  kReview,    // accepts code that the compiler or a model left for a person
  kApprove,
  kCutOver,
  kSwitch,  // changes the live schemas in any other way
  kAudit,
  kGovern,  // changes the estate's roles, policy or registry
};

// In rising order. A caller is shown nothing above its ceiling.
enum class DataClass : std::uint8_t {
  kMetadata,  // no value from a row
  kRows,      // values, apart from personal data
  kPersonal,
};
inline constexpr std::array<std::string_view, 3> kDataClassNames = {"metadata", "rows", "personal"};

struct Identity {
  std::string name;
  bool at_terminal = false;  // a person is there to answer `Caller::ask`, at a terminal or signed in to the console
  bool is_local = false;     // stands for the account that runs this process
  bool is_model = false;     // a model chooses the calls, with at most the rights of `name`
  std::vector<std::string> groups;                          // from the identity provider
  std::optional<std::vector<std::string>> only_operations;  // any other is denied
  std::string claimed_name;                                 // who is behind the account, by sudo's word; grants nothing
  std::string model;                                        // which one, and in what role, if that is known

  // "ana", "ana (as root)" or "a model for ana"
  [[nodiscard]] std::string label() const;
  // `name`, and the claimed one.
  [[nodiscard]] std::vector<std::string> names() const;
};

// The account that runs this process.
Identity local_identity();

// For ids: lower-case letters and digits, with no two that look alike.
std::string random_word(std::size_t length);
}  // namespace landfall::control
