// How the source's names become BigQuery's.
#pragma once
#include <string>
#include <string_view>

#include "compiler/schema/names.h"

namespace landfall::googlesql {
// No table of the estate has a name that starts like this; a run's own records do.
inline constexpr std::string_view kRecordPrefix = "_landfall_";

// Lower-case letters, digits and underscores, which Avro and every kind of BigQuery object take. Any other ASCII
// character becomes an underscore, and any other byte two hex digits.
std::string plain_name(std::string_view source_name);

// Hands out plain names that are distinct.
class Names {
 public:
  std::string claim(std::string_view source_name) { return scope_.claim(plain_name(source_name)); }

 private:
  schema::NameScope scope_;
};
}  // namespace landfall::googlesql
