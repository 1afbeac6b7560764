#include "operations/migration.h"

#include "base/json.h"
#include "operations/briefing.h"
#include "operations/ends.h"
#include "operations/run/watched_progress.h"
#include "operations/run_settings.h"
#include "operations/settings.h"
#include "operations/target_settings.h"
#include "targets/registry.h"

namespace landfall::operations {
Result<Migration> Migration::start(const Call& call, const Arguments& flags, const std::string& settings_folder,
                                   const control::Run* parent) {
  const std::string remembered = LF_TRY(remember_settings(flags, settings_folder));
  const Arguments settings = LF_TRY(recall_settings(remembered, flags));
  if (!settings.has(kSource)) {
    return with_hint(fail(Failure::kBadInput, "there is no source to migrate"),
                     "Give --source SRC, or set \"source\" in landfall.yaml.");
  }
  const std::string source = LF_TRY(source_address(settings));
  const std::string target = LF_TRY(target_address(settings));
  const std::string hash = LF_TRY(hash_settings(settings));
  control::Run run = LF_TRY(call.workspace->store().start_run(call.caller.identity(), source, target,
                                                              {{evidence::kSettings, remembered},
                                                               {evidence::kSettingsHash, hash},
                                                               {evidence::kRequest, call.given.text(kRequestId)}},
                                                              parent));
  return Migration(call, std::move(run));
}

Result<std::optional<control::Run>> find_run(const Call& call) {
  control::Store& store = call.workspace->store();
  return call.given.has(kRun) ? store.find_run(call.given.text(kRun)) : store.latest_run();
}

Result<Migration> Migration::open(const Call& call) {
  auto run = LF_TRY(find_run(call));
  if (run) return Migration(call, std::move(*run));
  return with_hint(fail(Failure::kBadInput, "the workspace \"{}\" has no {}run", call.workspace->folder(),
                        call.given.has(kRun) ? "such " : ""),
                   "Start one with `landfall migrate --source SRC`.");
}

std::string Migration::report_path(std::string_view extension) const {
  return std::format("{}/report.{}", workspace().run_folder(run_), extension);
}

Result<> Migration::advance(control::RunState to, std::string_view detail) {
  const std::string actor = caller().identity().label();
  if (is_traced_) {
    for (control::Event& activity : progress_->take_activities())
      LF_TRY(workspace().store().add_event(run_, std::move(activity), actor));
  }
  LF_TRY(workspace().store().advance(run_, to, actor, detail));
  caller().progress().enter_state(to_string(to));
  return {};
}

Result<> Migration::approve(const control::Approval& approval) { return workspace().store().approve(run_, approval); }

bool Migration::has_reached_its_halt() const {
  const std::optional<control::RunState> halt = control::parse_run_state(given().text(kUntil));
  return halt && state() >= *halt;
}

Result<> Migration::log(std::string line, std::string once) const {
  return workspace().store().add_event(
      run_, {.kind = std::string(control::Event::kNote), .detail = std::move(line), .once = std::move(once)},
      caller().identity().label());
}

Result<> Migration::keep(std::string_view name, std::string_view body) const {
  return workspace().store().put_evidence(run_, name, body);
}

Result<std::string> Migration::kept(std::string_view name) const {
  return LF_TRY(workspace().store().evidence(run_, name)).value_or("");
}

Result<Arguments> Migration::settings() const {
  return recall_settings(LF_TRY(kept(evidence::kSettings)), call_->given);
}

Result<> Migration::check_settings() const {
  if (!LF_TRY(has_revised_settings()) && LF_TRY(kept(evidence::kNextPlan)).empty()) return {};
  return with_hint(fail(Failure::kDenied, "a setting or an override changed since run {} was planned", run_.id),
                   std::format("{} installs what has changed, and verifies again.", suggest(*this, "verify")));
}

Result<bool> Migration::has_revised_settings() const {
  const Arguments current = LF_TRY(settings());
  const auto changed = [&](std::string_view what) {
    return with_hint(fail(Failure::kDenied, "{} changed since run {} was planned", what, run_.id),
                     "Undo the change to go on with this run, try it in `landfall fork`, or run `landfall discard` and "
                     "migrate again.");
  };
  if (LF_TRY(source_address(current)) != run_.source) return changed("the source's location");
  if (LF_TRY(hash_settings(current)) == LF_TRY(kept(evidence::kSettingsHash))) return false;
  if (state() < control::RunState::kPlanned) return true;
  // A run of format 1 cannot tell which setting it was.
  const std::string reading = LF_TRY(kept(evidence::kReadingHash));
  if (reading == hash_reading_settings(current)) return true;
  return changed(reading.empty() ? "a setting or an override" : "a setting that says how the source is read");
}

Result<> Migration::adopt_settings() const {
  const std::string remembered = LF_TRY(kept(evidence::kSettings));
  const Arguments current = LF_TRY(settings());
  return workspace().store().database().transaction(control::Durable::kNo, [&]() -> Result<> {
    LF_TRY(keep(evidence::kEarlierSettings, to_text({remembered, LF_TRY(kept(evidence::kSettingsHash))})));
    LF_TRY(keep(evidence::kSettings,
                LF_TRY(remember_settings(recall_flags(remembered, given()), recall_folder(remembered)))));
    LF_TRY(keep(evidence::kSettingsHash, LF_TRY(hash_settings(current))));
    return keep(evidence::kReadingHash, hash_reading_settings(current));
  });
}

Result<> Migration::restore_settings() const {
  const Json earlier = Json::parse(LF_TRY(kept(evidence::kEarlierSettings)));
  LF_TRY(keep(evidence::kSettings, earlier.at(0).get<std::string>()));
  return keep(evidence::kSettingsHash, earlier.at(1).get<std::string>());
}

Result<rows::Source*> Migration::source(const std::string& snapshot) {
  if (!source_) source_ = LF_TRY(open_source(*call_, LF_TRY(settings()), snapshot));
  return source_.get();
}

// A repeated --source may add the password, and a mistyped one must not cost the run its verification.
Result<> Migration::check_given_source() const {
  if (!given().has(kSource) || LF_TRY(source_address(given())) == run_.source) return {};
  return with_hint(fail(Failure::kBadInput, "run {} has another source: {}", run_.id, run_.source),
                   "Leave --source out, or repeat the same one with its password.");
}

// A repeated --target may add the password, but cannot move the run.
Result<std::string> Migration::target_url() const {
  if (!call_->given.has(kTarget)) return run_.target;
  if (LF_TRY(target_address(call_->given)) == run_.target) return call_->given.text(kTarget);
  return with_hint(fail(Failure::kBadInput, "run {} has another target: {}", run_.id,
                        run_.target.empty() ? "the workspace's private PostgreSQL" : run_.target),
                   "Leave --target out, or repeat the same one with its password.");
}

Result<stages::Context> Migration::context() {
  std::ignore = caller().stop_token();
  if (!target_) {
    const Activity activity(caller().progress(), run_.target.empty() ? "starting the private PostgreSQL" : "connecting",
                            0, Progress::Unit::kSteps);
    target_ = LF_TRY(targets::open_target(LF_TRY(target_url()), workspace().folder(),
                                          target_settings(settings().value_or(call_->arguments))));
    LF_TRY(keep(evidence::kClient, target_->client_command()));
  }
  // Rolling back and discarding must work although the settings file has gone bad.
  const Arguments chosen = settings().value_or(call_->arguments);
  if (!progress_)
    progress_ = std::make_shared<WatchedProgress>(caller().progress(),
                                                  std::format("{}/{}", workspace().run_folder(run_), kProgressFile));
  is_traced_ = chosen.has(kOtlpEndpoint);
  return make_context(*call_, chosen, *target_, workspace().runs_folder()).with(*progress_, caller().stop_token());
}

Result<std::map<std::string, std::string>> types_chosen_from_data(control::Workspace* workspace) {
  if (workspace == nullptr) return {};
  const std::optional<control::Run> run = LF_TRY(workspace->store().latest_run());
  if (!run) return {};
  const auto types = LF_TRY(workspace->store().evidence(*run, evidence::kTypesFromData));
  return Json::parse(types.value_or("{}")).get<std::map<std::string, std::string>>();
}
}  // namespace landfall::operations
