// A run as short records that an answer can cite, and a search among them.
#pragma once
#include <string>
#include <vector>

#include "operations/masking.h"
#include "operations/migration.h"

namespace landfall::operations {
struct Record {
  std::string id;  // its kind and a number, such as "table-3"
  std::string text;
};

// Reads only the workspace.
[[nodiscard]] Result<std::vector<Record>> records_of(const Migration& migration, const Mask& mask);
// The best come first, by BM25. Each shares a word with the question.
std::vector<const Record*> search_records(const std::vector<Record>& records, std::string_view question,
                                          std::size_t most);
}  // namespace landfall::operations
