#pragma once
#include <string>

#include "control/policy.h"
#include "operations/parameter.h"

namespace landfall::operations {
// Reads the file that `given` names with --config, or else landfall.yaml in `folder` if there is one. Adds the folder
// overrides/ from beside it if that exists. Paths in the file start from its own folder. An unknown or repeated key,
// a value of the wrong shape or a password is an error that names the line and quotes no value.
[[nodiscard]] Result<Arguments> read_settings(const Arguments& given, const std::string& folder = "");

struct SettingsFile {
  std::string path;  // absolute; empty if there is no file
  std::string estate = "default";
  Arguments settings;
  control::Governance governance;
  std::string governance_text;
};
// The same, with the rest of the file.
[[nodiscard]] Result<SettingsFile> read_settings_file(const Arguments& given, const std::string& folder = "");
}  // namespace landfall::operations
