// What the guards of both dialects share.
#pragma once
#include <string_view>

#include "base/function_ref.h"
#include "base/result.h"

namespace landfall::guard {
// Ends the check. Only `run_check` catches it.
struct Denial {
  std::string reason;
  std::string hint;
};

template <class... Args>
[[noreturn]] void deny(std::format_string<Args...> reason, Args&&... args) {
  throw Denial{std::format(reason, std::forward<Args>(args)...)};
}

// Denies text that is too long or holds a NUL, and otherwise runs `check` on the one thread that parses. The parsers
// recurse, so its stack is deep; and libpg_query leaks a thread-local key for each thread that it has ever run on.
[[nodiscard]] Result<> run_check(std::string_view sql, FunctionRef<void()> check);

// Whether `word` is among the blank-separated `words`, which begin and end with a blank.
bool is_listed(std::string_view word, std::string_view words);
}  // namespace landfall::guard
