#include "operations/governance/bundle.h"

#include <filesystem>

#include "base/files.h"
#include "base/sha256.h"
#include "control/policy.h"
#include "operations/gate/checks.h"
#include "operations/masked_evidence.h"
#include "operations/outcome.h"
#include "operations/review_items.h"
#include "operations/settings.h"
#include "operations/table.h"
#include "report/html.h"

namespace landfall::operations {
namespace {
constexpr Parameter kBundleFolder{"out", ValueType::kPath, "DIR", "A new or empty folder (default: evidence-RUN)"};

Result<Json> record_of(const Migration& migration, const control::AuditHead& head) {
  const control::Run& run = migration.run();
  control::Store& store = migration.workspace().store();
  Json record = {{"format", bundle::kFormat},
                 {"estate", store.estate()},
                 {"run", run.id},
                 {"state", to_string(run.state)},
                 {"source", run.source},
                 {"target", run.target},
                 {"requesters", run.requesters},
                 {"approvers", migration.call().governance->approvers},
                 {"audit", {{"lines", head.sequence}, {"hash", head.hash}}},
                 {"history", Json::array()},
                 {"items", Json::array()},
                 {"approvals", Json::array()}};
  for (const control::Event& event : LF_TRY(store.events(run))) {
    if (event.kind != control::Event::kState) continue;
    record["history"].push_back(
        {{"state", to_string(event.state)}, {"time", control::to_iso(event.time)}, {"actor", event.actor}});
  }
  for (const ReviewItem& item : LF_TRY(review_items(migration))) {
    record["items"].push_back({{"name", item.name},
                               {"hash", item.hash},
                               {"accepted_by", item.acceptance ? Json(item.acceptance->actor) : Json()}});
  }
  for (const control::Approval& it : LF_TRY(store.approvals(run))) {
    record["approvals"].push_back({{"approver", it.approver},
                                   {"status", it.status},
                                   {"statement", it.consent.statement},
                                   {"signature", it.consent.signature}});
  }
  return record;
}

// The plan itself stays out, since its chunks are bounded by keys.
Result<std::map<std::string_view, std::string>> bundle_files(const Migration& migration) {
  control::AuditLog log = migration.workspace().audit_log();
  const control::AuditHead head = LF_TRY(log.verify());
  std::string lines = LF_TRY(read_file(log.path()));
  lines.resize(head.sequence == 0 ? 0 : lines.find('\n', lines.find(head.hash)) + 1);  // others may have written since
  const Json report =
      LF_TRY(masked_report(migration, LF_TRY(Mask::of(migration.call(), control::DataClass::kMetadata))));
  const GateEvidence gate = LF_TRY(read_gate_evidence(migration));
  std::map<std::string_view, std::string> files;
  files[bundle::kRecord] = to_text(LF_TRY(record_of(migration, head)), JsonLayout::kIndented) + "\n";
  files[bundle::kCode] = code_text(gate.plan);
  files[bundle::kVerification] = verification_without_rows(gate.verification);
  files[bundle::kAudit] = std::move(lines);
  files[bundle::kReport] = report::render_html(report);
  return files;
}

Result<Outcome> handle_evidence(const Call& call) {
  const Migration migration = LF_TRY(Migration::open(call));
  const std::string folder =
      call.given.has(kBundleFolder) ? call.given.text(kBundleFolder) : "evidence-" + migration.run().id;
  if (std::filesystem::exists(folder) && !std::filesystem::is_empty(folder))
    return with_hint(fail(Failure::kBadInput, "\"{}\" is not empty", folder), "Name a new folder with --out.");
  std::string sums;
  for (const auto& [name, content] : LF_TRY(bundle_files(migration))) {
    LF_TRY(write_file(std::format("{}/{}", folder, name), content));
    sums += std::format("{}  {}\n", sha256(content), name);
  }
  LF_TRY(write_file(std::format("{}/{}", folder, bundle::kSums), sums));
  return Outcome{.data = {{"run", migration.run().id}, {"folder", folder}, {"hash", sha256(sums)}},
                 .text = std::format("Wrote the evidence of run {} to {}, with the hash {}.\nOn any machine, `landfall "
                                     "evidence verify DIR` checks it.\n",
                                     migration.run().id, folder, sha256(sums))};
}
}  // namespace

std::vector<Operation> bundle_operations() {
  return {{.name = "evidence",
           .summary = "Export a run's evidence for an auditor",
           .parameters = {kRun, kBundleFolder},
           .action = control::Action::kAudit,
           .handler = handle_evidence},
          bundle::checking_operation()};
}
}  // namespace landfall::operations
