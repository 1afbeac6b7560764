// eval and eval list: run the suite in each shape, and keep the results in the workspace.
#include <algorithm>
#include <filesystem>
#include <set>

#include "base/cancellation.h"
#include "base/files.h"
#include "base/quantities.h"
#include "base/rpc/message.h"
#include "base/stopwatch.h"
#include "control/clock.h"
#include "operations/agent/evaluation/scoring.h"
#include "operations/agent/model_settings.h"
#include "operations/agent/table.h"

namespace landfall::operations {
namespace evaluation {
namespace {
using rpc::text_member;

// The estate's own migrations are small and many, and would drown the evaluation's lines.
class QuietCaller final : public Caller {
 public:
  explicit QuietCaller(Caller& caller) : caller_(caller) {}

  [[nodiscard]] control::Identity identity() const override { return control::local_identity(); }
  std::optional<std::string> ask(std::string_view /*text*/) override { return std::nullopt; }
  std::stop_token stop_token() override { return caller_.stop_token(); }
  Progress& progress() override { return silence_; }

 private:
  Caller& caller_;
  Progress silence_;
};

std::string results_folder(const Call& call) { return call.workspace->folder() + "/evaluations"; }

std::ptrdiff_t count_true(const Json& items, const char* member) {
  return std::ranges::count_if(items, [&](const Json& item) { return item.at(member) == true; });
}

// A role that shares the coordinator's context in this shape has the coordinator's model there.
Arguments settings_for_shape(Arguments settings) {
  if (!settings.has(kShape) || !settings.has(kRoleModels)) return settings;
  const auto shape =
      static_cast<agents::Shape>(std::ranges::find(kShapeChoices, settings.text(kShape)) - kShapeChoices.begin());
  std::erase_if(settings.values.find(kRoleModels.name)->second, [&](std::string_view entry) {
    const std::string_view role = entry.substr(0, entry.find('='));
    return std::ranges::contains(agents::kSpecialists, role) && agents::shares_context(shape, role);
  });
  return settings;
}

Result<Json> evaluate_shape(const Call& outer, const Suite& suite, Models& models, const postgres::Cluster& cluster,
                            std::string_view shape) {
  const Stopwatch stopwatch;
  const std::unique_ptr<Site> site = LF_TRY(Site::prepare(outer, suite, cluster, shape));
  const Call& call = site->call();
  const Crew crew = LF_TRY(assemble_crew(settings_for_shape(call.arguments), call.given, models, call.caller));
  Conductor conductor = LF_TRY(Conductor::open(call, crew));
  LF_TRY(conductor.prepare());
  const agents::Team before_validation = conductor.team();
  const agents::Task validation = LF_TRY(conductor.validation_task());
  LF_TRY(conductor.validate());
  const Json run = LF_TRY(conductor.conclude()).data;
  Json result = {{"shape", shape}, {"state", run.at("state")}, {"seconds", stopwatch.seconds()}};
  for (const char* const name :
       {"tokens", "input_tokens", "peak_context", "calls", "cost", "drafts_waiting", "problems", "roles"})
    result[name] = run.at("agent").at(name);

  const Json scenarios = LF_TRY(score_scenarios(*site, suite));
  Json trials = Json::array();
  // A model that has spoilt its staging schemas leaves no passed verification to doubt.
  if (run.at("state") == to_string(control::RunState::kReadyForApproval)) {
    for (const std::string& fault : suite.faults)
      trials.push_back(
          LF_TRY(run_trial(*site, crew.team.members.empty() ? nullptr : &before_validation, validation, fault)));
  }
  result.update({{"passed", count_true(scenarios, "passed")},
                 {"scenarios_total", scenarios.size()},
                 {"trials_total", trials.size()},
                 {"trials_read", count_true(trials, "read_target")},
                 {"trials_caught", count_true(trials, "said_fail")},
                 {"trials_caught_by_code", count_true(trials, "caught_by_code")},
                 {"scenarios", scenarios},
                 {"trials", trials}});
  return result;
}

std::string label_for(const std::string& model) {
  if (model.empty()) return "No model: this measures the compiler and the guards.";
  if (model.starts_with(kScriptedProvider))
    return "Scripted: this measures landfall's plumbing and the sizes of its contexts, by estimate, and not any "
           "model's judgement.";
  return "One run of each shape on a small estate. A model's answers vary from run to run.";
}

std::string describe_evaluation(const Json& evaluation) {
  constexpr std::string_view kRow = "  {:<11}{:>10}{:>10}{:>14}{:>7}{:>10}{:>13}{:>11}{:>13}\n";
  const bool has_model = evaluation.at("model").is_string();
  std::string text =
      std::format("Evaluation {}, with {}.\n{}\n\n", text_member(evaluation, "id"),
                  has_model ? text_member(evaluation, "model") : "no model", text_member(evaluation, "label"));
  text += std::format(kRow, "shape", "scenarios", "tokens", "peak context", "calls", "time", "read target", "said FAIL",
                      "code caught");
  std::string remarks;
  for (const Json& each : evaluation.at("shapes")) {
    const std::string shape = text_member(each, "shape");
    const auto share = [&](const char* part, const char* whole) {
      return std::format("{} of {}", grouped(each.at(part)), grouped(each.at(whole)));
    };
    text += std::format(kRow, shape, share("passed", "scenarios_total"), grouped(each.at("tokens")),
                        grouped(each.at("peak_context")), grouped(each.at("calls")), time_span(each.at("seconds")),
                        has_model ? share("trials_read", "trials_total") : "-",
                        has_model ? share("trials_caught", "trials_total") : "-",
                        share("trials_caught_by_code", "trials_total"));
    for (const Json& scenario : each.at("scenarios")) {
      if (scenario.at("passed") != true)
        remarks +=
            std::format("  {}: failed {}: {}\n", shape, text_member(scenario, "id"), text_member(scenario, "detail"));
    }
    if (each.at("trials_total") == 0)
      remarks += std::format("  {}: the run ended {}, so no fault was planted\n", shape, text_member(each, "state"));
    for (const Json& problem : each.at("problems"))
      remarks += std::format("  {}: {}\n", shape, problem.get<std::string>());
  }
  return remarks.empty() ? text : std::format("{}\n{}", text, remarks);
}

// A score that the model had no part in, as when its service was down, must not pass for its own.
bool is_clean(const Json& shape) {
  return shape.at("passed") == shape.at("scenarios_total") && shape.at("problems").empty() &&
         shape.at("trials_total") != 0 && shape.at("trials_caught_by_code") == shape.at("trials_total");
}

Result<Outcome> keep_evaluation(const Call& call, const Json& shapes) {
  const std::string model = call.arguments.text(kModel);
  const std::string time = control::to_iso(control::now());
  std::string id = time;
  std::erase_if(id, [](char c) { return c == '-' || c == ':'; });
  const auto path = [&] { return std::format("{}/{}.json", results_folder(call), id); };
  while (std::filesystem::exists(path())) id += '+';
  const Json evaluation = {{"id", id},
                           {"time", time},
                           {"model", model.empty() ? Json() : Json(model)},
                           {"scripted", model.starts_with(kScriptedProvider)},
                           {"label", label_for(model)},
                           {"shapes", shapes}};
  LF_TRY(write_file(path(), to_text(evaluation, JsonLayout::kIndented) + "\n"));
  return Outcome{.verdict = std::ranges::all_of(shapes, is_clean) ? Verdict::kDone : Verdict::kFoundDifference,
                 .data = evaluation,
                 .text = std::format("{}\nKept as {}.\n", describe_evaluation(evaluation), path())};
}

Result<Outcome> handle_eval(const Call& call) {
  const Suite suite = read_suite();
  Models models(call.arguments, suite.scripts);
  std::vector<std::string> shapes(kShapeChoices.begin(), kShapeChoices.end());
  if (call.given.has(kShape)) shapes = {call.given.text(kShape)};
  if (call.arguments.has(kModel)) {
    LF_TRY(models.open(call.arguments.text(kModel)));
  } else {
    shapes = {"none"};
  }
  QuietCaller caller(call.caller);
  const Call outer{call.given, call.arguments, nullptr, caller, call.governance, call.ceiling};
  const std::stop_token stop = caller.stop_token();
  const TemporaryFolder folder = LF_TRY(TemporaryFolder::create());
  const auto cluster = LF_TRY(postgres::Cluster::start(folder.path(), postgres::Cluster::Purpose::kScratch));
  const Activity activity(call.caller.progress(), "evaluating", shapes.size(), Progress::Unit::kSteps);
  Json results = Json::array();
  for (const std::string& shape : shapes) {
    LF_TRY(check_stop(stop));
    Json result = LF_TRY(evaluate_shape(outer, suite, models, cluster, shape));
    results.push_back(std::move(result));
    call.caller.progress().advance(1);
  }
  return keep_evaluation(call, results);
}

Result<Outcome> handle_eval_list(const Call& call) {
  std::set<std::filesystem::path, std::greater<>> paths;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(results_folder(call), absent)) {
    if (entry.path().extension() == ".json") paths.insert(entry.path().parent_path() / entry.path().stem());
  }
  Outcome outcome{.data = {{"evaluations", Json::array()}},
                  .text = std::format("The workspace has {}.\n", counted(paths.size(), "evaluation"))};
  for (const std::filesystem::path& stem : paths) {
    const std::string path = stem.string() + ".json";
    const Json evaluation = rpc::parse_message(LF_TRY(read_file(path))).value_or(Json());
    try {
      outcome.text += "\n" + describe_evaluation(evaluation);
    } catch (const Json::exception&) {
      return fail(Failure::kBadInput, "{} is not an evaluation", path);
    }
    outcome.data["evaluations"].push_back(evaluation);
  }
  return outcome;
}
}  // namespace
}  // namespace evaluation

std::vector<Operation> evaluation_operations() {
  return {{.name = "eval",
           .summary = "Score twenty scenarios on a built-in estate, with the configured model in each shape",
           .parameters = team_parameters(),
           .action = control::Action::kBuild,
           .workspace = WorkspaceUse::kCreates,
           .handler = evaluation::handle_eval,
           .guard = check_model_flags},
          {.name = "eval list",
           .summary = "Show the workspace's evaluations, the newest first",
           .handler = evaluation::handle_eval_list}};
}
}  // namespace landfall::operations
