#include "operations/json_arguments/json_arguments.h"

#include "base/strings.h"

namespace landfall::operations {
namespace {
Json schema_of_one(const Parameter& parameter) {
  using enum ValueType;
  if (parameter.type == kFlag) return {{"type", "boolean"}};
  if (parameter.type == kCount) return {{"type", "integer"}, {"minimum", 1}, {"maximum", kLargestCount}};
  if (parameter.type == kNumber || parameter.type == kPort) return {{"type", "integer"}, {"minimum", 0}};
  Json schema = {{"type", "string"}};
  for (const std::string_view choice : parameter.choices) schema["enum"].push_back(choice);
  return schema;
}

Result<std::string> value_from_json(const Json& value, const Parameter& parameter) {
  const std::string type = schema_of_one(parameter).at("type");
  if ((type == "boolean" && value.is_boolean()) || (type == "integer" && value.is_number_integer()))
    return to_text(value);
  if (type != "string" || !value.is_string())
    return fail(Failure::kBadInput, "\"{}\" must be {} {}", parameter.name, type == "integer" ? "an" : "a", type);
  std::string text = value;
  // A C library would see only what comes before it.
  if (text.contains('\0')) return fail(Failure::kBadInput, "\"{}\" must not hold a NUL character", parameter.name);
  return text;
}

Result<std::vector<std::string>> values_from_json(const Json& given, const Parameter& parameter) {
  std::vector<std::string> values;
  if (parameter.shape == Shape::kOne) {
    values.push_back(LF_TRY(value_from_json(given, parameter)));
    return values;
  }
  const bool is_list = parameter.shape == Shape::kList;
  if (is_list ? !given.is_array() : !given.is_object())
    return fail(Failure::kBadInput, "\"{}\" must be an {}", parameter.name, is_list ? "array" : "object");
  for (const auto& [key, value] : given.items()) {
    const std::string prefix = is_list ? "" : LF_TRY(value_from_json(key, parameter)) + "=";
    values.push_back(prefix + LF_TRY(value_from_json(value, parameter)));
  }
  return values;
}
}  // namespace

Json json_schema(std::span<const Parameter> parameters) {
  Json schema = {{"type", "object"}, {"properties", Json::object()}};
  for (const Parameter& parameter : parameters) {
    Json property = schema_of_one(parameter);
    if (parameter.shape == Shape::kList) property = {{"type", "array"}, {"items", property}};
    if (parameter.shape == Shape::kMapping) property = {{"type", "object"}, {"additionalProperties", property}};
    property["description"] = parameter.summary;
    schema["properties"][std::string(parameter.name)] = std::move(property);
    if (parameter.required) schema["required"].push_back(parameter.name);
  }
  schema["additionalProperties"] = false;
  return schema;
}

Result<Arguments> arguments_from_json(const Json& object, std::span<const Parameter> parameters) {
  if (!object.is_object()) return fail(Failure::kBadInput, "the arguments must be a JSON object");
  Arguments arguments;
  for (const auto& [name, value] : object.items()) {
    const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
    if (parameter == parameters.end()) {
      std::vector<std::string_view> names;
      for (const Parameter& known : parameters) names.push_back(known.name);
      return with_hint(fail(Failure::kBadInput, "there is no argument \"{:.64}\"", name),
                       names.empty() ? "It takes none." : std::format("The arguments are: {}.", join(names, ", ")));
    }
    if (value.is_null()) continue;
    std::vector<std::string> values = LF_TRY(values_from_json(value, *parameter));
    if (!values.empty()) arguments.values[name] = std::move(values);
  }
  return arguments;
}
}  // namespace landfall::operations
