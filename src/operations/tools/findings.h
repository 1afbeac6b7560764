// What a conversion found, in few words.
#pragma once
#include "catalog/conversion.h"
#include "operations/outcome.h"

namespace landfall::operations::tools {
// Whether the report is of the object with that whole name, or of a member of it.
bool is_of_object(const catalog::ObjectReport& report, std::string_view name);

// One item for each object that is left for review or refused.
std::vector<Json> list_unfinished(const catalog::Conversion& conversion);
// Adds the status of one object and of those of its members that are unfinished, as "conversion".
void add_findings_of(Outcome& outcome, const catalog::Conversion& conversion, std::string_view name);
}  // namespace landfall::operations::tools
