// compare: the same views and calls on a test copy of the source and on the rehearsal.
#include "stages/compare/compare.h"

#include "base/files.h"
#include "base/quantities.h"
#include "operations/briefing.h"
#include "operations/masking.h"
#include "operations/settings.h"
#include "operations/weekend/records.h"
#include "sources/registry.h"
#include "sources/trial/trial.h"
#include "stages/compare/plans.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
using Session = std::unique_ptr<rows::TrialSession>;

constexpr Parameter kTestSource{"test_source", ValueType::kLocation, "URL",
                                "A test copy of the source, on which routines may be called"};
constexpr Parameter kTestPassword{"test_password", ValueType::kReference, "REF",
                                  "Where the test copy's password is, as for --source-password"};
constexpr Parameter kCalls{"calls", ValueType::kPath, "FILE", "The calls to make, in YAML"};
constexpr Parameter kCompareScript{"script", ValueType::kPath, "FILE",
                                   "Only write a script for the test copy's administrator"};
constexpr Parameter kCompareOutput{"output", ValueType::kPath, "FILE",
                                   "What that script wrote, in place of --test-source"};
constexpr Parameter kLargeTable{"large_table", ValueType::kNumber, "ROWS",
                                "Flag a query that scans a table of so many rows (default: 10000)"};

std::unexpected<Error> refuse_real_source() {
  return with_hint(fail(Failure::kDenied, "the test copy is the run's real source, on which no routine is ever called"),
                   "Restore a backup of the source somewhere else, and give that as --test-source.");
}

// Two addresses may lead to one database, so each is asked who it is.
Result<Session> open_test_copy(const Call& call, const Migration& migration) {
  const std::string url = call.given.text(kTestSource);
  if (LF_TRY(sources::without_password(url)) == migration.run().source) return refuse_real_source();
  Session copy = LF_TRY(sources::open_trial(url, {.source_password = call.given.text(kTestPassword)}));
  if (names_a_path(kSource, migration.run().source)) return copy;
  const Arguments settings = LF_TRY(migration.settings());
  const Result<std::string> real = sources::identify(settings.text(kSource), source_settings(settings));
  if (!real)
    return with_hint(fail(Failure::kFailed, "could not make sure that the test copy is not the real source: {}",
                          real.error().message),
                     real.error().hint);
  if (LF_TRY(copy->identity()) == *real) return refuse_real_source();
  return copy;
}

Result<Session> open_rehearsed(const Call& call, const Migration& migration, const Json& rehearsal) {
  const std::string into = rehearsal.at("into");
  if (call.given.has(kInto) && LF_TRY(targets::without_password(call.given.text(kInto))) != into) {
    return with_hint(
        fail(Failure::kBadInput, "the rehearsal is somewhere else: {}", rehearsal.at("address").get<std::string>()),
        "Leave --into out, or repeat the same one with its password.");
  }
  if (!into.empty()) return sources::open_trial(call.given.has(kInto) ? call.given.text(kInto) : into, {});
  return sources::open_trial(LF_TRY(open_rehearsal(migration, ""))->address(), {});
}

void add_comparison(const stages::Comparison& comparison, const stages::Probes& probes, const Mask& mask,
                    Outcome& outcome) {
  std::size_t views = 0;
  std::size_t differing = 0;
  std::string lines;
  for (const stages::ProbeOutcome& probe : comparison.outcomes) {
    views += probe.is_view ? 1 : 0;
    differing += probe.differences.empty() ? 0 : 1;
    Json differences = Json::array();
    for (const stages::Difference& difference : probe.differences) {
      // A row of a view or a call cannot be traced to its columns.
      const std::vector<std::string> examples = mask.hides_nothing() ? difference.examples : std::vector<std::string>();
      differences.push_back({{"table", difference.table}, {"message", difference.message}, {"examples", examples}});
      lines += std::format("  DIFFERS {} {}: {}\n", probe.is_view ? "view" : "call", probe.name, difference.message);
      for (const std::string& example : examples) lines += std::format("      {}\n", example);
    }
    outcome.data["probes"].push_back({{"name", probe.name},
                                      {"kind", probe.is_view ? "view" : "call"},
                                      {"same", probe.differences.empty()},
                                      {"rows", probe.rows},
                                      {"both_refused", probe.both_refused},
                                      {"differences", differences}});
  }
  outcome.text += std::format(
      "Compared {} and {}: {}.\n{}{}", counted(views, "view"), counted(comparison.outcomes.size() - views, "call"),
      differing == 0 ? "all behave alike" : std::format("{} did not behave alike", grouped(differing)),
      lines.empty() ? "" : "\n", lines);
  outcome.data["unwatched_tables"] = probes.unwatched_tables;
  if (!probes.unwatched_tables.empty()) {
    outcome.text +=
        "\n" +
        labelled("Note",
                 std::format("writes to {}, such as {}, are compared only where a call names them under `writes`",
                             counted(probes.unwatched_tables.size(), "large table"), probes.unwatched_tables.back()));
  }
  if (differing > 0) outcome.verdict = Verdict::kFoundDifference;
}

void add_review(const stages::QueryReview& review, Outcome& outcome) {
  const auto list = [&](std::string_view label, const std::vector<stages::QueryFinding>& findings) {
    Json items = Json::array();
    for (const stages::QueryFinding& finding : findings) {
      items.push_back({{"place", finding.place}, {"message", finding.message}});
      outcome.text += std::format("  {} {}: {}\n", label, finding.place, finding.message);
    }
    return items;
  };
  outcome.text +=
      std::format("{}Explained {} of the application, with {} of a large table.\n", outcome.text.empty() ? "" : "\n",
                  counted(review.explained, "statement"), counted(review.scans.size(), "scan"));
  outcome.data["queries"] = {{"explained", review.explained},
                             {"scans", list("SCAN", review.scans)},
                             {"unexplained", list("NOT EXPLAINED", review.unexplained)}};
}

Result<Outcome> write_compare_script(const Call& call, const rows::TrialDialect& dialect,
                                     const stages::Probes& probes) {
  std::string script;
  LF_TRY(stages::send_probes(probes.probes, *LF_TRY(dialect.write_script(script, stages::tag_of(probes.probes)))));
  const std::string path = call.given.text(kCompareScript);
  LF_TRY(write_file(path, script));
  return Outcome{.data = {{"script", path}, {"probes", probes.probes.size()}},
                 .text = std::format("Wrote {}, which its first lines say how to run.\nThen run compare again with "
                                     "--output in place of --script.\n",
                                     path)};
}

Result<Outcome> handle_compare(const Call& call) {
  constexpr std::uint32_t kDefaultLargeTable = 10'000;
  Migration migration = LF_TRY(Migration::open(call));
  LF_TRY(migration.check_given_source());
  const auto ways = std::ranges::count_if(std::array{kTestSource, kCompareScript, kCompareOutput},
                                          [&](const auto& way) { return call.given.has(way); });
  if (ways > 1 || (ways == 0 && (call.given.has(kCalls) || !call.arguments.has(kApp)))) {
    return with_hint(fail(Failure::kBadInput, "compare needs one of --test-source, --script and --output"),
                     "Views and calls run on a test copy of the source, never on the source itself. With only --app, "
                     "it explains the application's queries.");
  }
  const auto plan = LF_TRY(migration.read<stages::Plan>(evidence::kPlan));
  const Json rehearsal = LF_TRY(kept_json(migration, evidence::kRehearsal));
  if (rehearsal.is_null() || rehearsal.at("code") != plan.code_hash) {
    return with_hint(
        fail(Failure::kFailed, "run {} has no rehearsal of its present code to compare", migration.run().id),
        std::format("Run {} first.", suggest(migration, "rehearse")));
  }
  const auto source_dialect = sources::trial_dialect(rehearsal.at("dialect").get<catalog::Dialect>());
  const auto target_dialect = sources::trial_dialect(catalog::Dialect::kPostgres);
  const stages::Probes probes =
      LF_TRY(stages::plan_probes(plan, LF_TRY(migration.read<stages::Verification>(evidence::kVerification)),
                                 {*source_dialect, *target_dialect}, call.given.text(kCalls)));
  if (call.given.has(kCompareScript)) return write_compare_script(call, *source_dialect, probes);

  Outcome outcome{.data = {{"run", migration.run().id}, {"probes", Json::array()}}};
  const Session target = LF_TRY(open_rehearsed(call, migration, rehearsal));
  if (ways == 1) {
    const Session source = LF_TRY(call.given.has(kTestSource)
                                      ? open_test_copy(call, migration)
                                      : source_dialect->read_output(LF_TRY(read_file(call.given.text(kCompareOutput))),
                                                                    stages::tag_of(probes.probes)));
    const stages::Comparison comparison = LF_TRY(
        stages::compare_behaviour(probes.probes, *source, *target, call.caller.progress(), call.caller.stop_token()));
    add_comparison(comparison, probes, LF_TRY(Mask::of(call)), outcome);
    std::vector<std::string> differing;
    for (const stages::ProbeOutcome& probe : comparison.outcomes) {
      if (!probe.differences.empty()) differing.push_back(probe.name);
    }
    std::vector<std::string> unexercised;
    std::ranges::set_difference(stages::routines_of(plan), comparison.exercised, std::back_inserter(unexercised));
    outcome.data["unexercised"] = unexercised;
    LF_TRY(migration.keep(evidence::kComparison, to_text(Json{{"time", control::to_iso(control::now())},
                                                              {"code", plan.code_hash},
                                                              {"probes", comparison.outcomes.size()},
                                                              {"differing", differing},
                                                              {"unexercised", unexercised}})));
    if (!unexercised.empty())
      outcome.text +=
          std::format("\n{} never exercised; the approver is shown which.\n", counted(unexercised.size(), "routine"));
  }
  if (call.arguments.has(kApp)) {
    add_review(LF_TRY(stages::review_queries(call.arguments.text(kApp), *target,
                                             call.given.number(kLargeTable).value_or(kDefaultLargeTable),
                                             call.caller.stop_token())),
               outcome);
  }
  return outcome;
}
}  // namespace

Operation compare_operation() {
  return {.name = "compare",
          .summary = "Run views and calls on a test copy of the source and on the rehearsal, and compare what they do",
          .parameters = {kTestSource, kTestPassword, kCalls, kCompareScript, kCompareOutput, kApp, kLargeTable, kInto,
                         kRun, kSource, kSourcePassword},
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kWrites,
          .handler = handle_compare};
}
}  // namespace landfall::operations
