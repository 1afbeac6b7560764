// Pages from the large JSON files of a workspace, at a cost that follows the page and not the file.
#pragma once
#include <simdjson.h>

#include <memory>

#include "base/json.h"
#include "operations/console/view_parameters.h"

namespace landfall::operations {
// Throws if it is asked for a member that it lacks, which `invoke` reports.
using Stored = simdjson::dom::element;

// Its elements last as long as it does.
using StoredDocument = std::shared_ptr<const simdjson::dom::document>;

// Read and parsed once for each version.
[[nodiscard]] Result<StoredDocument> stored_json(const std::string& name, const std::string& version,
                                                 FunctionRef<Result<std::string>()> read);
[[nodiscard]] Result<StoredDocument> stored_json(const std::string& path);

// Leaves those members out of the outermost object.
Json copy_stored(Stored element, std::initializer_list<std::string_view> left_out = {});
inline std::string_view stored_text(Stored object, std::string_view member) { return object[member].get_string(); }

// An empty `search` is in every name.
bool name_matches(std::string_view name, std::string_view search);

// {"items", "total", "page", "pages"}. A page past the end is the last one.
Json page_of(std::size_t total, std::uint32_t page, FunctionRef<Json(std::size_t)> describe);
inline Json page_of(std::span<const Stored> items, std::uint32_t page, Json (*describe)(Stored)) {
  return page_of(items.size(), page, [&](std::size_t index) { return describe(items[index]); });
}
// Those whose "name" and "status" are as the arguments ask.
std::vector<Stored> matching_objects(Stored list, const Arguments& arguments);
}  // namespace landfall::operations
