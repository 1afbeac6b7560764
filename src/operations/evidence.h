// The documents that a run keeps in the store.
#pragma once
#include <string_view>

namespace landfall::operations::evidence {
inline constexpr std::string_view kSettings = "settings";  // from `remember_settings`
inline constexpr std::string_view kSettingsHash = "settings_hash";
inline constexpr std::string_view kTypesFromData = "types_from_data";
inline constexpr std::string_view kPlan = "plan";
inline constexpr std::string_view kColumns = "columns";    // of each table, and which are personal
inline constexpr std::string_view kSnapshot = "snapshot";  // of the source, while work at it is unfinished
inline constexpr std::string_view kSpace = "space";
inline constexpr std::string_view kRepair = "repair";
inline constexpr std::string_view kLoad = "load";
inline constexpr std::string_view kVerification = "verification";
inline constexpr std::string_view kBrief = "brief";      // from `abridge`; small, so that `status` is quick
inline constexpr std::string_view kClient = "client";    // the command that opens the target
inline constexpr std::string_view kProblem = "problem";  // why the last command on the run stopped
inline constexpr std::string_view kCutover = "cutover";
inline constexpr std::string_view kRollback = "rollback";
}  // namespace landfall::operations::evidence
