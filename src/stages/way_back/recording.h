#pragma once
#include "stages/way_back/way_back.h"

namespace landfall::stages {
// Fails, saying so, if the target cannot record. Borrows the area.
[[nodiscard]] Result<rows::Recorder*> recorder_of(rows::StagingArea& area);
}  // namespace landfall::stages
