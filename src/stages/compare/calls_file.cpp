#include "stages/compare/calls_file.h"

#include <yaml-cpp/yaml.h>

#include "base/files.h"
#include "base/strings.h"

namespace landfall::stages {
namespace {
using Kind = rows::TrialArgument::Kind;

class CallsReader {
 public:
  explicit CallsReader(const std::string& path) : path_(path) {}

  Result<CallsFile> read(const YAML::Node& root) {
    LF_TRY(check_keys(root, {"calls", "ignore"}));
    CallsFile file{.ignored = LF_TRY(texts(root["ignore"]))};
    for (const YAML::Node& call : LF_TRY(items(root["calls"]))) file.calls.push_back(LF_TRY(read_call(call)));
    return file;
  }

 private:
  [[nodiscard]] std::string place(const YAML::Node& node) const {
    return std::format("{}:{}", path_, std::max(node.Mark().line, 0) + 1);
  }
  [[nodiscard]] std::unexpected<Error> fault(const YAML::Node& node, std::string_view message) const {
    return fail(Failure::kBadInput, "{}: {}", place(node), message);
  }

  Result<> check_keys(const YAML::Node& node, std::initializer_list<std::string_view> known) const {
    if (!node.IsMap()) return fault(node, std::format("expected a mapping with the keys {}", join(known, ", ")));
    std::vector<std::string> seen;
    for (const auto& entry : node) {
      const std::string& key = entry.first.Scalar();
      if (!is_one_of(key, known))
        return fault(entry.first, std::format("the key \"{}\" is not one of {}", key, join(known, ", ")));
      if (std::ranges::contains(seen, key))
        return fault(entry.first, std::format("the key \"{}\" is given twice", key));
      seen.push_back(key);
    }
    return {};
  }

  Result<std::vector<YAML::Node>> items(const YAML::Node& node) const {
    if (!node || node.IsNull()) return {};
    if (!node.IsSequence()) return fault(node, "expected a list");
    return std::vector<YAML::Node>(node.begin(), node.end());
  }

  Result<std::string> text(const YAML::Node& node) const {
    if (!node) return "";
    if (!node.IsScalar() || node.Scalar().contains('\0')) return fault(node, "expected text");
    return node.Scalar();
  }

  Result<std::vector<std::string>> texts(const YAML::Node& node) const {
    std::vector<std::string> found;
    for (const YAML::Node& item : LF_TRY(items(node))) found.push_back(LF_TRY(text(item)));
    return found;
  }

  Result<rows::TrialArgument> read_argument(const YAML::Node& node) const {
    if (node.IsNull()) return {};
    if (node.IsScalar()) {
      std::string digits;
      const bool is_number = node.Tag() != "!" && rows::parse_decimal(node.Scalar(), digits);
      return rows::TrialArgument{is_number ? Kind::kNumber : Kind::kText, LF_TRY(text(node))};
    }
    LF_TRY(check_keys(node, {"date", "out"}));
    if (node.size() != 1) return fault(node, "expected either date or out");
    if (node["date"]) return rows::TrialArgument{Kind::kTimestamp, LF_TRY(text(node["date"]))};
    const std::string type = LF_TRY(text(node["out"]));
    if (!is_one_of(type, {"number", "text", "date"})) return fault(node, "out must be number, text or date");
    return rows::TrialArgument{type == "number" ? Kind::kNumber : (type == "text" ? Kind::kText : Kind::kTimestamp), "",
                               true};
  }

  Result<ListedCall> read_call(const YAML::Node& node) const {
    LF_TRY(check_keys(node, {"name", "routine", "arguments", "source", "target", "writes", "exercises"}));
    ListedCall call{place(node), LF_TRY(text(node["name"])), LF_TRY(text(node["routine"]))};
    for (const YAML::Node& argument : LF_TRY(items(node["arguments"])))
      call.arguments.push_back(LF_TRY(read_argument(argument)));
    call.source = trim(LF_TRY(text(node["source"])));
    call.target = trim(LF_TRY(text(node["target"])));
    call.writes = LF_TRY(texts(node["writes"]));
    call.exercises = LF_TRY(texts(node["exercises"]));
    if (call.routine.empty() && (call.source.empty() || call.target.empty()))
      return fault(node, "a call needs a routine, or else both a source and a target statement");
    return call;
  }

  const std::string& path_;
};
}  // namespace

Result<CallsFile> read_calls_file(const std::string& path) {
  constexpr std::size_t kLargestFile = std::size_t{4} << 20;
  const std::string text = LF_TRY(read_file(path));
  if (text.size() > kLargestFile) return fail(Failure::kBadInput, "{} is larger than 4 MB", path);
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(text);
    if (documents.size() != 1)
      return fail(Failure::kBadInput, "{} must hold one YAML document, with a list of calls", path);
    return CallsReader(path).read(documents.front());
  } catch (const YAML::Exception& error) {
    return fail(Failure::kBadInput, "{}:{}: {}", path, error.mark.line + 1, error.msg);
  }
}
}  // namespace landfall::stages
