#include "control/audit_chain.h"

#include <fstream>

#include "base/json.h"
#include "base/sha256.h"
#include "control/clock.h"
#include "control/redact.h"

namespace landfall::control {
namespace {
// A line ends with this, its hash and `"}`. The hash is that of the line without this last member.
constexpr std::string_view kHashMember = R"(,"hash":")";

std::string with_hash(std::string_view unhashed, std::string_view hash) {
  return std::format("{}{}{}\"}}", unhashed.substr(0, unhashed.size() - 1), kHashMember, hash);
}

std::string_view outcome_name(int exit_status) {
  if (exit_status == std::to_underlying(Failure::kDenied)) return "denied";
  const bool failed =
      exit_status == std::to_underlying(Failure::kFailed) || exit_status == std::to_underlying(Failure::kBadInput);
  return failed ? "failed" : "done";
}

std::string unhashed_line(const AuditRecord& record, const AuditHead& before) {
  Json arguments = Json::object();
  for (const auto& [name, value] : record.arguments) arguments[name] = redact(value);
  return to_text({{"sequence", before.sequence + 1},
                  {"time", to_iso(now())},
                  {"actor", record.actor},
                  {"operation", record.operation},
                  {"arguments", arguments},
                  {"run", record.run},
                  {"rule", record.rule},
                  {"outcome", outcome_name(record.exit_status)},
                  {"exit_status", record.exit_status},
                  {"detail", redact(record.detail)},
                  {"previous", before.hash}});
}

}  // namespace

std::string next_audit_line(const AuditRecord& record, AuditHead& head) {
  const std::string unhashed = unhashed_line(record, head);
  head = {head.sequence + 1, sha256(unhashed)};
  return with_hash(unhashed, head.hash);
}

std::optional<AuditLink> read_audit_link(const std::string& line) {
  const std::string unhashed = line.substr(0, line.rfind(kHashMember)) + "}";
  std::string hash = sha256(unhashed);
  if (line != with_hash(unhashed, hash)) return std::nullopt;
  Json json = Json::parse(unhashed, nullptr, false);
  if (!json.is_object() || !json["sequence"].is_number_integer() || !json["previous"].is_string()) return std::nullopt;
  return AuditLink{{json["sequence"].get<std::int64_t>(), std::move(hash)}, json["previous"].get<std::string>()};
}

Result<> verify_audit_chain(const std::string& path, const AuditHead& end) {
  const auto broken = [&](std::int64_t line, std::string_view fault) {
    return fail(Failure::kFailed, "{}:{}: the audit log is broken: {}", path, line, fault);
  };
  std::ifstream file(path);
  AuditHead head;
  for (std::string line; std::getline(file, line);) {
    const std::int64_t number = head.sequence + 1;
    const std::optional<AuditLink> link = read_audit_link(line);
    if (!link) return broken(number, "this line was edited");
    if (link->head.sequence != number) {
      return broken(number, std::format("this is record {}, so a line was dropped or moved", link->head.sequence));
    }
    if (!link->follows(head)) return broken(number, "this line or the one before it was replaced");
    head = link->head;
    if (number == end.sequence && head.hash != end.hash) return broken(number, "the chain was rewritten");
    if (number > end.sequence) return broken(number, "this workspace did not write this line");
  }
  if (head.sequence < end.sequence) {
    return broken(head.sequence + 1, std::format("its tail was cut; {} lines were written", end.sequence));
  }
  return {};
}
}  // namespace landfall::control
