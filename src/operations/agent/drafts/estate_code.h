// A run's estate, converted again under its live names, which are those that a draft is written with.
#pragma once
#include <string>
#include <vector>

#include "compiler/options.h"
#include "operations/migration.h"

namespace landfall::operations {
// A view, routine, trigger or type, which an override can replace.
struct CodeObject {
  std::size_t index = 0;  // into `Conversion::objects`
  std::string source;
  std::string converted;  // its placeholder if it is refused; empty if it has none

  [[nodiscard]] bool is_autonomous() const;
};

struct EstateCode {
  const catalog::Estate* estate = nullptr;  // the migration's
  compiler::Options options;
  catalog::Conversion conversion;
  std::vector<CodeObject> objects;  // none unless the source is Oracle

  [[nodiscard]] const catalog::ObjectReport& report(const CodeObject& object) const {
    return conversion.objects[object.index];
  }
};

// With the run's settings as they are now.
[[nodiscard]] Result<EstateCode> convert_estate(Migration& migration);

// What a sandbox finds wrong with those steps for which `matters` holds. No other step there runs any code.
struct SandboxVerdict {
  std::vector<std::string> faults;
  bool bodies_were_checked = false;
};
[[nodiscard]] Result<SandboxVerdict> try_in_sandbox(catalog::Conversion conversion,
                                                    FunctionRef<bool(const catalog::Step&)> matters);
}  // namespace landfall::operations
