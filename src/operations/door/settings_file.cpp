#include "operations/settings_file.h"

#include <filesystem>

#include "base/http/url.h"
#include "control/redact.h"
#include "control/workspace.h"
#include "operations/door/governance_file.h"
#include "operations/door/yaml_file.h"
#include "operations/settings.h"
#include "sources/registry.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
class SettingsReader {
 public:
  SettingsReader(const YamlFile& yaml, std::filesystem::path file) : yaml_(yaml), file_(std::move(file)) {}

  [[nodiscard]] Result<Arguments> read() const {
    static const std::vector<Parameter> kKnown = setting_parameters();
    std::vector<std::string_view> keys;
    for (const Parameter& parameter : kKnown) keys.push_back(parameter.name);
    keys.append_range(kGovernanceKeys);
    keys.emplace_back("pack");
    LF_TRY(yaml_.check_mapping(yaml_.root(), "", keys));
    Arguments arguments;
    for (const auto& entry : yaml_.root()) {
      const std::string key = entry.first.Scalar() == "pack" ? std::string(kPacks.name) : entry.first.Scalar();
      const auto parameter = std::ranges::find(kKnown, key, &Parameter::name);
      if (parameter == kKnown.end() || entry.second.IsNull()) continue;
      if (arguments.has(*parameter)) return yaml_.fault(entry.first, R"("pack" and "packs" are one setting)");
      arguments.values[key] = LF_TRY(read_values(*parameter, entry.second));
    }
    return arguments;
  }

 private:
  Result<std::vector<std::string>> read_values(const Parameter& parameter, const YAML::Node& node) const {
    std::vector<std::string> values;
    if (parameter.shape == Shape::kMapping) {
      LF_TRY(yaml_.check_mapping(node, parameter.name));
      for (const auto& entry : node)
        values.push_back(LF_TRY(read_value(parameter, entry.second, entry.first.Scalar() + "=")));
    } else if (parameter.shape == Shape::kList && node.IsSequence()) {
      for (const auto& item : node) values.push_back(LF_TRY(read_value(parameter, item)));
    } else {
      values.push_back(LF_TRY(read_value(parameter, node)));
    }
    return values;
  }

  Result<std::string> read_value(const Parameter& parameter, const YAML::Node& node,
                                 const std::string& prefix = "") const {
    if (parameter.name == kRules.name && node.IsNull()) return prefix + "null";  // a choice, though YAML reads no word
    if (!node.IsScalar()) return bad_value(parameter, node, "needs a single value here");
    std::string value = prefix + node.Scalar();
    if (bool truth = false; parameter.type == ValueType::kFlag && YAML::convert<bool>::decode(node, truth))
      value = truth ? "true" : "false";
    if (auto checked = check_value(parameter, value); !checked)
      return bad_value(parameter, node, checked.error().message);
    if (parameter.type == ValueType::kConnection) {
      const bool is_store = parameter.name == kStore.name;
      if (is_store && !value.starts_with("postgres")) return bad_value(parameter, node, "must be a postgresql:// URL");
      LF_TRY(check_address(node, targets::without_password(node.Scalar()), parameter.name,
                           "Take it out of this file and put it in PGPASSWORD or ~/.pgpass."));
    }
    if (parameter.name == kOtlpEndpoint.name)
      LF_TRY(check_address(node, http::parse_url(value).transform([](const http::Url& url) { return url.origin; }),
                           "collector's address",
                           "Take it out of this file and say in \"otlp_authorization\" where it is."));
    if (const auto named = control::check_name("\"estate\"", value); parameter.name == kEstate.name && !named)
      return yaml_.fault(node, named.error().message);
    if (parameter.type == ValueType::kLocation && !names_a_path(parameter, value)) {
      LF_TRY(check_address(node, sources::without_password(node.Scalar()), "source",
                           "Take it out of this file and say in \"source_password\" where it is, such as env:NAME."));
    }
    return with_path(parameter, value, [&](const std::string& path) { return (file_.parent_path() / path).string(); });
  }

  // `url` is what the reader of that end made of the node.
  Result<> check_address(const YAML::Node& node, const Result<std::string>& url, std::string_view end,
                         std::string advice) const {
    if (!url) return with_hint(yaml_.fault(node, url.error().message), url.error().hint);
    if (control::redact(node.Scalar()) == node.Scalar()) return {};
    return with_hint(yaml_.fault(node, std::format("the {} holds a password", end)), std::move(advice));
  }

  [[nodiscard]] std::unexpected<Error> bad_value(const Parameter& parameter, const YAML::Node& node,
                                                 std::string_view expected) const {
    return yaml_.fault(node, std::format("\"{}\" {}", parameter.name, expected));
  }

  const YamlFile& yaml_;
  std::filesystem::path file_;
};
}  // namespace

Result<SettingsFile> read_settings_file(const Arguments& given, const std::string& folder) {
  namespace fs = std::filesystem;
  const fs::path path = given.has(kConfig) ? fs::path(given.text(kConfig)) : fs::path(folder) / kSettingsFileName;
  std::error_code ignored;
  SettingsFile file;
  if (given.has(kConfig) || fs::exists(path, ignored)) {
    const YamlFile yaml = LF_TRY(YamlFile::read(path));
    file.path = fs::weakly_canonical(path, ignored);
    file.settings = LF_TRY(SettingsReader(yaml, path).read());
    if (file.settings.has(kEstate)) file.estate = file.settings.text(kEstate);
    file.governance = LF_TRY(read_governance(yaml));
    file.governance_text = governance_text(yaml);
  }
  const fs::path overrides = path.parent_path() / kOverrides.name;
  if (!file.settings.has(kOverrides) && fs::is_directory(overrides, ignored)) file.settings.set(kOverrides, overrides);
  return file;
}

Result<Arguments> read_settings(const Arguments& given, const std::string& folder) {
  return LF_TRY(read_settings_file(given, folder)).settings;
}
}  // namespace landfall::operations
