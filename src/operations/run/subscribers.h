// What acts on a run's events: the memory of incidents, outside agents, and the exporter of traces.
#pragma once
#include "control/deliveries.h"

namespace landfall::operations {
class Migration;

// Fails only if the store does. What a subscriber cannot take becomes a dead letter, and the caller is told.
[[nodiscard]] Result<> deliver_events(const Migration& migration, control::Letters which = control::Letters::kNew);
}  // namespace landfall::operations
