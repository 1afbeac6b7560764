#pragma once
#include "sources/inquiry/inquiry.h"

namespace landfall::oracle {
// Its queries must have passed `guard::check_oracle_query`.
[[nodiscard]] Result<std::unique_ptr<rows::Inquiry>> open_inquiry(std::string_view url,
                                                                  const sources::SourceSettings& settings);
}  // namespace landfall::oracle
