#include "operations/table.h"

namespace landfall::operations {
std::vector<Operation> tool_operations() { return {}; }
}  // namespace landfall::operations
