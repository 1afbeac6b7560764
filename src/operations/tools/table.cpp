#include "operations/table.h"

#include "base/strings.h"
#include "operations/settings.h"
#include "operations/tools/guards.h"
#include "operations/tools/handlers.h"
#include "operations/tools/results.h"

namespace landfall::operations {
std::vector<Operation> tool_operations() {
  using namespace tools;
  using enum control::Action;
  using enum WorkspaceUse;
  std::vector<Operation> operations = {
      {"source_describe",
       "List the source's objects, or one table's columns, keys and indexes",
       {kAnyTable, kOffset, kLimit},
       kRead,
       kReads,
       describe_source},
      {"source_get_ddl",
       "The source's DDL of a table, sequence, view or synonym",
       {kObject, kOffset},
       kRead,
       kReads,
       get_ddl},
      {"source_get_code",
       "The source of a routine, package, trigger, type or view, and why it did not convert",
       {kObject, kOffset},
       kRead,
       kReads,
       get_code},
      {"source_sample_rows",
       "A table's first rows in the source. Personal data is masked",
       {kOneTable, kOffset, kLimit},
       kReadRows,
       kReads,
       sample_rows},
      {"source_row_count",
       "Count a table's rows in the source, by reading them",
       {kAnyTable, kOffset, kLimit},
       kRead,
       kReads,
       count_source_rows},
      {"source_checksum",
       "Digest a table's rows in the source; equal to target_checksum if all arrived",
       {kAnyTable, kOffset, kLimit},
       kRead,
       kReads,
       digest_source_rows},
      {"source_query",
       "Run one plain SELECT on a live Oracle or PostgreSQL source",
       {kSql, kOffset, kLimit},
       kReadRows,
       kReads,
       query_source},
      {"source_convert",
       "Convert the source's definitions, and list what is left to review or refused",
       {kAnyObject, kTryOut, kOffset, kLimit},
       kBuild,
       kReads,
       convert_source},
      {"target_apply_ddl",
       "Apply table, index, constraint or view DDL in staging, for a person to review; voids the verification. A new "
       "routine or trigger is only tried in a sandbox",
       {kSql},
       kBuild,
       kWrites,
       apply_ddl},
      {"target_query",
       "Run one plain SELECT on the target. Unqualified names mean staging",
       {kSql, kOffset, kLimit},
       kReadRows,
       kReads,
       query_target},
      {"target_row_count",
       "Count a table's rows in the target, by reading them",
       {kAnyTable, kOffset, kLimit},
       kRead,
       kReads,
       count_target_rows},
      {"target_checksum",
       "Digest a table's rows in the target",
       {kAnyTable, kOffset, kLimit},
       kRead,
       kReads,
       digest_target_rows},
      {"scan_app_sql",
       "Rewrite the application's SQL as a patch, and list what is left to review or refused",
       {kOffset, kLimit},
       kBuild,
       kReads,
       scan_app_sql},
      {"write_artifact",
       "Write a note or report in the artifacts folder",
       {kArtifactPath, kContent},
       kBuild,
       kReads,
       write_artifact},
  };
  std::vector<Parameter> settings = setting_parameters();
  std::erase_if(settings,
                [](const Parameter& setting) { return is_one_of(setting.name, {kWorkspace.name, kEstate.name}); });
  for (Operation& operation : operations) {
    operation.parameters.append_range(settings);
    operation.on_command_line = false;
    operation.is_tool = true;
    add_guard(operation);
  }
  return operations;
}
}  // namespace landfall::operations
