#pragma once
#include <span>

#include "operations/operation.h"

namespace landfall::frontends {
// The operation table, and then the commands that start another front end, which that table cannot know.
std::span<const operations::Operation> every_command();
}  // namespace landfall::frontends
