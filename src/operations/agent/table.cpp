#include "operations/table.h"

#include "operations/agent/table.h"

namespace landfall::operations {
std::vector<Operation> agent_operations() {
  std::vector<Operation> operations = {agent_operation(), ask_operation()};
  for (const auto part : {review_operations, proposal_tools, evaluation_operations}) operations.append_range(part());
  return operations;
}
}  // namespace landfall::operations
