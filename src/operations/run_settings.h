// A run remembers the flags that it began with and where its settings file is, so that later commands, from any
// folder, read the source as it did and notice when a setting or an override has changed.
#pragma once
#include <string>

#include "operations/parameter.h"

namespace landfall::operations {
// The flags as text to store, with absolute paths and no password.
[[nodiscard]] Result<std::string> remember_settings(const Arguments& flags, const std::string& settings_folder);
// `flags`, then the remembered ones.
Arguments recall_flags(const std::string& remembered, Arguments flags);
std::string recall_folder(const std::string& remembered);
// Those, then what the run's settings file says now.
[[nodiscard]] Result<Arguments> recall_settings(const std::string& remembered, const Arguments& flags);

// Of every setting and override that shapes the plan.
[[nodiscard]] Result<std::string> hash_settings(const Arguments& settings);
// Of those that a run cannot take a change of.
std::string hash_reading_settings(const Arguments& settings);
// Those that say how the source is read, with no password.
std::map<std::string, std::vector<std::string>> settings_for_workers(const Arguments& settings);

// The endpoints as a run records them. The target is empty for the private cluster.
[[nodiscard]] Result<std::string> source_address(const Arguments& settings);
[[nodiscard]] Result<std::string> target_address(const Arguments& settings);
}  // namespace landfall::operations
