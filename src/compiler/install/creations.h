#pragma once
#include <set>

#include "catalog/conversion.h"

namespace landfall::install {
// What a person's PostgreSQL leaves in the catalog. A name with no schema is in `home`. Empty unless the text does
// nothing but define objects in `schemas`, and comment on them or grant them.
std::vector<catalog::Creation> creations_of(const std::string& sql, const std::string& home,
                                            const std::set<std::string>& schemas);
}  // namespace landfall::install
