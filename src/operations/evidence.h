// The documents that a run keeps in the store.
#pragma once
#include <string_view>

namespace landfall::operations::evidence {
inline constexpr std::string_view kSettings = "settings";  // from `remember_settings`
inline constexpr std::string_view kSettingsHash = "settings_hash";
inline constexpr std::string_view kReadingHash = "reading_hash";  // of the settings that a run cannot take a change of
inline constexpr std::string_view kEarlierSettings = "earlier_settings";  // while a revision may yet be refused
inline constexpr std::string_view kRequest = "request";                   // the --request-id that started the run
inline constexpr std::string_view kNextPlan = "next_plan";                // until the target has taken it on
inline constexpr std::string_view kUnbuilt = "unbuilt";  // not empty until staging has all of a revised plan
inline constexpr std::string_view kItems = "items";      // left for review
inline constexpr std::string_view kAdvice = "advice";
inline constexpr std::string_view kLineage = "lineage";
inline constexpr std::string_view kWorkHours = "work_hours";
inline constexpr std::string_view kReport = "report";
inline constexpr std::string_view kMonitoring = "monitoring";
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
