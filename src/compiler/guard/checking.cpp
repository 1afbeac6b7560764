#include "compiler/guard/checking.h"

#include <mutex>
#include <semaphore>
#include <thread>

#include "base/deep_stack.h"
#include "compiler/guard/guard.h"

namespace landfall::guard {
namespace {
class ParserThread {
 public:
  ParserThread() {
    std::thread([this] {
      // With no room for a deep stack, every check fails.
      const Result<> failed = run_on_deep_stack([this] { serve([this] { return attempt(); }); });
      serve([&] { return failed; });
    }).detach();
  }

  Result<> run(const FunctionRef<void()>& check) {
    const std::scoped_lock lock(one_caller_);
    check_ = &check;
    asked_.release();
    answered_.acquire();
    return std::move(verdict_);
  }

 private:
  [[noreturn]] void serve(FunctionRef<Result<>()> answer) {
    while (true) {
      asked_.acquire();
      verdict_ = answer();
      answered_.release();
    }
  }

  [[nodiscard]] Result<> attempt() const {
    try {
      (*check_)();
      return {};
    } catch (const Denial& denial) {
      return std::unexpected(Error{Failure::kDenied, denial.reason, denial.hint});
    } catch (const std::exception& error) {
      return fail(Failure::kDenied, "it could not be checked: {}", error.what());
    }
  }

  std::mutex one_caller_;
  std::binary_semaphore asked_{0};
  std::binary_semaphore answered_{0};
  const FunctionRef<void()>* check_ = nullptr;
  Result<> verdict_;
};
}  // namespace

Result<> run_check(std::string_view sql, FunctionRef<void()> check) {
  if (sql.size() > kLongestSql) return fail(Failure::kDenied, "it is longer than {} bytes", kLongestSql);
  if (sql.contains('\0')) return fail(Failure::kDenied, "it holds a NUL character");
  // NOLINTNEXTLINE(cppcoreguidelines-owning-memory,cppcoreguidelines-avoid-non-const-global-variables): outlives main
  static ParserThread& thread = *new ParserThread;
  return thread.run(check);
}

bool is_listed(std::string_view word, std::string_view words) {
  return !word.empty() && !word.contains(' ') && words.contains(" " + std::string(word) + " ");
}
}  // namespace landfall::guard
