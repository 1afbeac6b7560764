#include "operations/parameter.h"

#include <algorithm>
#include <charconv>

#include "base/strings.h"
#include "sources/live/password.h"

namespace landfall::operations {
namespace {
std::optional<std::uint32_t> parse_between(std::string_view text, std::uint32_t least, std::uint32_t most) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < least || number > most) return std::nullopt;
  return number;
}

std::optional<int> parse_count(std::string_view text) { return parse_between(text, 1, kLargestCount); }

std::optional<std::uint64_t> parse_size(std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  std::uint64_t bytes = number;
  for (const std::string_view unit : {"kB", "MB", "GB"}) {
    bytes *= 1000;
    if (error == std::errc() && bytes > 0 && equals_ignoring_case(trim({end, text.end()}), unit)) return bytes;
  }
  return std::nullopt;
}
}  // namespace

std::string flag_name(const Parameter& parameter) {
  std::string name(parameter.name);
  std::ranges::replace(name, '_', '-');
  return "--" + name;
}

bool names_a_path(const Parameter& parameter, std::string_view value) {
  return parameter.type == ValueType::kPath || (parameter.type == ValueType::kLocation && !value.contains("://"));
}

std::string with_path(const Parameter& parameter, const std::string& value,
                      FunctionRef<std::string(const std::string&)> change) {
  const std::string file = "file:";
  if (parameter.type == ValueType::kReference && value.starts_with(file))
    return file + change(value.substr(file.size()));
  return names_a_path(parameter, value) ? change(value) : value;
}

Result<> check_value(const Parameter& parameter, std::string_view value) {
  if (parameter.type == ValueType::kDocument) return {};
  if (parameter.type == ValueType::kFlag && !is_one_of(value, {"true", "false"})) {
    return fail(Failure::kBadInput, "must be true or false");
  }
  // An unset shell variable must not turn into a default, least of all for --target.
  if (value.empty()) return fail(Failure::kBadInput, "must not be empty");
  if (parameter.type == ValueType::kCount && !parse_count(value)) {
    return fail(Failure::kBadInput, "must be a whole number from 1 to {}", kLargestCount);
  }
  if (parameter.type == ValueType::kNumber || parameter.type == ValueType::kPort) {
    const std::uint32_t most = parameter.type == ValueType::kPort ? UINT16_MAX : UINT32_MAX;
    if (!parse_between(value, 0, most)) return fail(Failure::kBadInput, "must be a whole number from 0 to {}", most);
  }
  if (parameter.type == ValueType::kSize && !parse_size(value)) {
    return fail(Failure::kBadInput, "must be a whole number of kB, MB or GB, such as 50MB");
  }
  if (parameter.type == ValueType::kReference && !live::check_password_reference(value)) {
    return fail(Failure::kBadInput, "must be env:NAME, file:PATH or command:COMMAND, never the password itself");
  }
  if (parameter.shape == Shape::kMapping && (!value.contains('=') || value.starts_with('='))) {
    return fail(Failure::kBadInput, "must have the form {}", parameter.placeholder);
  }
  if (!parameter.choices.empty() && !std::ranges::contains(parameter.choices, value)) {
    return fail(Failure::kBadInput, "must be one of: {}", join(parameter.choices, ", "));
  }
  return {};
}

std::string Arguments::text(const Parameter& parameter) const {
  const std::vector<std::string> given = list(parameter);
  return given.empty() ? std::string() : given.back();
}

std::optional<int> Arguments::count(const Parameter& parameter) const { return parse_count(text(parameter)); }

std::optional<std::uint32_t> Arguments::number(const Parameter& parameter) const {
  return parse_between(text(parameter), 0, UINT32_MAX);
}

std::optional<std::uint64_t> Arguments::size(const Parameter& parameter) const { return parse_size(text(parameter)); }

std::vector<std::string> Arguments::list(const Parameter& parameter) const {
  const auto found = values.find(parameter.name);
  return found == values.end() ? std::vector<std::string>() : found->second;
}

std::map<std::string, std::string> Arguments::mapping(const Parameter& parameter) const {
  std::map<std::string, std::string> entries;
  for (const std::string& entry : list(parameter)) {
    const std::size_t equals = entry.find('=');
    entries[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return entries;
}

void Arguments::set(const Parameter& parameter, std::string value) {
  values[std::string(parameter.name)] = {std::move(value)};
}

void Arguments::fall_back_on(const Arguments& weaker, std::span<const Parameter> parameters) {
  for (const Parameter& parameter : parameters) {
    if (!weaker.has(parameter) || (has(parameter) && parameter.shape != Shape::kMapping)) continue;
    std::vector<std::string>& own = values[std::string(parameter.name)];
    own.insert_range(own.begin(), weaker.list(parameter));  // the last value of a key wins
  }
}
}  // namespace landfall::operations
