// audit, incidents and letters: what an estate has on record.
#include <ranges>
#include <set>

#include "base/quantities.h"
#include "operations/briefing.h"
#include "operations/run/incidents.h"
#include "operations/run/subscribers.h"
#include "operations/settings.h"
#include "operations/table.h"

namespace landfall::operations {
namespace {
Result<Outcome> handle_audit_verify(const Call& call) {
  const control::AuditHead head = LF_TRY(call.workspace->audit_log().verify());
  return Outcome{
      .data = {{"intact", true}, {"lines", head.sequence}, {"hash", head.hash}},
      .text = std::format("The audit log is intact up to line {}, whose hash is {}.\n", head.sequence, head.hash)};
}

Result<Outcome> handle_audit_list(const Call& call) {
  const auto lines =
      LF_TRY(call.workspace->audit_log().last_lines(call.given.number(kMostListed).value_or(kUsuallyListed)));
  Outcome outcome{.data = {{"lines", Json::array()}},
                  .text = std::format("The last {} of the audit log.\n", counted(lines.size(), "line"))};
  for (const std::string& line : lines) {
    const Json entry = control::read_audit_link(line) ? Json::parse(line) : Json{{"outcome", "damaged"}};
    const auto field = [&](const char* name) { return entry.value(name, ""); };
    outcome.text += labelled(field("outcome"), std::format("{} {}: {} (rule {}) {}", field("time"), field("actor"),
                                                           field("operation"), field("rule"), field("detail")));
    outcome.data["lines"].push_back(entry);
  }
  return outcome;
}

Result<Outcome> handle_incidents(const Call& call) {
  const auto incidents = LF_TRY(recall(call.workspace->store(), call.workspace->estate(), "",
                                       call.given.number(kMostListed).value_or(kUsuallyListed)));
  Outcome outcome{.data = {{"incidents", Json::array()}},
                  .text = std::format("{}, the newest first.\n", counted(incidents.size(), "incident"))};
  for (const control::Incident& it : incidents) {
    outcome.data["incidents"].push_back(describe_incident(it));
    outcome.text += labelled(it.run, std::format("{} {} in {}: {}; {}", control::to_iso(it.time), it.kind, it.object,
                                                 it.summary, it.cure.empty() ? "not cured" : "cured by " + it.cure));
  }
  return outcome;
}

Result<Outcome> handle_letters_list(const Call& call) {
  const std::vector<control::DeadLetter> letters = LF_TRY(dead_letters(call.workspace->store()));
  Outcome outcome{.data = {{"letters", Json::array()}}, .text = counted(letters.size(), "dead letter") + ".\n"};
  for (const control::DeadLetter& it : letters) {
    outcome.data["letters"].push_back({{"event", it.event},
                                       {"subscriber", it.subscriber},
                                       {"run", it.run},
                                       {"state", it.state},
                                       {"attempts", it.attempts},
                                       {"error", it.error}});
    outcome.text += labelled(it.run, std::format("event {} in {}, for \"{}\", after {}: {}", it.event, it.state,
                                                 it.subscriber, counted(it.attempts, "attempt"), it.error));
  }
  return outcome;
}

Result<Outcome> handle_letters_replay(const Call& call) {
  control::Store& store = call.workspace->store();
  const auto runs =
      LF_TRY(dead_letters(store)) | std::views::transform(&control::DeadLetter::run) | std::ranges::to<std::set>();
  for (const std::string& id : runs) {
    const std::optional<control::Run> run = LF_TRY(store.find_run(id));
    if (run && (!call.given.has(kRun) || call.given.text(kRun) == id))
      LF_TRY(deliver_events(Migration(call, *run), control::Letters::kDead));
  }
  Outcome outcome = LF_TRY(handle_letters_list(call));
  const auto was_replayed = [&](const Json& letter) {
    return !call.given.has(kRun) || letter.at("run") == call.given.text(kRun);
  };
  if (std::ranges::any_of(outcome.data["letters"], was_replayed)) outcome.verdict = Verdict::kFoundDifference;
  return outcome;
}
}  // namespace

std::vector<Operation> record_operations() {
  return {{.name = "audit verify",
           .summary = "Check that no line of the audit log was edited, dropped or moved",
           .action = control::Action::kAudit,
           .handler = handle_audit_verify},
          {.name = "audit list",
           .summary = "Show the end of the audit log",
           .parameters = {kMostListed},
           .action = control::Action::kAudit,
           .handler = handle_audit_list},
          {.name = "incidents",
           .summary = "List failed verifications, and what cured them",
           .parameters = {kMostListed},
           .handler = handle_incidents},
          {.name = "letters list",
           .summary = "List the events that could not be delivered",
           .handler = handle_letters_list},
          {.name = "letters replay",
           .summary = "Try again to deliver those events",
           .parameters = {kRun},
           .action = control::Action::kBuild,
           .workspace = WorkspaceUse::kWrites,
           .handler = handle_letters_replay}};
}
}  // namespace landfall::operations
