// Each operation is declared beside its handler, and listed in table.cpp.
#pragma once
#include "operations/operation.h"

namespace landfall::operations {
Operation init_operation();
Operation export_script_operation();
Operation assess_operation();
Operation impact_operation();
Operation demo_operation();
Operation convert_operation();
Operation scan_operation();
Operation migrate_operation();
Operation wave_list_operation();
Operation wave_hold_operation();
Operation wave_open_operation();
Operation fork_operation();
Operation worker_operation();
Operation accept_operation();
std::vector<Operation> status_operations();
std::vector<Operation> comparing_operations();
std::vector<Operation> consent_operations();
std::vector<Operation> switching_operations();
std::vector<Operation> estate_operations();
std::vector<Operation> registry_operations();
std::vector<Operation> record_operations();
std::vector<Operation> bundle_operations();
std::vector<Operation> metrics_operations();

// Each of these is in the table.cpp of its folder.
std::vector<Operation> tool_operations();
std::vector<Operation> agent_operations();
std::vector<Operation> weekend_operations();
std::vector<Operation> console_operations();
}  // namespace landfall::operations
