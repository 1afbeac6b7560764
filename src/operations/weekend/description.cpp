// What `status` and an approver are told of following, rehearsals, comparisons and the way back.
#include "base/quantities.h"
#include "base/strings.h"
#include "operations/briefing.h"
#include "operations/weekend/records.h"
#include "stages/compare/probes.h"

namespace landfall::operations {
namespace {
Result<> describe_lag(const Migration& migration, Outcome& outcome) {
  const Json mark = LF_TRY(kept_json(migration, evidence::kLogMark));
  if (mark.is_null()) return {};
  if (!is_before_cutover(migration.state())) {
    if (mark.at("release") == "") return {};
    const std::string warning =
        std::format("the source may still be holding on to its log; run {}, or have its administrator run: {}",
                    suggest(migration, "follow --stop"), mark.at("release").get<std::string>());
    outcome.data["follow"] = {{"running", false}, {"warning", warning}};
    outcome.text += labelled("Warning", warning);
    return {};
  }
  Json lag = LF_TRY(kept_json(migration, evidence::kLag));
  const bool is_running = is_being_followed(migration);
  const bool has_round = !lag.is_null();
  const double age =
      has_round ? static_cast<double>(control::precise_now() - lag.at("began").get<control::Microseconds>()) / 1e6
                : static_cast<double>(control::now() - migration.run().started);
  // With no recent round, staging is known to be current only as of the last one.
  constexpr double kRecentSeconds = 5;
  const bool is_current = has_round && is_running && age < kRecentSeconds;
  if (!is_current) lag["lag_seconds"] = age;
  lag["caught_up"] = is_current && lag.at("caught_up") == true;
  lag["running"] = is_running;
  lag.erase("began");

  const std::string span = time_span(lag.at("lag_seconds").get<double>());
  std::string line = lag.at("caught_up") == true ? "zero" : (is_current ? span : "up to " + span);
  if (!is_running) line += ", since `follow` is not running";
  if (has_round)
    line += std::format("; {} followed", counted(lag.at("changed_rows").get<std::uint64_t>(), "changed row"));
  outcome.text += labelled("Lag", line);
  if (mark.at("release") != "" && (!is_running || lag.value("holds_much", false))) {
    lag["warning"] =
        is_running
            ? std::format("the source is holding on to {} of log for this run",
                          byte_size(lag.at("held_bytes").get<double>()))
            : std::format("the source is holding on to its log for this run, until {} reads it or {} gives it up",
                          suggest(migration, "follow"), suggest(migration, "follow --stop"));
    outcome.text += labelled("Warning", lag.at("warning").get<std::string>());
  }
  outcome.data["follow"] = std::move(lag);
  return {};
}

Result<> describe_way_back(const Migration& migration, Outcome& outcome) {
  if (const Json script = LF_TRY(kept_json(migration, evidence::kWayBackScript)); !script.is_null()) {
    const auto count = [&](const char* name) { return grouped(script.at(name).get<std::uint64_t>()); };
    outcome.data["way_back"] = script;
    outcome.text +=
        labelled("Way back", std::format("{} (rows: {} removed, {} updated, {} added){}",
                                         script.at("script").get<std::string>(), count("removed"), count("updated"),
                                         count("added"), script.at("complete") == true ? "" : "; it is NOT COMPLETE"));
  } else if (LF_TRY(has_way_back(migration)) && migration.state() != control::RunState::kDiscarded &&
             !is_before_cutover(migration.state())) {
    outcome.data["way_back"] = {{"recording", true}};
    outcome.text += labelled("Way back", "changes are being recorded");
  }
  return {};
}
}  // namespace

Result<> describe_weekend(const Migration& migration, Outcome& outcome) {
  LF_TRY(describe_lag(migration, outcome));
  if (const Json rehearsal = LF_TRY(kept_json(migration, evidence::kRehearsal)); !rehearsal.is_null()) {
    outcome.data["rehearsal"] = rehearsal;
    outcome.text += labelled("Runbook", rehearsal.at("runbook").get<std::string>());
  }
  if (const Json comparison = LF_TRY(kept_json(migration, evidence::kComparison)); !comparison.is_null()) {
    outcome.data["comparison"] = comparison;
    outcome.text += labelled("Compared", std::format("{} of {} views and calls differed; {} never exercised",
                                                     grouped(comparison.at("differing").size()),
                                                     grouped(comparison.at("probes").get<std::uint64_t>()),
                                                     counted(comparison.at("unexercised").size(), "routine")));
  }
  return describe_way_back(migration, outcome);
}

Result<std::string> describe_exercise(const Migration& migration) {
  using Names = std::vector<std::string>;
  const auto plan = LF_TRY(migration.read<stages::Plan>(evidence::kPlan));
  const Json comparison = LF_TRY(kept_json(migration, evidence::kComparison));
  const bool is_current = !comparison.is_null() && comparison.at("code") == plan.code_hash;
  const Names unexercised = is_current ? comparison.at("unexercised").get<Names>() : stages::routines_of(plan);
  std::string text;
  if (is_current && !comparison.at("differing").empty())
    text += labelled("Differs",
                     "`compare` found other behaviour in " + join(comparison.at("differing").get<Names>(), ", "));
  if (!unexercised.empty())
    text += labelled("Untried", std::format("{} never exercised by `compare`: {}",
                                            counted(unexercised.size(), "routine"), join(unexercised, ", ")));
  return text;
}

std::string next_weekend_step(const Migration& migration) {
  using enum control::RunState;
  const auto has = [&](std::string_view name) { return !migration.kept(name).value_or("").empty(); };
  const auto command = [&](std::string_view name) { return suggest(migration, name); };
  if (migration.state() == kRolledBack && has(evidence::kWayBackScript))
    return std::format(
        "Nothing is live. Have the source's administrator apply the way back. After that, {} drops what is staged.",
        command("discard"));
  if (migration.state() == kComplete && has(evidence::kWayBack))
    return std::format(
        "The estate is live. {} undoes the cutover and writes the way back, until {} ends the recording.",
        command("rollback"), command("close"));
  if (!has(evidence::kLogMark) || (migration.state() != kReadyForApproval && migration.state() != kValidating))
    return {};
  return std::format("Nothing is live yet. {} Stop the writes to the source, and once the lag is zero run {} and {}.",
                     is_being_followed(migration) ? "Staging is being kept current."
                                                  : std::format("Keep staging current with {}.", command("follow")),
                     command("approve"), command("cutover"));
}
}  // namespace landfall::operations
