// What a person agrees to, as one line of JSON that can be signed: a cutover, or one use of another operation.
#pragma once
#include <map>
#include <span>

#include "control/approval.h"
#include "control/policy.h"
#include "control/store.h"

namespace landfall::control {
// All that the consent is bound to, such as the estate, the run and the hashes of its evidence.
using Subject = std::map<std::string, std::string>;

struct Statement {
  Subject subject;
  std::string approver;  // an identity's name
  Instant granted = 0;
  Instant expires = 0;
};

// No two are alike.
std::string write_statement(const Governance& governance, const Subject& subject, const std::string& approver);
[[nodiscard]] Result<Statement> read_statement(const std::string& text);

// Denies, with the reason, unless the statement is about exactly `subject` and holds at `time`. Where the estate lists
// approvers, it must also be signed by one who is none of `requesters`.
[[nodiscard]] Result<Statement> check_consent(const Governance& governance, const Consent& consent,
                                              const Subject& subject, std::span<const std::string> requesters,
                                              Instant time);
// Whether two lists have a name in common, or names of one approver's key.
bool share_a_person(const Governance& governance, std::span<const std::string> some,
                    std::span<const std::string> others);

// Whoever plans a run, or changes its plan, can approve it no more than whoever started it.
[[nodiscard]] Result<> add_requester(Store& store, const Run& run, const Identity& identity);

// A permit lets `holder` run once an operation that the estate's own policy says needs approval.
Subject permit_subject(const Store& store, std::string_view operation, const std::string& holder,
                       const std::string& run);
[[nodiscard]] Result<> add_permit(Store& store, const Consent& permit);
// Uses one up, and returns who gave it; nothing if none holds.
[[nodiscard]] Result<std::optional<std::string>> use_permit(Store& store, const Governance& governance,
                                                            const Subject& subject, const Identity& holder);
}  // namespace landfall::control
