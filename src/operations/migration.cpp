#include "operations/migration.h"

#include "base/json.h"
#include "operations/ends.h"
#include "operations/run_settings.h"
#include "operations/settings.h"
#include "targets/registry.h"

namespace landfall::operations {
Result<Migration> Migration::start(const Call& call, const Arguments& flags, const std::string& settings_folder) {
  const std::string remembered = LF_TRY(remember_settings(flags, settings_folder));
  const Arguments settings = LF_TRY(recall_settings(remembered, flags));
  if (!settings.has(kSource)) {
    return with_hint(fail(Failure::kBadInput, "there is no source to migrate"),
                     "Give --source SRC, or set \"source\" in landfall.yaml.");
  }
  const std::string source = LF_TRY(source_address(settings));
  const std::string target = LF_TRY(target_address(settings));
  const std::string hash = LF_TRY(hash_settings(settings));
  control::Run run =
      LF_TRY(call.workspace->store().start_run(call.caller.identity().label(), source, target,
                                               {{evidence::kSettings, remembered}, {evidence::kSettingsHash, hash}}));
  return Migration(call, std::move(run));
}

Result<Migration> Migration::open(const Call& call) {
  control::Store& store = call.workspace->store();
  auto run = LF_TRY(call.given.has(kRun) ? store.find_run(call.given.text(kRun)) : store.latest_run());
  if (run) return Migration(call, std::move(*run));
  return with_hint(fail(Failure::kBadInput, "the workspace \"{}\" has no {}run", call.workspace->folder(),
                        call.given.has(kRun) ? "such " : ""),
                   "Start one with `landfall migrate --source SRC`.");
}

std::string Migration::report_path(std::string_view extension) const {
  return std::format("{}/report.{}", workspace().run_folder(run_), extension);
}

Result<> Migration::advance(control::RunState to) {
  return workspace().store().advance(run_, to, caller().identity().label());
}

Result<> Migration::approve(const control::Approval& approval) { return workspace().store().approve(run_, approval); }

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
  const Arguments current = LF_TRY(settings());
  const auto changed = [&](std::string_view what) {
    return with_hint(fail(Failure::kDenied, "{} changed since run {} was planned", what, run_.id),
                     "Undo the change to go on with this run, or run `landfall discard` and migrate again.");
  };
  if (LF_TRY(source_address(current)) != run_.source) return changed("the source's location");
  const std::string hash = LF_TRY(hash_settings(current));
  if (hash != LF_TRY(kept(evidence::kSettingsHash))) return changed("a setting or an override");
  return {};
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
    target_ = LF_TRY(targets::open_target(LF_TRY(target_url()), workspace().folder()));
    LF_TRY(keep(evidence::kClient, target_->client_command()));
  }
  // Rolling back and discarding must work although the settings file has gone bad.
  return make_context(*call_, settings().value_or(call_->arguments), *target_, workspace().runs_folder());
}

Result<std::map<std::string, std::string>> types_chosen_from_data(control::Workspace* workspace) {
  if (workspace == nullptr) return {};
  const std::optional<control::Run> run = LF_TRY(workspace->store().latest_run());
  if (!run) return {};
  const auto types = LF_TRY(workspace->store().evidence(*run, evidence::kTypesFromData));
  return Json::parse(types.value_or("{}")).get<std::map<std::string, std::string>>();
}
}  // namespace landfall::operations
