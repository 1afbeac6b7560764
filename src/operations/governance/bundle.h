// A run's evidence as a folder that holds no value from a row, and that can be checked with nothing else at hand.
#pragma once
#include "operations/operation.h"

namespace landfall::operations::bundle {
inline constexpr int kFormat = 1;
inline constexpr std::string_view kSums = "SHA256SUMS";  // as sha256sum writes it; its own hash names the bundle
inline constexpr std::string_view kRecord = "run.json";
inline constexpr std::string_view kCode = "code.json";
inline constexpr std::string_view kVerification = "verification.json";
inline constexpr std::string_view kAudit = "audit.jsonl";
inline constexpr std::string_view kReport = "report.html";

// The operation "evidence verify".
Operation checking_operation();
}  // namespace landfall::operations::bundle
