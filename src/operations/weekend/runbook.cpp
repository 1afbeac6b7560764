#include "operations/weekend/runbook.h"

#include "base/quantities.h"
#include "operations/briefing.h"
#include "operations/settings.h"
#include "operations/weekend/records.h"

namespace landfall::operations {
namespace {
class Steps {
 public:
  void add(std::string_view who, std::string_view what, std::optional<double> seconds = {}) {
    text_ +=
        std::format("| {} | {} | {} | {} |\n", ++count_, who, what, seconds ? time_span(*seconds) : "yours to time");
    seconds_ += seconds.value_or(0);
  }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  std::string text_ = "| Step | Who | What | Time |\n|---|---|---|---|\n";
  int count_ = 0;
  double seconds_ = 0;
};
}  // namespace

Result<std::string> write_runbook(const Migration& migration, const stages::Rehearsal& rehearsal,
                                  double source_seconds) {
  const auto verification = LF_TRY(migration.read<stages::Verification>(evidence::kVerification));
  const bool is_live = !names_a_path(kSource, migration.run().source);
  const bool follows = !LF_TRY(migration.kept(evidence::kLogMark)).empty();
  const Json lag = LF_TRY(kept_json(migration, evidence::kLag));
  const Json brief = LF_TRY(kept_json(migration, evidence::kBrief));
  const bool has_estimate = !brief.is_null() && !brief.at("downtime").is_null();
  const double repair_seconds =
      has_estimate ? brief.at("downtime").at("repair_seconds").get<double>() : verification.seconds;
  const auto command = [&](std::string_view name) { return suggest(migration, name); };
  std::string timings = "| Step | Time | In the downtime |\n|---|---|---|\n";
  double switch_seconds = 0;
  for (const stages::TimedStep& step : rehearsal.steps) {
    timings += std::format("| {} | {} | {} |\n", step.name, time_span(step.seconds), step.is_downtime ? "yes" : "no");
    switch_seconds += step.is_downtime ? step.seconds : 0;
  }

  Steps day;
  day.add("Application's owner", "Stop the application. The downtime begins");
  day.add("Source's administrator", is_live ? std::format("Run `{}`", workspace_file(migration, "freeze.sql"))
                                            : "Export the rows again, into the same folder");
  if (follows) {
    day.add("Operator", std::format("Wait until {} shows no lag", command("status")),
            lag.is_null() ? 0 : lag.at("lag_seconds").get<double>());
  } else {
    day.add("Operator", command("repair"), source_seconds + repair_seconds);
  }
  day.add("Approver", command("approve") + ", without the time to read and answer", source_seconds);
  day.add("Operator", command("cutover --way-back"),
          source_seconds + switch_seconds + (is_live && !follows ? verification.source_seconds : 0));
  day.add("Application's owner", "Point the application at the target, and start it. The downtime ends");

  return std::format(
      R"(# Runbook for run {}

From {} to {}. Rehearsed at {} with {}.

## Before the day

- {}
- Create the application's roles on the target.
- Run the application's own tests against the rehearsal, and {} for its views and routines.

## The day

{}
landfall's own steps add up to {}. The times are from the rehearsal and the latest verification, so a rehearsal on other hardware gives other times.

## Going back

1. Stop the application.
2. Run {}. It names a script with the changes since the cutover.
3. Have the source's administrator apply that script, as its first lines say{}.
4. Point the application at the source, and start it.

Once the way back is no longer wanted, run {}.

## The rehearsal

{})",
      migration.run().id, migration.run().source,
      migration.run().target.empty() ? "the private PostgreSQL" : migration.run().target,
      control::to_iso(control::now()), counted(rehearsal.rows, "row"),
      follows ? std::format("Keep {} running.", command("follow"))
              : std::format("Run {} shortly before, so that the last one has little to write.", command("repair")),
      command("compare"), day.text(), time_span(day.seconds()), command("rollback"),
      is_live ? std::format(", and run `{}`", workspace_file(migration, "unfreeze.sql")) : "", command("close"),
      timings);
}
}  // namespace landfall::operations
