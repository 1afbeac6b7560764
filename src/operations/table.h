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
Operation status_operation();
Operation verify_operation();
Operation repair_operation();
Operation worker_operation();
Operation approve_operation();
Operation cutover_operation();
Operation rollback_operation();
Operation discard_operation();
Operation stop_operation();
Operation audit_verify_operation();

// Each of these is in the table.cpp of its folder.
std::vector<Operation> tool_operations();
std::vector<Operation> agent_operations();
std::vector<Operation> weekend_operations();
std::vector<Operation> console_operations();
}  // namespace landfall::operations
