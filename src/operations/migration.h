#pragma once
#include <memory>
#include <string>

#include "control/workspace.h"
#include "operations/evidence.h"
#include "operations/operation.h"
#include "rows/source.h"
#include "stages/evidence_json.h"

namespace landfall::operations {
class WatchedProgress;

// How the log's line about a changed plan begins.
inline constexpr std::string_view kRevisionNote = "a setting or an override changed, and the plan is now";

// The estate's run that --run names, or else its latest.
[[nodiscard]] Result<std::optional<control::Run>> find_run(const Call& call);

// One run, for the length of one call: its record, its evidence, and its two ends, which are opened on first use.
// Borrows the call.
class Migration {
 public:
  // Records a new run with these flags and the settings file in `settings_folder`.
  [[nodiscard]] static Result<Migration> start(const Call& call, const Arguments& flags,
                                               const std::string& settings_folder,
                                               const control::Run* parent = nullptr);
  // The run that --run names, or else the latest.
  [[nodiscard]] static Result<Migration> open(const Call& call);
  Migration(const Call& call, control::Run run) : call_(&call), run_(std::move(run)) {}

  [[nodiscard]] const Call& call() const { return *call_; }
  [[nodiscard]] const control::Run& run() const { return run_; }
  [[nodiscard]] control::RunState state() const { return run_.state; }
  [[nodiscard]] control::Workspace& workspace() const { return *call_->workspace; }
  [[nodiscard]] Caller& caller() const { return call_->caller; }
  [[nodiscard]] const Arguments& given() const { return call_->given; }
  [[nodiscard]] std::string report_path(std::string_view extension) const;

  [[nodiscard]] Result<> advance(control::RunState to, std::string_view detail = {});
  [[nodiscard]] Result<> approve(const control::Approval& approval);
  // Whether the run has come as far as --until asks.
  [[nodiscard]] bool has_reached_its_halt() const;
  // Adds a line to the run's log; not if one with the same `once` is there.
  [[nodiscard]] Result<> log(std::string line, std::string once = {}) const;

  // An empty document and a missing one are the same.
  [[nodiscard]] Result<> keep(std::string_view name, std::string_view body) const;
  [[nodiscard]] Result<std::string> kept(std::string_view name) const;
  // Denies if the run has no such document.
  template <class Evidence>
  [[nodiscard]] Result<Evidence> read(std::string_view name) const {
    const std::string body = LF_TRY(kept(name));
    if (body.empty()) return fail(Failure::kDenied, "run {} has no {}", run_.id, name);
    return stages::from_json<Evidence>(body);
  }

  // As they are now, which may not be as they were planned.
  [[nodiscard]] Result<Arguments> settings() const;
  // Denies if the source's address, a setting or an override is not what the run was planned with.
  [[nodiscard]] Result<> check_settings() const;
  // Whether an override, a type or another setting of the conversion has changed. Denies if anything else has.
  [[nodiscard]] Result<bool> has_revised_settings() const;
  // Makes the present settings those of the plan, and takes that back.
  [[nodiscard]] Result<> adopt_settings() const;
  [[nodiscard]] Result<> restore_settings() const;
  [[nodiscard]] Result<> check_given_source() const;

  // The first call opens it, and joins `snapshot` if it can.
  [[nodiscard]] Result<rows::Source*> source(const std::string& snapshot = {});
  // Connects to the target. From here on Ctrl-C stops the work in good order.
  [[nodiscard]] Result<stages::Context> context();

 private:
  [[nodiscard]] Result<std::string> target_url() const;

  const Call* call_;
  control::Run run_;
  std::unique_ptr<rows::Source> source_;
  std::unique_ptr<rows::Target> target_;
  std::shared_ptr<WatchedProgress> progress_;
  bool is_traced_ = false;
};

// The column types that the workspace's latest run chose from its rows; none without a workspace.
[[nodiscard]] Result<std::map<std::string, std::string>> types_chosen_from_data(control::Workspace* workspace);
}  // namespace landfall::operations
