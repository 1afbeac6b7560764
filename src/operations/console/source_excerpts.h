#pragma once
#include <map>
#include <set>

#include "catalog/conversion.h"

namespace landfall::operations {
// Finds the source's own text for a converted object. Borrows the estate and the conversion.
class SourceExcerpts {
 public:
  struct Excerpt {
    std::string_view text;
    std::uint64_t line = 0;  // its first, in the object's file
  };

  SourceExcerpts(const catalog::Estate& estate, const catalog::Conversion& conversion);

  // The statement that defines it, or its own lines of a package. Empty for a statement that defines nothing or is
  // not understood, since that may hold rows or a password.
  [[nodiscard]] Excerpt of(const catalog::ObjectReport& object) const;

 private:
  using Line = std::pair<std::string_view, std::uint64_t>;  // in a file
  struct Statement {
    const catalog::Code* code = nullptr;
    std::vector<std::size_t> line_starts;
    bool has_members = false;
  };

  void add(const catalog::Origin& origin, bool has_members = false);

  std::map<std::pair<Line, std::uint32_t>, Statement> statements_;  // by where they start, with the column
  std::set<Line> members_;
};
}  // namespace landfall::operations
