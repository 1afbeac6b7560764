// The operations behind the console's pages. Each is declared beside its handler, and listed in table.cpp.
#pragma once
#include "operations/operation.h"

namespace landfall::operations {
std::vector<Operation> token_operations();
std::vector<Operation> estate_view_operations();
std::vector<Operation> assessment_view_operations();
Operation lineage_view_operation();
Operation workbench_convert_operation();
std::vector<Operation> workbench_view_operations();
Operation verification_view_operation();
Operation probe_operation();
}  // namespace landfall::operations
