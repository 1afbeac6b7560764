// Rewrites the SQL inside an application, as a patch. No file of the application is changed.
#pragma once
#include "stages/convert/convert.h"

namespace landfall::stages {
struct Scanned {
  Converted converted;  // its objects are the application's statements, and its steps the helpers that they call
  std::size_t statements = 0;
  std::size_t rewritten = 0;
  std::string patch;
  std::map<std::string, std::string> patched_files;  // the new content of each that the patch changes, by path
};

// `schema` names the scripts that define what the application uses.
[[nodiscard]] Result<Scanned> scan_application(const std::string& folder, const ConvertRequest& schema);
// The same for an estate that is read already. Leaves out the files and folders in `excluded`.
[[nodiscard]] Result<Scanned> scan_application(const std::string& folder, const schema::Reading& reading,
                                               const compiler::Options& options, std::span<const std::string> excluded);
}  // namespace landfall::stages
