// The one table from a URL's scheme to its adapter.
#pragma once
#include <memory>
#include <string>

#include "base/result.h"
#include "rows/sandbox.h"
#include "rows/target.h"
#include "targets/settings.h"

namespace landfall::targets {
// Connects to the target at `url`. An empty URL means the private PostgreSQL in the `workspace` folder, which is made
// or started if need be and keeps running afterwards. No error holds a password.
[[nodiscard]] Result<std::unique_ptr<rows::Target>> open_target(const std::string& url, const std::string& workspace,
                                                                const TargetSettings& settings = {});

// Which engine `url` names. PostgreSQL if it is empty or of no known kind.
catalog::Engine engine_of(const std::string& url);

// `url` with no password, fit to store, show and open again.
[[nodiscard]] Result<std::string> without_password(const std::string& url);

// Shuts the workspace's private PostgreSQL down, if it has one that is running.
[[nodiscard]] Result<> stop_private_target(const std::string& workspace);

// A throwaway PostgreSQL, which starts when it is used.
std::unique_ptr<rows::Sandbox> make_sandbox();
}  // namespace landfall::targets
