#include "operations/run_settings.h"

#include <re2/re2.h>

#include <filesystem>

#include "base/http/url.h"
#include "base/json.h"
#include "base/sha256.h"
#include "operations/settings.h"
#include "operations/settings_file.h"
#include "sources/registry.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
std::string absolute_path(const std::string& path) {
  const std::filesystem::path absolute = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  return absolute.has_filename() ? absolute : absolute.parent_path();
}

// Install scripts take the owner's password as a substitution variable, in statements that landfall sets aside.
bool defines_a_password(const Parameter& parameter, const std::string& entry) {
  return parameter.name == kDefine.name &&
         RE2::PartialMatch(entry, R"((?i)^[^=]*(pass|passwd|password|pwd|pw|secret)\d*=)");
}

std::vector<std::string> storable_values(const Parameter& parameter, const Arguments& arguments) {
  std::vector<std::string> values;
  for (const std::string& value : arguments.list(parameter)) {
    if (defines_a_password(parameter, value)) continue;
    values.push_back(with_path(parameter, value, [](const std::string& path) { return absolute_path(path); }));
  }
  return values;
}

std::vector<Parameter> remembered_parameters() {
  std::vector<Parameter> parameters = setting_parameters();
  parameters.push_back(kConfig);
  return parameters;
}

// A repeated flag lies over the remembered one, so only what wins counts.
Json winning_values(const std::vector<Parameter>& parameters, const Arguments& settings) {
  Json values = Json::object();
  for (const Parameter& parameter : parameters) {
    if (parameter.name == kOverrides.name || parameter.name == kPacks.name) continue;
    Arguments kept;
    kept.values[std::string(parameter.name)] = storable_values(parameter, settings);
    values[parameter.name] =
        parameter.shape == Shape::kMapping ? Json(kept.mapping(parameter)) : Json(kept.list(parameter));
  }
  return values;
}
}  // namespace

Result<std::string> remember_settings(const Arguments& flags, const std::string& settings_folder) {
  if (flags.has(kOtlpEndpoint)) LF_TRY(http::parse_url(flags.text(kOtlpEndpoint)));  // which holds no password then
  Arguments kept;
  for (const Parameter& parameter : remembered_parameters()) {
    if (flags.has(parameter)) kept.values[std::string(parameter.name)] = storable_values(parameter, flags);
  }
  if (flags.has(kSource)) kept.set(kSource, LF_TRY(source_address(flags)));
  if (flags.has(kTarget)) kept.set(kTarget, LF_TRY(target_address(flags)));
  return to_text({{"folder", absolute_path(settings_folder)}, {"flags", kept.values}});
}

Arguments recall_flags(const std::string& remembered, Arguments flags) {
  const Json json = Json::parse(remembered);
  Arguments earlier;
  for (const auto& [name, values] : json.at("flags").items()) values.get_to(earlier.values[name]);
  flags.fall_back_on(earlier, remembered_parameters());
  return flags;
}

std::string recall_folder(const std::string& remembered) { return Json::parse(remembered).at("folder"); }

Result<Arguments> recall_settings(const std::string& remembered, const Arguments& flags) {
  Arguments settings = recall_flags(remembered, flags);
  const Arguments file = LF_TRY(read_settings(settings, recall_folder(remembered)));
  settings.fall_back_on(file, setting_parameters());
  return settings;
}

std::string hash_reading_settings(const Arguments& settings) {
  return sha256(to_text(winning_values(reading_parameters(), settings)));
}

Result<std::string> hash_settings(const Arguments& settings) {
  std::vector<Parameter> parameters = conversion_parameters();
  parameters.append_range(row_parameters());
  Json shaping = winning_values(parameters, settings);
  const compiler::Options options = LF_TRY(compiler_options(settings));
  shaping[kPacks.name] = options.types.by_type;
  for (const auto& [name, content] : options.overrides) shaping[kOverrides.name][name] = sha256(content);
  return sha256(to_text(shaping));
}

std::map<std::string, std::vector<std::string>> settings_for_workers(const Arguments& settings) {
  std::map<std::string, std::vector<std::string>> values;
  for (const Parameter& parameter : reading_parameters()) {
    if (settings.has(parameter)) values[std::string(parameter.name)] = storable_values(parameter, settings);
  }
  return values;
}

Result<std::string> source_address(const Arguments& settings) {
  const std::string source = LF_TRY(sources::without_password(settings.text(kSource)));
  return names_a_path(kSource, source) ? absolute_path(source) : source;
}

Result<std::string> target_address(const Arguments& settings) {
  return settings.has(kTarget) ? targets::without_password(settings.text(kTarget)) : "";
}
}  // namespace landfall::operations
