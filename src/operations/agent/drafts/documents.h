// Prose and diagrams about an estate, and what a model says that they claim.
#pragma once
#include <string>
#include <vector>

#include "base/json.h"
#include "operations/migration.h"

namespace landfall::operations {
struct Document {
  std::string name;        // its path from the folder
  std::string media_type;  // of a picture; empty for text
  std::string content;     // text is in UTF-8, with passwords hidden
};
struct Documents {
  std::vector<Document> read;
  std::vector<std::string> passed_over;  // each with its reason
};
// `path` is a file or a folder.
[[nodiscard]] Result<Documents> read_documents(const std::string& path, const std::string& encoding);

// All but the document, the quotation and the table may be empty.
struct Claim {
  std::string document;
  std::string quote;
  std::string table;
  std::string column;
  std::string type;
  std::optional<bool> nullable;
  std::string references;  // the table that a foreign key leads to
};
// Fails unless the document holds the quotation. Compares the claim with the catalog, keeps each difference as a
// finding that is marked as a model's, and returns those.
[[nodiscard]] Result<Json> check_claim(Migration& migration, const std::string& documents, const Claim& claim);
// All that the run has kept.
[[nodiscard]] Result<Json> read_model_drift(const Migration& migration);
}  // namespace landfall::operations
