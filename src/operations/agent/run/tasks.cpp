#include "operations/agent/run/tasks.h"

#include <sodium.h>

#include <algorithm>
#include <ranges>

#include "agents/team/playbook.h"
#include "base/quantities.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "compiler/install/diagnostics.h"
#include "control/redact.h"
#include "operations/masked_evidence.h"
#include "operations/tools/toolbox.h"

namespace landfall::operations {
namespace {
constexpr std::size_t kDocumentPartBytes = 24'000;
constexpr std::size_t kLongestCode = 40'000;
constexpr std::size_t kColumnsInOneTask = 20;
// Code reads every table. A model looks again at a few.
constexpr std::size_t kTablesToRead = 8;
constexpr std::size_t kFindingsInOneTask = 12;
constexpr std::uint64_t kLinesAround = 8;

// The same work has the same id in every process.
agents::Task make_task(std::string_view role, std::string title, std::string instruction, Json data) {
  constexpr std::size_t kIdDigits = 12;
  std::string id = std::format("{}-{}", data.at("kind").get<std::string>(), sha256(to_text(data)).substr(0, kIdDigits));
  return {std::move(id), std::string(role), std::move(title), std::move(instruction), std::move(data)};
}

std::string picture_text(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  const std::vector<unsigned char> unsigned_bytes(bytes.begin(), bytes.end());
  sodium_bin2base64(text.data(), text.size(), unsigned_bytes.data(), bytes.size(), sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();
  return text;
}

agents::Task document_task(const Document& document, std::string_view member, std::string_view value) {
  return make_task(agents::kCoordinator, "document " + document.name,
                   "Call propose_drift for each claim that this document makes about a table, a column's type or "
                   "nullability, or a foreign key. Code compares each with the catalog.",
                   {{"kind", "document"}, {"subject", document.name}, {member, value}});
}

Json diagnostics_json(const std::vector<Diagnostic>& diagnostics) {
  Json listed = Json::array();
  for (const Diagnostic& each : diagnostics) {
    if (each.spec->severity == Severity::kNote) continue;
    listed.push_back(trim(std::format("{}: line {}: {}. {} {}", each.spec->code, each.place.line, each.message,
                                      each.spec->detail, each.spec->remedy)));
  }
  return listed;
}

// As opposed to being converted, or refused only for what it needs.
bool is_refused_itself(const catalog::ObjectReport& report) {
  return std::ranges::any_of(report.diagnostics, [](const Diagnostic& each) {
    return each.spec->severity == Severity::kRefused && each.spec != &install::kNeedsMissingObject;
  });
}

bool has_waiting_draft(const catalog::ObjectReport& report, const std::vector<Draft>& drafts) {
  return std::ranges::any_of(drafts, [&](const Draft& draft) {
    return draft.object == report.name && draft.source_hash == report.source_hash &&
           draft.state == Draft::State::kWaiting;
  });
}
}  // namespace

Tasks document_tasks(const std::vector<Document>& documents) {
  Tasks tasks;
  for (const Document& document : documents) {
    if (!document.media_type.empty()) {
      tasks.push_back(document_task(document, "sha256", sha256(document.content)));
      tasks.back().images.push_back({document.media_type, picture_text(document.content)});
      continue;
    }
    for (std::string_view rest = trim(document.content); !rest.empty();) {
      const std::size_t line_end =
          rest.size() > kDocumentPartBytes ? rest.rfind('\n', kDocumentPartBytes) : rest.size();
      const std::string_view part = rest.substr(0, line_end == std::string_view::npos ? kDocumentPartBytes : line_end);
      tasks.push_back(document_task(document, "text", part));
      rest = trim(rest.substr(part.size()));
    }
  }
  return tasks;
}

Tasks column_tasks(const stages::Plan& plan) {
  std::vector<Json> doubtful;
  for (const rows::TargetTable& table : plan.blueprint.tables) {
    for (const rows::TargetColumn& column : table.columns) {
      const catalog::TypeChoice& type = column.target.type;
      if (type.confidence == catalog::Confidence::kConfident) continue;
      doubtful.push_back({{"table", to_string(table.source_name)},
                          {"column", column.source_name},
                          {"source_type", column.source_type.declared},
                          {"target_type", type.sql},
                          {"doubt", type.reason}});
    }
  }
  Tasks tasks;
  for (const auto group : doubtful | std::views::chunk(kColumnsInOneTask)) {
    tasks.push_back(
        make_task(tools::kSchemaTranslator, counted(group.size(), "column") + " of doubtful type",
                  "Judge by its rows whether each of these columns loses anything that matters in its target type.",
                  {{"kind", "columns"},
                   {"subject", group.front().at("table")},
                   {"columns", std::ranges::to<std::vector>(group)}}));
  }
  return tasks;
}

Tasks definition_tasks(const stages::Plan& plan) {
  Tasks tasks;
  for (const stages::PlannedObject& object : plan.objects) {
    if (object.status != "refused" || !is_one_of(object.kind, {"index", "constraint"})) continue;
    tasks.push_back(make_task(tools::kSchemaTranslator, std::format("{} {}", object.kind, object.name),
                              "This was refused. If PostgreSQL can do the same, build it with target_apply_ddl.",
                              {{"kind", "definition"}, {"subject", object.name}, {"diagnostics", object.diagnostics}}));
  }
  return tasks;
}

Tasks load_tasks(const stages::Plan& plan) {
  const std::vector<std::uint64_t> bytes = stages::estimate_table_bytes(plan);
  auto largest = std::ranges::to<std::vector>(std::views::iota(std::size_t{0}, bytes.size()));
  std::ranges::stable_sort(largest, std::greater(), [&](std::size_t table) { return bytes[table]; });
  Json tables = Json::array();
  for (const std::size_t table : largest | std::views::take(kTablesToRead))
    tables.push_back({{"table", to_string(plan.blueprint.tables[table].source_name)}});
  if (tables.empty()) return {};
  return {make_task(tools::kDataMigrator, "the load",
                    "landfall has loaded the rows. Count these tables, the largest, at both ends.",
                    {{"kind", "load"}, {"tables", tables}})};
}

Tasks rewrite_tasks(const EstateCode& code, const std::vector<Draft>& drafts) {
  std::map<std::string, int> namesakes;
  for (const CodeObject& object : code.objects) ++namesakes[code.report(object).name];
  Tasks tasks;
  for (const CodeObject& object : code.objects) {
    const catalog::ObjectReport& report = code.report(object);
    if (!is_refused_itself(report) || object.is_autonomous() || has_waiting_draft(report, drafts)) continue;
    const std::string name =
        namesakes[report.name] > 1 ? std::format("{}@{}", report.name, report.source_hash) : report.name;
    Json data = {{"kind", "rewrite"},
                 {"subject", name},
                 {"target", std::format("{}.{}", report.target.schema, report.target.name)},
                 {"diagnostics", diagnostics_json(report.diagnostics)},
                 {"source", control::redact(object.source.substr(0, kLongestCode))},
                 {"placeholder", object.converted}};
    if (object.source.size() > kLongestCode) data["source_goes_on"] = "read the rest with source_get_code";
    tasks.push_back(
        make_task(tools::kPlsqlConverter, std::format("{} {}", to_string(report.kind), name),
                  "The compiler refused this object. Draft it in PostgreSQL with propose_rewrite, or say why "
                  "its meaning cannot be kept.",
                  std::move(data)));
  }
  return tasks;
}

Tasks application_tasks(const ScannedApplication& application) {
  std::map<std::string, std::vector<Diagnostic>> by_file;
  for (const catalog::ObjectReport& object : application.scanned.converted.conversion.objects) {
    for (const Diagnostic& each : object.diagnostics) {
      if (each.spec->severity != Severity::kNote && application.files.contains(each.place.file))
        by_file[each.place.file].push_back(each);
    }
  }
  Tasks tasks;
  for (const auto& [file, diagnostics] : by_file) {
    for (const auto group : diagnostics | std::views::chunk(kFindingsInOneTask)) {
      std::string lines;
      std::uint64_t shown = 0;
      for (const Diagnostic& each : group) {
        const std::uint64_t first = std::max(each.place.line, kLinesAround) - kLinesAround;
        lines += numbered_lines(application.files.at(file), std::max(first, shown + 1), each.place.line + kLinesAround);
        shown = std::max(shown, each.place.line + kLinesAround);
      }
      tasks.push_back(make_task(
          tools::kAppSqlRewriter, "file " + file,
          "The compiler left these places in an application's file. Mend those that you can with propose_edit.",
          {{"kind", "application"},
           {"subject", file},
           {"diagnostics", diagnostics_json(std::ranges::to<std::vector>(group))},
           {"lines", lines}}));
    }
  }
  return tasks;
}

std::string describe_finding(const stages::Finding& finding, const Mask& mask) {
  Json document;
  document["findings"].push_back({{"check", to_string(finding.check)},
                                  {"table", finding.table},
                                  {"key", finding.key},
                                  {"column", finding.column},
                                  {"message", finding.message}});
  mask_document(document, mask);
  const Json& shown = document.at("findings").front();
  return to_string(stages::Finding{finding.weight, finding.check, finding.table, shown.at("key"), finding.column,
                                   shown.at("message")});
}

agents::Task verification_task(const stages::Verification& verification, const std::string& diagnosis,
                               const Mask& mask) {
  std::vector<const stages::TableVerification*> chosen;
  for (const stages::TableVerification& table : verification.tables) chosen.push_back(&table);
  std::ranges::stable_sort(chosen, std::greater(), [](const stages::TableVerification* table) {
    return std::pair(table->missing_rows + table->extra_rows + table->changed_rows, table->source_rows);
  });
  Json data = {{"kind", "verification"}, {"passed", verification.passed()}, {"tables", Json::array()}};
  for (const stages::TableVerification* table : chosen | std::views::take(kTablesToRead))
    data["tables"].push_back({{"table", table->name}});
  if (!verification.passed()) {
    data["diagnosis"] = diagnosis;
    for (const stages::Finding& finding : verification.findings | std::views::take(kFindingsInOneTask))
      data["findings"].push_back(describe_finding(finding, mask));
  }
  agents::Task task =
      make_task(tools::kValidator, verification.passed() ? "the verification" : "the failed verification",
                verification.passed() ? "landfall's verification passed. Compare these tables at both ends yourself. "
                                        "Begin your answer with PASS or FAIL."
                                      : "landfall's verification failed. Find the cause, and explain it and the "
                                        "remedy. Begin your answer with FAIL.",
                std::move(data));
  task.id = "verification-" + hash_of(verification);
  return task;
}
}  // namespace landfall::operations
