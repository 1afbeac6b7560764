#include "operations/table.h"

#include "operations/console/operations.h"

namespace landfall::operations {
std::vector<Operation> console_operations() {
  std::vector<Operation> table = {lineage_view_operation(), workbench_convert_operation(),
                                  verification_view_operation(), probe_operation()};
  for (const auto part : {estate_view_operations, assessment_view_operations, workbench_view_operations})
    table.append_range(part());
  for (Operation& operation : table) operation.on_command_line = false;
  table.append_range(token_operations());
  return table;
}
}  // namespace landfall::operations
