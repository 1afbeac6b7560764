#include "operations/run/reporting.h"

#include "base/files.h"
#include "control/policy.h"
#include "operations/agent/run/account.h"
#include "operations/briefing.h"
#include "operations/masked_evidence.h"
#include "operations/run/advice.h"
#include "report/document.h"
#include "report/html.h"

namespace landfall::operations {
namespace {
template <class Evidence>
Result<std::optional<Evidence>> read_if_kept(const Migration& migration, std::string_view name) {
  if (LF_TRY(migration.kept(name)).empty()) return std::nullopt;
  return migration.read<Evidence>(name);
}

std::vector<rows::Notice> source_notices(const rows::Source& source, const stages::Verification& verification) {
  std::vector<rows::Notice> notices = verification.notices;
  for (const Diagnostic& diagnostic : source.diagnostics()) {
    notices.push_back({.place = diagnostic.place,
                       .message = std::format("{}: {}", diagnostic.spec->code, diagnostic.message),
                       .hint = std::string(diagnostic.spec->remedy)});
  }
  return notices;
}

// The files are for that person, even while a model works for them.
control::DataClass ceiling_of_person(const Call& call) {
  control::Identity person = call.caller.identity();
  person.is_model = false;
  return decide(*call.governance, {person}).ceiling;
}
}  // namespace

Result<> write_report(const Migration& migration, const stages::Context& context, const rows::Source& source,
                      const stages::Plan& plan, const stages::Verification& verification) {
  std::vector<rows::Notice> notices = source_notices(source, verification);
  const bool has_rows =
      std::ranges::any_of(verification.tables, [](const auto& table) { return table.source_rows > 0; });
  if (!has_rows)
    notices.push_back({.message = "no row was read, so this run says nothing of the time or space that rows need"});
  Json document = report::build_document(
      {.plan = plan,
       .verification = verification,
       .load = LF_TRY(migration.read<stages::LoadEvidence>(evidence::kLoad)),
       .space = has_rows ? LF_TRY(read_if_kept<rows::Space>(migration, evidence::kSpace)) : std::nullopt,
       .repair = LF_TRY(read_if_kept<stages::RepairEvidence>(migration, evidence::kRepair)),
       .is_source_live = source.is_live() && has_rows,
       .notices = std::move(notices),
       .source = migration.run().source,
       .target = context.target.address(),
       .time = control::to_iso(control::now())});
  document["advice"] = LF_TRY(all_advice(migration));
  if (const std::string work = LF_TRY(migration.kept(kAgentEvidence)); !work.empty())
    document["agent"] = Json::parse(work);
  LF_TRY(keep_columns(migration, plan, &verification));
  LF_TRY(migration.keep(evidence::kReport, to_text(document)));
  LF_TRY(migration.keep(evidence::kBrief, to_text(abridge(document))));
  mask_document(document, LF_TRY(Mask::of(migration.call(), ceiling_of_person(migration.call()))));
  LF_TRY(write_file(migration.report_path("json"), to_text(document, JsonLayout::kIndented) + "\n"));
  return write_file(migration.report_path("html"), report::render_html(document));
}
}  // namespace landfall::operations
