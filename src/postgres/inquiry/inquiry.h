#pragma once
#include <memory>

#include "postgres/inquiry/names.h"
#include "rows/inquiry.h"

namespace landfall::postgres {
// Keeps one session, which it opens with `connect` when it is first asked and after it has lost one.
std::unique_ptr<rows::Inquiry> make_inquiry(std::function<Result<Connection>()> connect, Bounds bounds);
}  // namespace landfall::postgres
