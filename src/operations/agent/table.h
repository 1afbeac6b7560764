#pragma once
#include "operations/operation.h"

namespace landfall::operations {
Operation agent_operation();
Operation ask_operation();
std::vector<Operation> review_operations();
std::vector<Operation> proposal_tools();
std::vector<Operation> evaluation_operations();
}  // namespace landfall::operations
