// What a user may say about a target besides its URL.
#pragma once
#include "operations/parameter.h"
#include "targets/settings.h"

namespace landfall::operations {
inline constexpr Parameter kTargetCredentials{
    "target_credentials", ValueType::kReference, "REF",
    "Where BigQuery's key or access token is: env:NAME, file:PATH or command:COMMAND"};
inline constexpr Parameter kMaxBytesBilled{"max_bytes_billed", ValueType::kSize, "SIZE",
                                           "The most that BigQuery may bill one command for (default: 1000GB)"};

inline targets::TargetSettings target_settings(const Arguments& settings) {
  return {settings.text(kTargetCredentials),
          settings.size(kMaxBytesBilled).value_or(targets::TargetSettings::kDefaultMostBytesBilled)};
}
}  // namespace landfall::operations
