#include "operations/table.h"

#include "operations/weekend/records.h"

namespace landfall::operations {
std::vector<Operation> weekend_operations() {
  return {follow_operation(), rehearse_operation(), compare_operation(), close_operation()};
}
}  // namespace landfall::operations
