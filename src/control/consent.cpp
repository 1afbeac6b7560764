#include "control/consent.h"

#include <algorithm>

#include "base/json.h"
#include "base/strings.h"
#include "control/signature.h"

namespace landfall::control {
namespace {
constexpr Instant kClockSkewSeconds = 300;

Result<> check_signature(const Governance& governance, const Consent& consent, const std::string& approver,
                         std::span<const std::string> requesters) {
  if (consent.signature.empty())
    return fail(Failure::kDenied, "the approval by {} is not signed, and the estate lists approvers", approver);
  const auto key = governance.approvers.find(approver);
  if (key == governance.approvers.end())
    return fail(Failure::kDenied, "{} is not among the estate's approvers", approver);
  if (!is_signed_by(consent.statement, consent.signature, key->second))
    return fail(Failure::kDenied, "the signature was not made with the key of {}", approver);
  if (share_a_person(governance, std::span(&approver, 1), requesters))
    return fail(Failure::kDenied, "{} made the request, and so cannot approve it", approver);
  return {};
}
}  // namespace

std::string write_statement(const Governance& governance, const Subject& subject, const std::string& approver) {
  constexpr std::size_t kNonceLength = 20;
  const Instant granted = now();
  return to_text({{"landfall_consent", 1},
                  {"approver", approver},
                  {"subject", subject},
                  {"granted", granted},
                  {"expires", granted + governance.approval_seconds},
                  {"nonce", random_word(kNonceLength)}});
}

// Only the one spelling is read, so that the signer and the checker cannot take a text in two ways.
Result<Statement> read_statement(const std::string& text) {
  constexpr std::size_t kLongestStatement = 16'384;
  try {
    const Json json = text.size() > kLongestStatement ? Json() : Json::parse(text);
    if (json.at("landfall_consent") == 1 && to_text(json) == text)
      return Statement{json.at("subject"), json.at("approver"), json.at("granted"), json.at("expires")};
  } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): any fault gets the one message below
  }
  return fail(Failure::kDenied, "the statement is not one that landfall wrote");
}

Result<Statement> check_consent(const Governance& governance, const Consent& consent, const Subject& subject,
                                std::span<const std::string> requesters, Instant time) {
  Statement statement = LF_TRY(read_statement(consent.statement));
  const std::string& approver = statement.approver;
  if (!governance.approvers.empty()) LF_TRY(check_signature(governance, consent, approver, requesters));
  if (const auto differing = std::ranges::mismatch(subject, statement.subject); subject != statement.subject) {
    const auto& member = differing.in1 != subject.end() ? *differing.in1 : *differing.in2;
    return fail(Failure::kDenied, "the {} changed after {} approved it", member.first, approver);
  }
  if (statement.granted < 0 || statement.granted > time + kClockSkewSeconds)
    return fail(Failure::kDenied, "the approval by {} is dated in the future", approver);
  const Instant expires = std::min(statement.expires, statement.granted + governance.approval_seconds);
  if (time >= expires) return fail(Failure::kDenied, "the approval by {} expired at {}", approver, to_iso(expires));
  return statement;
}

bool share_a_person(const Governance& governance, std::span<const std::string> some,
                    std::span<const std::string> others) {
  const auto is_same = [&](const std::string& one, const std::string& other) {
    const auto first = governance.approvers.find(one);
    const auto second = governance.approvers.find(other);
    const auto none = governance.approvers.end();
    return one == other || (first != none && second != none && first->second == second->second);
  };
  return std::ranges::find_first_of(some, others, is_same) != some.end();
}

Result<> add_requester(Store& store, const Run& run, const Identity& identity) {
  std::vector<std::string> names = run.requesters;
  for (std::string& name : identity.names()) {
    if (!std::ranges::contains(names, name)) names.push_back(std::move(name));
  }
  return store.database().execute("UPDATE runs SET requesters = ? WHERE id = ?", {join(names, "\n"), run.id});
}

Subject permit_subject(const Store& store, std::string_view operation, const std::string& holder,
                       const std::string& run) {
  return {{"estate", store.estate()}, {"operation", std::string(operation)}, {"holder", holder}, {"run", run}};
}

Result<> add_permit(Store& store, const Consent& permit) {
  return store.atomically([&] {
    return store.database().execute("INSERT INTO permits (estate, status, statement, signature) VALUES (?,'open',?,?)",
                                    {store.estate(), permit.statement, permit.signature});
  });
}

Result<std::optional<std::string>> use_permit(Store& store, const Governance& governance, const Subject& subject,
                                              const Identity& holder) {
  std::optional<std::string> approver;
  LF_TRY(store.atomically([&]() -> Result<> {
    for (const Database::Row& row : LF_TRY(store.database().query(
             "SELECT number, statement, signature FROM permits WHERE estate = ? AND status = 'open' ORDER BY number",
             {store.estate()}))) {
      const Result<Statement> statement = check_consent(governance, {row[1], row[2]}, subject, holder.names(), now());
      if (!statement) continue;
      approver = statement->approver;
      return store.database().execute("UPDATE permits SET status = 'used' WHERE number = ?",
                                      {std::int64_t{std::stoll(row[0])}});
    }
    return {};
  }));
  return approver;
}
}  // namespace landfall::control
