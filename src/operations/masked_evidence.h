// A run's evidence as one caller may see it.
#pragma once
#include "base/json.h"
#include "operations/masking.h"
#include "operations/migration.h"

namespace landfall::operations {
// Masks the findings, samples and notices of a report's document, or of any part of one.
void mask_document(Json& document, const Mask& mask);
// The run's report. Denies if it has none.
[[nodiscard]] Result<Json> masked_report(const Migration& migration, const Mask& mask);

// Keeps, for masks, each table's columns and which of them the verification's samples show to be personal.
[[nodiscard]] Result<> keep_columns(const Migration& migration, const stages::Plan& plan,
                                    const stages::Verification* verification = nullptr);

// Its counts, digests and verdicts as JSON, with no value from a row. An approval names this text's hash.
std::string verification_without_rows(stages::Verification verification);
}  // namespace landfall::operations
