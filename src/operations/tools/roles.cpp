#include "operations/tools/roles.h"

#include <algorithm>

#include "base/strings.h"
#include "operations/settings.h"
#include "operations/tools/guards.h"
#include "operations/tools/toolbox.h"

namespace landfall::operations::tools {
namespace {
constexpr std::array kRoles = {kEveryTool,    kReader,         kCoordinator,    kSchemaTranslator,
                               kDataMigrator, kPlsqlConverter, kAppSqlRewriter, kValidator};

// Commands that are tools too. They keep their names in policy and in the audit log, and take no argument from a model.
struct CommandTool {
  std::string_view name;
  std::string_view operation;
  std::string_view description;
};

constexpr CommandTool kCommandTools[] = {
    {"assess", "assess", "Assess the source: objects, rows, work left and risk. Needs no target"},
    {"migrate", "migrate", "Start or resume the run: convert, load into staging, verify, and stop at the gate"},
    {"verify", "verify", "Read both ends again and compare every value. Voids any approval"},
    {"status", "status", "The run's state, its evidence and what comes next"},
    {"target_load", "migrate", "Load into staging each chunk that is not there yet, then go on to the gate"},
    {"target_cutover", "cutover", "Make the staged estate live. Denied unless a person has approved it"},
};

// The operation "convert" takes paths, so the tool of that name is another.
std::string tool_name_of(const Operation& operation) {
  std::string name(operation.name == "source_convert" ? "convert" : operation.name);
  std::ranges::replace(name, ' ', '_');
  return name;
}

std::vector<ToolEntry> list_tools() {
  std::vector<ToolEntry> tools;
  for (const auto& [name, operation, description] : kCommandTools)
    tools.push_back({std::string(name), description, *find_operation(operation), {}, operation == "migrate"});
  for (const Operation& operation : operation_table()) {
    if (!operation.is_tool || std::ranges::contains(kCommandTools, operation.name, &CommandTool::operation)) continue;
    ToolEntry& tool = tools.emplace_back(tool_name_of(operation), operation.summary, operation, operation.parameters);
    std::erase_if(tool.offered, belongs_to_operator);
  }
  for (ToolEntry& tool : tools) add_guard(tool.operation);
  return tools;
}
}  // namespace

std::span<const std::string_view> role_names() { return kRoles; }

const std::vector<ToolEntry>& every_tool() {
  static const std::vector<ToolEntry> kTools = list_tools();
  return kTools;
}

bool role_has(std::string_view role, const ToolEntry& tool) {
  using enum control::Action;
  const auto among = [&](std::initializer_list<std::string_view> names) { return is_one_of(tool.name, names); };
  if (role == kEveryTool) return true;
  if (role == kReader) return tool.operation.action == kRead || tool.operation.action == kReadRows;
  if (among({"review", "write_artifact"})) return true;
  if (role == kCoordinator) return among({"status", "propose_drift"});
  if (role == kSchemaTranslator) {
    return among({"assess", "convert", "status", "source_describe", "source_get_ddl", "source_sample_rows",
                  "source_query", "target_apply_ddl", "target_query", "propose_type"});
  }
  if (role == kDataMigrator)
    return among({"migrate", "target_load", "status", "source_describe", "source_row_count", "target_row_count"});
  if (role == kPlsqlConverter) {
    return among({"convert", "status", "source_describe", "source_get_ddl", "source_get_code", "target_apply_ddl",
                  "propose_rewrite"});
  }
  if (role == kAppSqlRewriter) return among({"scan_app_sql", "read_app_file", "propose_edit"});
  return role == kValidator &&
         among({"verify", "status", "source_describe", "source_sample_rows", "source_row_count", "source_checksum",
                "source_query", "target_row_count", "target_checksum", "target_query"});
}

bool belongs_to_operator(const Parameter& parameter) {
  using enum ValueType;
  static const std::vector<Parameter> kSettings = setting_parameters();
  return !std::ranges::contains(std::array{kText, kDocument, kFlag, kCount, kNumber}, parameter.type) ||
         is_one_of(parameter.name, {kEstate.name, kRequestId.name}) ||
         std::ranges::contains(kSettings, parameter.name, &Parameter::name);
}
}  // namespace landfall::operations::tools
