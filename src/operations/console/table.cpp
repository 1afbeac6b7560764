#include "operations/table.h"

namespace landfall::operations {
std::vector<Operation> console_operations() { return {}; }
}  // namespace landfall::operations
