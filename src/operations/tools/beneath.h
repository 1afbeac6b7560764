// Files under one folder, by a path that a model wrote. No link is followed, so none can lead out, even in a race.
#pragma once
#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace landfall::operations::tools {
// Denies unless the path is relative, and has no empty, hidden or ".." part and no control character.
[[nodiscard]] Result<> check_plain_path(std::string_view path);

// A regular file, for reading. `root` itself may be a link.
[[nodiscard]] Result<Descriptor> open_beneath(const std::string& root, std::string_view path);
// Makes the folders on the way. An existing file is replaced, not written to, so its other hard links are untouched.
[[nodiscard]] Result<> write_beneath(const std::string& root, std::string_view path, std::string_view content);
}  // namespace landfall::operations::tools
