// Free queries on a live source.
#pragma once
#include <memory>

#include "rows/inquiry.h"
#include "sources/settings.h"

namespace landfall::sources {
// Nothing for a source whose SQL landfall does not parse, and for an export.
std::optional<catalog::Dialect> dialect_of_queries(std::string_view location);

// For a source that has such a dialect. It holds no snapshot and no lock between questions.
[[nodiscard]] Result<std::unique_ptr<rows::Inquiry>> open_inquiry(std::string_view location,
                                                                  const SourceSettings& settings);
}  // namespace landfall::sources
