// Which operations are tools, and which of those each role has.
#pragma once
#include <string>
#include <vector>

#include "operations/operation.h"

namespace landfall::operations::tools {
struct ToolEntry {
  std::string name;
  std::string_view description;
  Operation operation;             // with its guard
  std::vector<Parameter> offered;  // what a model may set
  bool resumes = false;            // it goes on with the latest run, if there is one
};

const std::vector<ToolEntry>& every_tool();
// `role` is one of `role_names()`.
bool role_has(std::string_view role, const ToolEntry& tool);

// Whether it says where something is, or how the estate is read or converted.
bool belongs_to_operator(const Parameter& parameter);
}  // namespace landfall::operations::tools
