#include "operations/table.h"

namespace landfall::operations {
std::vector<Operation> agent_operations() { return {}; }
}  // namespace landfall::operations
