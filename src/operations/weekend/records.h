// What these commands keep of a run, and share among themselves.
#pragma once
#include "base/json.h"
#include "control/clock.h"
#include "operations/weekend/hooks.h"

namespace landfall::operations {
namespace evidence {
inline constexpr std::string_view kLogMark = "log_mark";
inline constexpr std::string_view kLag = "lag";
inline constexpr std::string_view kRehearsal = "rehearsal";
inline constexpr std::string_view kComparison = "comparison";
inline constexpr std::string_view kWayBack = "way_back";  // while changes are recorded
inline constexpr std::string_view kWayBackScript = "way_back_script";
}  // namespace evidence

inline constexpr Parameter kInto{"into", ValueType::kConnection, "URL",
                                 "The database of the rehearsal (default: a private PostgreSQL in the workspace)"};

// Null if the run has no such document.
[[nodiscard]] Result<Json> kept_json(const Migration& migration, std::string_view name);
// A file at the top of the workspace.
std::string workspace_file(const Migration& migration, std::string_view name);
// Denies unless the run has been loaded and is not yet live.
[[nodiscard]] Result<> require_loaded(const Migration& migration, std::string_view verb);

// Null if another process follows this estate.
[[nodiscard]] Result<std::unique_ptr<control::Lock>> lock_for_following(const Migration& migration);
bool is_being_followed(const Migration& migration);
// Fails with the administrator's script unless the source is ready. Returns the position.
[[nodiscard]] Result<std::string> mark_source(Migration& migration, rows::Source& source);
// A position from before the load; empty if there is none.
[[nodiscard]] Result<std::string> start_of_log(const Migration& migration);
// Adds the chain to the verification, and leaves the run at the gate with no approval.
[[nodiscard]] Result<> return_to_gate(Migration& migration, bool even_if_unchanged);

// Connects to the run's rehearsal, or to where one is to be made.
[[nodiscard]] Result<std::unique_ptr<rows::Target>> open_rehearsal(const Migration& migration, const std::string& url);

Operation follow_operation();
Operation rehearse_operation();
Operation compare_operation();
Operation close_operation();
}  // namespace landfall::operations
