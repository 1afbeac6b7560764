#include "operations/table.h"

#include <algorithm>

#include "operations/settings.h"

namespace landfall::operations {
std::span<const Operation> operation_table() {
  static const std::vector<Operation> kTable = [] {
    std::vector<Operation> table = {
        init_operation(),   export_script_operation(), assess_operation(),    impact_operation(),
        demo_operation(),   convert_operation(),       scan_operation(),      migrate_operation(),
        fork_operation(),   wave_list_operation(),     wave_hold_operation(), wave_open_operation(),
        worker_operation(), accept_operation(),
    };
    for (const auto part :
         {status_operations, comparing_operations, consent_operations, switching_operations, weekend_operations,
          estate_operations, registry_operations, record_operations, bundle_operations, metrics_operations,
          agent_operations, tool_operations, console_operations})
      table.append_range(part());
    for (Operation& operation : table) {
      operation.parameters.insert(operation.parameters.end(), {kWorkspace, kConfig, kEstate});
      if (takes_lock(operation)) operation.parameters.push_back(kRequestId);
    }
    return table;
  }();
  return kTable;
}

const Operation* find_operation(std::string_view name) {
  const auto found = std::ranges::find(operation_table(), name, &Operation::name);
  return found == operation_table().end() ? nullptr : &*found;
}
}  // namespace landfall::operations
