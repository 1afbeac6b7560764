#include "operations/console/stored_json.h"

#include "base/files.h"
#include "base/strings.h"
#include "operations/console/document_cache.h"

namespace landfall::operations {
namespace {
constexpr std::size_t kItemsOnPage = 50;
}  // namespace

Result<StoredDocument> stored_json(const std::string& name, const std::string& version,
                                   FunctionRef<Result<std::string>()> read) {
  static DocumentCache<simdjson::dom::document> cache;
  return cache.get(name, version, [&] -> Result<simdjson::dom::document> {
    const std::string text = LF_TRY(read());
    simdjson::dom::parser parser;
    if (const simdjson::error_code error = parser.parse(text).error(); error != simdjson::SUCCESS)
      return fail(Failure::kFailed, "could not read \"{}\": {}", name, simdjson::error_message(error));
    return std::move(parser.doc);
  });
}

Result<StoredDocument> stored_json(const std::string& path) {
  return stored_json(path, file_version(path), [&] { return read_file(path); });
}

Json copy_stored(Stored element, std::initializer_list<std::string_view> left_out) {
  if (left_out.size() == 0) return Json::parse(simdjson::minify(element));
  Json copy = Json::object();
  for (const auto [name, value] : simdjson::dom::object(element)) {
    if (!is_one_of(name, left_out)) copy[std::string(name)] = copy_stored(value);
  }
  return copy;
}

bool name_matches(std::string_view name, std::string_view search) {
  return std::ranges::contains_subrange(name, search, [](char a, char b) { return to_upper(a) == to_upper(b); });
}

Json page_of(std::size_t total, std::uint32_t page, FunctionRef<Json(std::size_t)> describe) {
  const std::size_t pages = std::max<std::size_t>(1, (total + kItemsOnPage - 1) / kItemsOnPage);
  const std::size_t shown = std::clamp<std::size_t>(page, 1, pages);
  Json described = Json::array();
  for (std::size_t index = (shown - 1) * kItemsOnPage; index < std::min(total, shown * kItemsOnPage); ++index)
    described.push_back(describe(index));
  return {{"items", std::move(described)}, {"total", total}, {"page", shown}, {"pages", pages}};
}

std::vector<Stored> matching_objects(Stored list, const Arguments& arguments) {
  const std::string search = arguments.text(kViewSearch);
  const std::string status = arguments.text(kViewStatus);
  std::vector<Stored> matching;
  for (const Stored object : simdjson::dom::array(list)) {
    if ((status.empty() || stored_text(object, "status") == status) &&
        (search.empty() || name_matches(stored_text(object, "name"), search)))
      matching.push_back(object);
  }
  return matching;
}
}  // namespace landfall::operations
