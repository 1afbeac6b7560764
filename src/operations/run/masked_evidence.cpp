#include "operations/masked_evidence.h"

#include <ranges>
#include <set>

#include "base/files.h"
#include "base/strings.h"

namespace landfall::operations {
namespace {
// "ID=7, LINE=2", or for a foreign key the values of `columns`.
std::string show_key(const Mask& mask, std::string_view table, std::string_view key, std::string_view columns,
                     bool is_foreign) {
  for (const auto part : (is_foreign ? columns : key) | std::views::split(std::string_view(", "))) {
    const std::string_view text(part);
    if (!key.empty() && mask.hides_column(table, text.substr(0, text.find('=')))) return std::string(kMasked);
  }
  return mask.hide_personal_values(key);
}

bool holds_only_names_and_counts(std::string_view check, std::string_view message) {
  const auto ends_with = [&](std::string_view end) { return message.ends_with(end); };
  if (message.starts_with("could not check") || message.contains(" is not installed: ")) return false;
  if (check != "objects")
    return check != "values" || message.starts_with("rows differ: ") || message.starts_with("the rule ");
  return std::ranges::any_of(std::array{"is missing", "since it was built", "was not built by this run"}, ends_with);
}

// The database's words on why work on rows failed may quote any of them. Only those about a key say which.
bool must_withhold_reason(const Mask& mask, std::string_view table, std::string_view message) {
  if (message.contains(": Key (") ||
      (!message.starts_with("could not check") && !message.contains(" is not installed: ")))
    return false;
  return mask.hides_any_column(table).value_or(message.starts_with("materialized_view") ||
                                               message.starts_with("could not"));
}

void mask_finding(Json& finding, const Mask& mask) {
  const std::string table = finding.at("table");
  const std::string check = finding.at("check");
  const std::string column = finding.at("column");
  const std::string key = finding.at("key");
  const std::string message = finding.at("message");
  finding["key"] = show_key(mask, table, key, column, check == "foreign_keys");
  if (check == "values" && !key.empty()) {
    const bool is_hidden = !column.empty() && mask.hides_column(table, column);
    finding["message"] = is_hidden ? "the values differ" : mask.hide_personal_values(message);
  } else if (must_withhold_reason(mask, table, message)) {
    finding["message"] =
        message.substr(0, message.find(": ")) + "; the reason is withheld, since it may quote a masked value";
  } else if (!holds_only_names_and_counts(check, message)) {
    // A sequence's finding is about a key of some table.
    finding["message"] = mask.show_message(message, message.contains("the sequence") ? "" : table);
  }
}

void mask_table(Json& table, const Mask& mask) {
  const std::string name = table.at("name");
  std::vector<bool> hidden;
  for (const Json& column : table.at("columns"))
    hidden.push_back(mask.hides_column(name, column.at("name").get<std::string>()));
  for (Json& row : table.at("sample")) {
    for (Json& side : row) {
      for (std::size_t column = 0; side.is_array() && column < side.size(); ++column) {
        Json& value = side[column].is_object() ? side[column]["value"] : side[column];
        if (value.is_null()) continue;
        value = hidden.at(column) ? std::string(kMasked) : mask.hide_personal_values(value.get<std::string>());
      }
    }
  }
}

bool is_personal_by_sample(const Mask& mask, const stages::TableVerification& table, std::size_t column) {
  constexpr std::size_t kOneIn = 5;
  std::size_t values = 0;
  std::size_t matches = 0;
  for (const stages::SampleRow& row : table.sample) {
    const std::optional<std::string> value = row.source.empty() ? std::nullopt : row.source[column];
    values += value ? 1 : 0;
    matches += value && mask.is_personal_value(*value) ? 1 : 0;
  }
  return matches > 0 && matches * kOneIn >= values;
}
}  // namespace

void mask_document(Json& document, const Mask& mask) {
  if (mask.hides_nothing()) return;
  const auto each = [&](const char* member, const auto& change) {
    if (document.contains(member)) std::ranges::for_each(document[member], change);
  };
  each("findings", [&](Json& finding) { mask_finding(finding, mask); });
  each("tables", [&](Json& table) { mask_table(table, mask); });
  each("notices", [&](Json& notice) {
    const std::string table = notice.at("table");
    const std::string column = notice.at("column");
    const std::string message = notice.at("message");
    const bool may_quote = message.find_first_of("'\"") != std::string::npos;
    notice["message"] = may_quote ? mask.show_message(column + " " + message, table) : message;
    if (notice["message"] == column + " " + message) notice["message"] = message;
  });
  // A model's words may quote any row that it was shown.
  if (document.contains("agent") && mask.hides_column("", "")) {
    Json& work = document["agent"];
    for (Json& task : work["tasks"]) task["words"] = kMasked;
    work["validator"] = work["explanation"] = nullptr;
  }
  document["masked"] = true;
}

Result<Json> masked_report(const Migration& migration, const Mask& mask) {
  std::string text = LF_TRY(migration.kept(evidence::kReport));
  // A run of format 1 has it only as a file.
  if (text.empty() && !LF_TRY(migration.kept(evidence::kBrief)).empty())
    text = LF_TRY(read_file(migration.report_path("json")));
  if (text.empty())
    return fail(Failure::kDenied, "run {} has no report: it is {}", migration.run().id, to_string(migration.state()));
  Json document = Json::parse(text);
  mask_document(document, mask);
  return document;
}

Result<> keep_columns(const Migration& migration, const stages::Plan& plan, const stages::Verification* verification) {
  const Mask mask = LF_TRY(Mask::of(migration.call(), control::DataClass::kRows));
  const std::string earlier = LF_TRY(migration.kept(evidence::kColumns));
  auto tables = earlier.empty() ? nlohmann::json::object() : nlohmann::json::parse(earlier);
  for (std::size_t table = 0; table < plan.blueprint.tables.size(); ++table) {
    const rows::TargetTable& planned = plan.blueprint.tables[table];
    auto& entry = tables[to_string(planned.source_name)];
    std::set<std::string> personal =
        entry.is_null() ? std::set<std::string>() : entry.at("personal").get<std::set<std::string>>();
    std::vector<std::string> names;
    for (std::size_t column = 0; column < planned.columns.size(); ++column) {
      names.push_back(planned.columns[column].source_name);
      if (verification != nullptr && is_personal_by_sample(mask, verification->tables.at(table), column))
        personal.insert(names.back());
    }
    entry = {{"columns", names}, {"personal", personal}};
  }
  return migration.keep(evidence::kColumns, to_text(tables));
}

std::string verification_without_rows(stages::Verification verification) {
  for (stages::TableVerification& table : verification.tables) table.sample.clear();
  for (stages::Finding& finding : verification.findings) {
    finding.key.clear();
    finding.message.clear();
  }
  verification.notices.clear();
  return to_json(verification);
}
}  // namespace landfall::operations
