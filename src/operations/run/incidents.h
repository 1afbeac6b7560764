// A verification's verdict as the detail of its event, and what is remembered and recalled from such events.
#pragma once
#include "base/json.h"
#include "control/memory.h"
#include "operations/migration.h"
#include "stages/diagnose/diagnose.h"

namespace landfall::operations {
// `after` is what was done since the verification before, such as "repair".
std::string verdict_detail(std::span<const stages::Symptom> symptoms, std::string_view after);
// Of an event that enters PASSED or FAILED. Doing it twice changes nothing.
[[nodiscard]] Result<> remember_verdict(const Migration& migration, const control::Event& event);

Json describe_incident(const control::Incident& incident);
// Why the run's last verification failed: an array, each with its kind, object, summary and explanation, and with the
// most alike incidents of other runs that the caller may see. Empty unless that failure stands.
[[nodiscard]] Result<Json> describe_failure(const Migration& migration, std::span<const control::Event> history);
}  // namespace landfall::operations
