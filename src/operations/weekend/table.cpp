#include "operations/table.h"

namespace landfall::operations {
std::vector<Operation> weekend_operations() { return {}; }
}  // namespace landfall::operations
