#pragma once
#include "operations/migration.h"

namespace landfall::operations {
// Sends OpenTelemetry spans by OTLP/HTTP in JSON: one trace for the run, with a span for each state that `fresh` ends
// and for each of its activities. Their ids follow from the events, so one that is sent twice is the same span.
[[nodiscard]] Result<> export_traces(const Migration& migration, const Arguments& settings,
                                     std::span<const control::Event> fresh, std::span<const control::Event> history);
}  // namespace landfall::operations
