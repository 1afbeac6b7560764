#include "stages/verify/verify.h"

#include <algorithm>
#include <future>
#include <ranges>

#include "base/cancellation.h"
#include "base/parallel.h"
#include "base/quantities.h"
#include "base/stopwatch.h"
#include "base/strings.h"
#include "stages/step_runner.h"
#include "stages/verify/table_review.h"

namespace landfall::stages {
struct SourceReading::State {
  Progress unseen;
  std::stop_source abandon;
  std::future<Result<Reading>> reading;
};

SourceReading::SourceReading(const Context& context, rows::Source& source, const Plan& plan)
    : state_(std::make_unique<State>()) {
  const Context background = context.with(state_->unseen, state_->abandon.get_token());
  state_->reading = std::async(std::launch::async, [background, &source, &plan]() -> Result<Reading> {
    const auto area = background.target.open(plan.blueprint);
    return read_ends(background, plan, LF_TRY(source_ends(background, source, plan)), {.notes = area.get()});
  });
}

SourceReading::SourceReading(Reading finished) : state_(std::make_unique<State>()) {
  std::promise<Result<Reading>> promise;
  promise.set_value(std::move(finished));
  state_->reading = promise.get_future();
}

SourceReading::~SourceReading() { state_->abandon.request_stop(); }

namespace {
class Verifier {
 public:
  Verifier(const Context& context, rows::Source& source, const Plan& plan, rows::StagingArea& area)
      : context_(context), source_(source), plan_(plan), area_(area) {
    for (const rows::TargetTable& table : tables()) {
      by_target_name_[table.name] = reviews_.size();
      reviews_.emplace_back(table);
    }
  }

  Result<Verification> run(SourceReading* head_start, const Reading* known_target) {
    const Stopwatch stopwatch;
    Verification verification{plan_.blueprint.run, plan_.plan_hash, plan_.code_hash};
    LF_TRY(area_.seal(context_.stop));
    verification.target_fingerprint = LF_TRY(area_.fingerprint());
    LF_TRY(check_receipts());
    if (const std::string price = LF_TRY(area_.price_checks(context_.stop)); !price.empty())
      context_.progress.note(price);
    LF_TRY(check_rows(head_start, known_target, verification));
    const Stopwatch since_rows;
    LF_TRY(check_foreign_keys());
    LF_TRY(check_objects());
    LF_TRY(check_sequences());
    check_conversion();
    check_definitions();
    verification.source_fingerprint = LF_TRY(source_.fingerprint());
    if (LF_TRY(area_.fingerprint()) != verification.target_fingerprint) {
      report(Weight::kBlocker, Check::kObjects, "", "the target changed while it was being verified");
    }

    for (TableReview& review : reviews_) review.hand_in(verification);
    verification.findings.append_range(findings_);
    std::ranges::stable_sort(verification.findings, std::greater(), &Finding::weight);
    LF_TRY(forget_readings(area_));
    verification.other_seconds = since_rows.seconds();
    verification.seconds = stopwatch.seconds();
    return verification;
  }

 private:
  [[nodiscard]] const std::vector<rows::TargetTable>& tables() const { return plan_.blueprint.tables; }

  void report(Weight weight, Check check, std::string object, std::string message, std::string column = {}) {
    findings_.push_back({weight, check, std::move(object), {}, std::move(column), std::move(message)});
  }

  Result<> check_receipts() {
    std::vector<std::size_t> chunks(tables().size());
    std::vector<std::size_t> receipts(tables().size());
    for (const PlannedChunk& chunk : plan_.chunks) ++chunks[chunk.table];
    for (const rows::Receipt& receipt : LF_TRY(area_.receipts())) {
      ++receipts.at(receipt.table);
      loaded_rows_ += receipt.rows;
    }
    for (std::size_t i = 0; i < tables().size(); ++i)
      is_loaded_.push_back(reviews_[i].check_receipts(chunks[i], receipts[i]));
    return {};
  }

  Result<Reading> read_source(SourceReading* head_start) const {
    if (head_start == nullptr || !head_start->state().reading.valid()) {
      const Activity activity(context_.progress, "rereading the source", loaded_rows_, Progress::Unit::kRows);
      return read_ends(context_, plan_, LF_TRY(source_ends(context_, source_, plan_)),
                       {.notes = &area_, .takes = [&](std::size_t table) { return is_loaded_[table]; }});
    }
    const std::stop_callback forward_stop(context_.stop, [&] { head_start->state().abandon.request_stop(); });
    return head_start->state().reading.get();
  }

  Result<Reading> read_target(const Reading* known) const {
    Reading reading{LF_TRY(target_ends(context_, area_, plan_))};
    if (known != nullptr) reading.summaries = known->summaries;
    const auto must_be_read = [&](std::size_t table) {
      return is_loaded_[table] && (known == nullptr || !known->ends[table] || !reading.ends[table] ||
                                   known->ends[table]->version != reading.ends[table]->version);
    };
    if (std::ranges::none_of(std::views::iota(0UZ, tables().size()), must_be_read)) return reading;
    const Activity activity(context_.progress, "verifying rows", loaded_rows_, Progress::Unit::kRows);
    LF_TRY(read_tables(context_, plan_, {.notes = &area_, .takes = must_be_read}, reading));
    return reading;
  }

  // Whether an error is the verification's own, rather than a finding about one object.
  [[nodiscard]] Result<> check_can_go_on(const Error& error) const {
    return error.passing ? std::unexpected(error) : check_stop(context_.stop);
  }

  Result<> check_rows(SourceReading* head_start, const Reading* known_target, Verification& verification) {
    const Reading target = LF_TRY(read_target(known_target));
    const Reading source = LF_TRY(read_source(head_start));
    std::vector<rows::Notice> noted;
    for (std::size_t i = 0; i < tables().size(); ++i) {
      if (!is_loaded_[i]) continue;
      if (const Result<> checked = check_table(i, source, target); !checked) {
        LF_TRY(check_can_go_on(checked.error()));
        reviews_[i].could_not_check(Check::kValues, checked.error().message);
        continue;
      }
      noted.append_range(source.summaries[i]->remarks.notices);
      verification.source_seconds += source.summaries[i]->seconds / context_.jobs;
      verification.target_seconds += target.summaries[i]->seconds / context_.jobs;
    }
    verification.notices = source_.notices();
    add_new_notices(verification.notices, noted);
    return {};
  }

  Result<> check_table(std::size_t table, const Reading& source, const Reading& target) {
    for (const Reading* end : {&source, &target}) {
      if (!end->summaries[table]) return std::unexpected(end->summaries[table].error());
    }
    const ReadEnd from{source.ends[table]->parts, *source.summaries[table]};
    const ReadEnd to{target.ends[table]->parts, *target.summaries[table]};
    reviews_[table].check_rows(from.summary, to.summary, source_.empty_text_is_null());
    reviews_[table].report_changes(plan_.rules[table], from.summary.remarks);
    if (from.summary.digests == to.summary.digests) return {};
    const Activity activity(context_.progress, "finding differences in " + to_string(tables()[table].source_name),
                            2 * (from.summary.digests.total().rows + to.summary.digests.total().rows),
                            Progress::Unit::kRows);
    reviews_[table].explain(LF_TRY(find_differences(context_, tables()[table], from, to)));
    return {};
  }

  // The rows are joined afresh: that a constraint is marked valid does not show that it was always enforced.
  Result<> check_foreign_keys() {
    const Activity activity(context_.progress, "verifying foreign keys", tables().size(), Progress::Unit::kSteps);
    return run_in_parallel(tables().size(), context_.jobs, context_.stop,
                           [&](std::size_t table, const auto& stop) -> Result<> {
                             context_.progress.advance(1);
                             if (!is_loaded_[table]) return {};
                             for (const rows::ForeignKey& key : tables()[table].foreign_keys) {
                               const Result<rows::Orphans> orphans = area_.find_orphans(table, key, stop);
                               if (!orphans) {
                                 LF_TRY(check_can_go_on(orphans.error()));
                                 reviews_[table].could_not_check(Check::kForeignKeys, orphans.error().message);
                                 return {};
                               }
                               reviews_[table].check_foreign_key(key, tables()[key.parent], *orphans);
                             }
                             reviews_[table].conclude(Check::kForeignKeys);
                             return {};
                           });
  }

  Result<> check_objects() {
    for (const rows::Defect& defect : LF_TRY(area_.find_defects(context_.stop))) {
      if (const auto table = by_target_name_.find(defect.object); table != by_target_name_.end()) {
        reviews_[table->second].report_defect(defect);
      } else {
        report(Weight::kBlocker, Check::kObjects, defect.object.schema + "." + defect.object.name, defect.message,
               defect.column);
      }
    }
    LF_TRY(check_steps());
    for (TableReview& review : reviews_) review.conclude(Check::kObjects);
    return {};
  }

  Result<> check_steps() {
    using Status = rows::StepOutcome::Status;
    // Steps name a table by its position in the estate.
    std::map<std::optional<std::size_t>, std::size_t> by_estate_position;
    for (const PlannedChunk& chunk : plan_.chunks) by_estate_position[chunk.source.table] = chunk.table;
    std::map<std::string, std::size_t> ungranted;
    std::vector<const catalog::Step*> rejected;
    const std::map<std::size_t, rows::StepOutcome> outcomes = LF_TRY(area_.step_outcomes());
    for (std::size_t step = 0; step < plan_.blueprint.steps.size(); ++step) {
      const rows::StepOutcome outcome =
          outcomes.contains(step) ? outcomes.at(step) : rows::StepOutcome{Status::kRejected, "the run stopped first"};
      if (outcome.status == Status::kLacksPrincipal) ++ungranted[outcome.reason];
      const catalog::Step& planned = plan_.blueprint.steps[step];
      if (outcome.status == Status::kLeftOut) {
        report(
            Weight::kWarning, Check::kConversion, planned.object ? plan_.objects[*planned.object].name : "",
            std::format("{} is left out, since the target refuses it: {}", describe_step(plan_, step), outcome.reason));
      }
      if (outcome.status != Status::kRejected) continue;
      if (std::ranges::any_of(rejected, [&](const auto* earlier) { return needs_index_of(planned, *earlier); }))
        continue;
      rejected.push_back(&planned);
      const std::string message = std::format("{} is not installed: {}", describe_step(plan_, step), outcome.reason);
      if (const auto table = by_estate_position.find(planned.table); table != by_estate_position.end()) {
        reviews_[table->second].report_defect({.message = message});
      } else {
        report(Weight::kBlocker, Check::kObjects, planned.object ? plan_.objects[*planned.object].name : "", message);
      }
    }
    for (const auto& [reason, grants] : ungranted) {
      report(Weight::kWarning, Check::kObjects, "",
             std::format("{}: unless it is created before cutover, {} left out", reason,
                         counted(grants, "grant") + (grants == 1 ? " is" : " are")));
    }
    return {};
  }

  Result<> check_sequences() {
    for (std::size_t i = 0; i < plan_.blueprint.sequences.size(); ++i) {
      const catalog::TargetName& name = plan_.blueprint.sequences[i].name;
      const Result<std::optional<std::string>> key = area_.key_out_of_reach(i, context_.stop);
      if (!key) LF_TRY(check_can_go_on(key.error()));
      if (key && !*key) continue;
      report(key ? Weight::kWarning : Weight::kBlocker, Check::kObjects, name.schema + "." + name.name,
             key ? std::format("the sequence cannot pass the key {}, so new keys will come before it", **key)
                 : "could not check the sequence: " + key.error().message);
    }
    if (plan_.loose_sequences.empty()) return {};
    report(Weight::kWarning, Check::kObjects, "",
           std::format("no column is known to be filled by {}, so nothing moved {} past the keys; each goes on from "
                       "where the source left it, which must be past any key that it supplies: {}",
                       counted(plan_.loose_sequences.size(), "sequence"),
                       plan_.loose_sequences.size() == 1 ? "it" : "them", join(plan_.loose_sequences, ", ")));
    return {};
  }

  // Refused code has a placeholder that a person may accept. A refused table's rows are simply not there.
  void check_conversion() {
    for (const PlannedObject& object : plan_.objects) {
      if (object.status == "converted") continue;
      const bool is_refused = object.status == "refused";
      report(is_refused && object.kind == "table" ? Weight::kBlocker : Weight::kWarning, Check::kConversion,
             object.name,
             std::format("{} {}: {}", object.kind, is_refused ? "was refused" : "needs review",
                         join(object.reasons, "; ")));
    }
  }

  void check_definitions() {
    if (hash_definitions(source_.estate()) != plan_.definitions_hash) {
      report(Weight::kBlocker, Check::kObjects, "", "the source's definitions have changed since the plan was made");
    }
  }

  const Context& context_;
  rows::Source& source_;
  const Plan& plan_;
  rows::StagingArea& area_;
  std::vector<TableReview> reviews_;
  std::map<catalog::TargetName, std::size_t> by_target_name_;
  std::vector<bool> is_loaded_;
  std::uint64_t loaded_rows_ = 0;
  std::vector<Finding> findings_;  // of no loaded table
};
}  // namespace

Result<Verification> verify(const Context& context, rows::Source& source, const Plan& plan, SourceReading* head_start,
                            const Reading* target) {
  const auto area = LF_TRY(open_area(context, plan));
  return Verifier(context, source, plan, *area).run(head_start, target);
}

Result<> forget_readings(const Context& context, const Plan& plan) {
  return forget_readings(*LF_TRY(open_area(context, plan)));
}
}  // namespace landfall::stages
