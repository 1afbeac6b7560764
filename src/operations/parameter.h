// Parameters as data, so that every front end and the settings file offer and check them in the same way.
#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "base/result.h"

namespace landfall::operations {
enum class ValueType : std::uint8_t {
  kFlag,   // "true" or "false"
  kCount,  // a whole number from 1 to kLargestCount
  kSize,   // bytes, such as "32MB"
  kText,
  kPath,
  kLocation,    // a path or a URL
  kConnection,  // may hold a password
  kReference,   // to a password
  kNumber,      // a whole number from 0
  kPort,        // from 0, which is any free one, to 65535
  kDocument,    // text that may be long or empty; only its hash is audited
};
inline constexpr int kLargestCount = 256;

enum class Shape : std::uint8_t {
  kOne,
  kList,
  kMapping,  // each value is "KEY=VALUE"
};

struct Parameter {
  std::string_view name;  // in snake_case; on the command line, --kebab-case
  ValueType type = ValueType::kText;
  std::string_view placeholder;  // stands for the value in help, such as "DIR"
  std::string_view summary;
  Shape shape = Shape::kOne;
  std::span<const std::string_view> choices;  // empty: any value
  bool required = false;
  bool positional = false;
};

// "--date-format"
std::string flag_name(const Parameter& parameter);
bool names_a_path(const Parameter& parameter, std::string_view value);
// The value with the path in it, if it has one, as `change` makes it.
std::string with_path(const Parameter& parameter, const std::string& value,
                      FunctionRef<std::string(const std::string&)> change);
// The error says what was expected, as in "must be one of: refuse, dblink", and never quotes the value.
[[nodiscard]] Result<> check_value(const Parameter& parameter, std::string_view value);

// Values by parameter name. The accessors expect values that have passed `check_value`.
struct Arguments {
  std::map<std::string, std::vector<std::string>, std::less<>> values;

  [[nodiscard]] bool has(const Parameter& parameter) const { return values.contains(parameter.name); }
  [[nodiscard]] bool is_on(const Parameter& flag) const { return text(flag) == "true"; }
  // Empty if it was not given.
  [[nodiscard]] std::string text(const Parameter& parameter) const;
  [[nodiscard]] std::optional<int> count(const Parameter& parameter) const;
  // Of a number or a port.
  [[nodiscard]] std::optional<std::uint32_t> number(const Parameter& parameter) const;
  [[nodiscard]] std::optional<std::uint64_t> size(const Parameter& parameter) const;
  [[nodiscard]] std::vector<std::string> list(const Parameter& parameter) const;
  [[nodiscard]] std::map<std::string, std::string> mapping(const Parameter& parameter) const;

  void set(const Parameter& parameter, std::string value);
  // Takes from `weaker` those of `parameters` that are missing here. Mappings are merged key by key.
  void fall_back_on(const Arguments& weaker, std::span<const Parameter> parameters);
};
}  // namespace landfall::operations
