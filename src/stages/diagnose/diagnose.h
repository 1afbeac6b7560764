// Says what kind of fault a verification has found.
#pragma once
#include "stages/plan/plan.h"
#include "stages/verify/verification.h"

namespace landfall::stages {
struct Symptom {
  enum class Kind : std::uint8_t {
    kLostRows,
    kDuplicates,
    kExtraRows,
    kNullDrift,
    kCutTimes,
    kChangedValues,
    kBrokenDependency,  // rows without a parent, or an object that could not be installed
    kSchemaDrift,
    kNotLoaded,
    kNotChecked,
  };
  Kind kind = Kind::kNotChecked;
  std::string object;
  std::string summary;  // one lower-case line, with no value from a row
};

// "lost_rows", ...
std::string_view to_string(Symptom::Kind kind);
// Full sentences on the usual causes and on what to do.
std::string_view explain(Symptom::Kind kind);

// One for each kind and object. Empty only if the verification passed.
std::vector<Symptom> diagnose(const Plan& plan, const Verification& verification);
// Whether rows differ, and nothing is wrong that rewriting them could make worse or hide.
bool is_safe_to_repair(std::span<const Symptom> symptoms);
}  // namespace landfall::stages
