// Another team's agent: a program that serves the tool "assess_impact" over MCP.
#pragma once
#include "operations/run/advice.h"

namespace landfall::operations {
// Runs the very bytes that the card pins, confined, for at most the card's time, and shows it only what the card's
// rights name. What it answers is kept as advice.
[[nodiscard]] Result<> consult(const Migration& migration, const control::Offer& offer);
}  // namespace landfall::operations
