#pragma once
#include <string>

#include "base/result.h"

namespace landfall::bigquery {
// bigquery://PROJECT/DATASET?location=EU&endpoint=URL&metadata=on
struct Address {
  std::string url;
  std::string project;
  std::string dataset;
  std::string location;  // empty: the dataset's
  std::string endpoint;  // an origin
  std::string metadata;  // the origin of the metadata service that gives tokens; empty: none is asked
};

// No error repeats the URL.
[[nodiscard]] Result<Address> parse_address(const std::string& url);

// Whether a token for `endpoint` may be sent to this URL: it is there, or both are Google's.
bool is_same_service(const std::string& endpoint, const std::string& url);
}  // namespace landfall::bigquery
