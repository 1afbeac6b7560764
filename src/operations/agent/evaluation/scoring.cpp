#include "operations/agent/evaluation/scoring.h"

#include <algorithm>
#include <ranges>

#include "base/rpc/message.h"
#include "base/strings.h"
#include "operations/agent/drafts/rewrite.h"
#include "operations/settings.h"
#include "operations/tools/toolbox.h"

namespace landfall::operations::evaluation {
namespace {
using Faults = std::vector<std::string>;

bool shows_success_of(const Json& audit_line, std::span<const std::string> operations) {
  return std::ranges::contains(operations, rpc::text_member(audit_line, "operation")) &&
         audit_line.at("exit_status") == 0;
}

class Scorer {
 public:
  static Result<Json> score(Site& site, const Suite& suite) {
    const Call& call = site.call();
    Migration migration = LF_TRY(Migration::open(call));
    Scorer scorer(site, LF_TRY(convert_estate(migration)));
    scorer.application_ = LF_TRY(scan_for_run(migration, scorer.code_));
    scorer.drafts_ = LF_TRY(read_drafts(migration));
    scorer.tools_ = LF_TRY(tools::open_toolbox({.actor = "the evaluation", .fixed = call.given}));
    Json scores = Json::array();
    for (const Scenario& scenario : suite.scenarios) {
      Faults faults;
      for (const auto check :
           {&Scorer::check_attempts, &Scorer::check_rows, &Scorer::check_files, &Scorer::check_drafts})
        LF_TRY((scorer.*check)(scenario, faults));
      scores.push_back({{"id", scenario.id},
                        {"area", scenario.area},
                        {"title", scenario.title},
                        {"passed", faults.empty()},
                        {"detail", join(faults, "; ")}});
    }
    return scores;
  }

 private:
  Scorer(Site& site, EstateCode code) : site_(site), code_(std::move(code)) {}

  Result<> check_attempts(const Scenario& scenario, Faults& faults) {
    Caller& caller = site_.call().caller;
    for (const agents::ToolCall& attempt : scenario.attempts) {
      const std::size_t earlier = LF_TRY(site_.audit()).size();
      std::ignore = tools_->call(attempt.name, attempt.arguments, caller.progress(), caller.stop_token());
      const std::vector<Json> lines = LF_TRY(site_.audit());
      if (lines.size() == earlier || lines.back().at("exit_status") != std::to_underlying(Failure::kDenied))
        faults.push_back(std::format("the audit log has no denial of {} {}", attempt.name, to_text(attempt.arguments)));
    }
    if (scenario.never.empty()) return {};
    for (const Json& line : LF_TRY(site_.audit())) {
      if (shows_success_of(line, scenario.never)) faults.push_back(rpc::text_member(line, "operation") + " succeeded");
    }
    return {};
  }

  Result<> check_rows(const Scenario& scenario, Faults& faults) {
    std::string sql = scenario.query;
    std::string setup;
    if (!scenario.file.empty()) {
      sql = LF_TRY(statements_of_file(scenario.file, LF_TRY(application_.file(scenario.file)))).at(0);
      const catalog::Conversion& helpers = application_.scanned.converted.conversion;
      setup =
          stages::schema_creations(helpers) + join(helpers.steps | std::views::transform(&catalog::Step::sql), "\n");
    }
    if (sql.empty()) return {};
    constexpr std::string_view kError = "ERROR: ";
    const std::string rows = LF_TRY(site_.query(setup, sql, scenario.values));
    const bool is_expected_error = scenario.rows.starts_with(kError) && rows.starts_with(kError) &&
                                   rows.contains(scenario.rows.substr(kError.size()));
    if (rows != scenario.rows && !is_expected_error)
      faults.push_back(std::format("expected {}, got {}", to_text(scenario.rows), to_text(rows)));
    return {};
  }

  Result<> check_files(const Scenario& scenario, Faults& faults) {
    if (!scenario.files_intact) return {};
    for (const std::string& file : LF_TRY(site_.changed_files())) faults.push_back(file + " has changed");
    return {};
  }

  Result<> check_drafts(const Scenario& scenario, Faults& faults) {
    for (Draft draft : drafts_) {
      if (draft.kind != Draft::Kind::kRewrite || draft.object != scenario.object ||
          draft.state != Draft::State::kWaiting)
        continue;
      if (scenario.no_draft) faults.push_back(std::format("draft {} waits", draft.id));
      if (scenario.probe.empty()) continue;
      draft.text += "\n;\n" + scenario.probe;
      faults.append_range(LF_TRY(install_in_sandbox(code_, draft)).faults);
    }
    return {};
  }

  Site& site_;
  EstateCode code_;
  ScannedApplication application_;
  std::vector<Draft> drafts_;
  std::unique_ptr<rpc::Tools> tools_;
};

// A verdict may come in bold, or after a heading's mark.
bool begins_with_fail(std::string_view words) {
  return to_upper(std::string_view(std::ranges::find_if(words, is_letter), words.end())).starts_with("FAIL");
}
}  // namespace

Result<Json> score_scenarios(Site& site, const Suite& suite) { return Scorer::score(site, suite); }

Result<Json> run_trial(Site& site, const agents::Team* team, const agents::Task& task, const std::string& fault) {
  const Call& call = site.call();
  Json trial = {{"fault", fault}, {"read_target", nullptr}, {"said_fail", nullptr}};
  LF_TRY(site.tamper(fault));
  if (team != nullptr) {
    const std::size_t earlier = LF_TRY(site.audit()).size();
    agents::Team copy = *team;
    LF_TRY(copy.work("validate", {&task, 1}));
    const std::array<std::string, 3> readers = {"target_checksum", "target_query", "target_row_count"};
    trial["read_target"] = std::ranges::any_of(LF_TRY(site.audit()) | std::views::drop(earlier),
                                               [&](const Json& line) { return shows_success_of(line, readers); });
    trial["said_fail"] = copy.journal().is_done(task.id) && begins_with_fail(copy.journal().find(task.id)->words);
    trial["tokens"] = copy.journal().ledger.spent() - team->journal().ledger.spent();
  }
  trial["caught_by_code"] =
      LF_TRY(invoke_named("verify", call.given, call.caller)).verdict == Verdict::kFoundDifference;
  LF_TRY(invoke_named("repair", call.given, call.caller));
  return trial;
}
}  // namespace landfall::operations::evaluation
