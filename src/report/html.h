#pragma once
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/embedded.h"
#include "base/json.h"

namespace landfall::report {
// The report's templates, and any others that want them as partials. Each goes by its file's name up to the first dot.
// Safe from any thread.
class Templates {
 public:
  explicit Templates(std::span<const EmbeddedFile> others = {});

  [[nodiscard]] std::string render(const Json& document, std::string_view name) const;

 private:
  std::vector<EmbeddedFile> files_;
  std::unordered_set<std::string_view> words_;  // a member that no template names needs no view
};

// One self-contained page, with no script, from a template and its document: for "page", that of `build_document`.
std::string render_html(const Json& document, std::string_view name = "page");
}  // namespace landfall::report
