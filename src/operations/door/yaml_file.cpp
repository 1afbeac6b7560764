#include "operations/door/yaml_file.h"

#include <re2/re2.h>

#include <set>

#include "base/files.h"
#include "base/strings.h"

namespace landfall::operations {
Result<YamlFile> YamlFile::parse(std::string name, std::string text) {
  constexpr std::size_t kLargestFile = std::size_t{8} << 20;
  if (text.size() > kLargestFile) return fail(Failure::kBadInput, "{}: the file is larger than 8 MB", name);
  // YAML lets a lone CR end a line, but yaml-cpp would run a comment on past it.
  if (text.contains('\r')) RE2::GlobalReplace(&text, "\r\n?", "\n");
  std::vector<YAML::Node> documents;
  try {
    documents = YAML::LoadAll(text);
  } catch (const YAML::Exception& error) {
    return fail(Failure::kBadInput, "{}:{}: this is not valid YAML: {}", name, error.mark.line + 1, error.msg);
  }
  const bool is_empty = documents.empty() || documents[0].IsNull();
  YamlFile file(std::move(name), is_empty ? YAML::Node(YAML::NodeType::Map) : documents[0]);
  if (documents.size() > 1) return file.fault(documents[1], "the file holds more than one YAML document");
  if (!file.root_.IsMap()) return file.fault(file.root_, "expected lines of the form \"setting: value\"");
  return file;
}

Result<YamlFile> YamlFile::read(const std::string& path) { return parse(path, LF_TRY(read_file(path))); }

std::unexpected<Error> YamlFile::fault(const YAML::Node& node, std::string_view message) const {
  return fail(Failure::kBadInput, "{}:{}: {}", name_, std::max(node.Mark().line, 0) + 1, message);
}

Result<> YamlFile::check_mapping(const YAML::Node& node, std::string_view what,
                                 std::span<const std::string_view> known) const {
  if (!node.IsMap())
    return fault(node, std::format(R"("{}" must hold indented lines of the form "name: value")", what));
  std::set<std::string> seen;
  for (const auto& entry : node) {
    const std::string& key = entry.first.Scalar();
    if (!seen.insert(key).second) return fault(entry.first, std::format("\"{}\" is given twice", key));
    if (known.empty() || std::ranges::contains(known, key)) continue;
    return with_hint(fault(entry.first, std::format("unknown setting \"{}\"", key)),
                     std::format("The settings are: {}.", join(known, ", ")));
  }
  return {};
}

Result<std::string> YamlFile::text(const YAML::Node& node, std::string_view what) const {
  if (!node) return fault(root_, std::format("\"{}\" is missing", what));
  if (node.IsScalar() && !node.Scalar().empty()) return node.Scalar();
  return fault(node, std::format("\"{}\" needs a single value here", what));
}

Result<std::vector<YAML::Node>> YamlFile::items(const YAML::Node& node, std::string_view what) const {
  if (!node) return {};
  if (node.IsNull()) return fault(node, std::format("\"{}\" needs a value or a list", what));
  if (!node.IsSequence()) return std::vector{node};
  return std::vector<YAML::Node>(node.begin(), node.end());
}

Result<std::vector<std::string>> YamlFile::texts(const YAML::Node& node, std::string_view what) const {
  std::vector<std::string> values;
  for (const YAML::Node& item : LF_TRY(items(node, what))) values.push_back(LF_TRY(text(item, what)));
  return values;
}

Result<std::uint8_t> YamlFile::choice(const YAML::Node& node, std::string_view what,
                                      std::span<const std::string_view> choices) const {
  const std::string word = LF_TRY(text(node, what));
  const auto found = std::ranges::find_if(choices, [&](std::string_view it) { return equals_ignoring_case(it, word); });
  if (found != choices.end()) return found - choices.begin();
  return fault(node, std::format("\"{}\" must be one of: {}", what, join(choices, ", ")));
}

Result<int> YamlFile::number(const YAML::Node& node, std::string_view what, int least, int most) const {
  if (int value = 0; YAML::convert<int>::decode(node, value) && value >= least && value <= most) return value;
  return fault(node, std::format("\"{}\" must be a whole number from {} to {}", what, least, most));
}
}  // namespace landfall::operations
