// Reads the members of Google's JSON by path, such as "/status/state". A missing one, or one of another type, is empty.
#pragma once
#include <charconv>

#include "base/json.h"

namespace landfall::bigquery {
inline const Json& member_at(const Json& json, const char* path) {
  static const Json kNothing;
  const Json::json_pointer pointer(path);
  return json.is_object() && json.contains(pointer) ? json.at(pointer) : kNothing;
}

inline std::string text_at(const Json& json, const char* path) {
  const Json& member = member_at(json, path);
  return member.is_string() ? member.get<std::string>() : "";
}

// Google writes 64-bit numbers as strings.
inline std::uint64_t count_at(const Json& json, const char* path) {
  if (const Json& member = member_at(json, path); member.is_number_unsigned()) return member.get<std::uint64_t>();
  const std::string text = text_at(json, path);
  std::uint64_t count = 0;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return count;
}

// A discarded value, which has no members, if it is malformed or nests deeper than any of Google's.
inline Json parse_reply(std::string_view text) {
  constexpr int kDeepest = 100;
  return Json::parse(text, [](int depth, Json::parse_event_t, Json&) { return depth <= kDeepest; }, false);
}
}  // namespace landfall::bigquery
