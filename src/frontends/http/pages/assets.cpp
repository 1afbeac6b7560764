#include "frontends/http/pages/assets.h"

#include "base/sha256.h"
#include "frontends/http/pages/frame.h"
#include "report/html.h"

namespace landfall {
std::span<const EmbeddedFile> console_assets();
}

namespace landfall::console {
namespace {
// The console's styles lie over the report's.
const std::map<std::string, std::string>& assets() {
  static const auto kAssets = [] {
    std::map<std::string, std::string> files = {{"console.css", report::render_html(Json::object(), "style")}};
    for (const EmbeddedFile& file : console_assets())
      files[file.path.ends_with(".css") ? "console.css" : std::string(file.path)] += file.content;
    return files;
  }();
  return kAssets;
}

std::string asset_type(std::string_view name) {
  if (name.ends_with(".svg")) return "image/svg+xml";
  return name.ends_with(".css") ? "text/css; charset=utf-8" : "text/javascript; charset=utf-8";
}
}  // namespace

const std::string& assets_version() {
  static const std::string kVersion = sha256(to_text(assets())).substr(0, 12);
  return kVersion;
}

Result<wire::Response> get_asset(Exchange& exchange) {
  const auto asset = assets().find(exchange.item);
  if (asset == assets().end()) return refuse(exchange, not_found());
  return wire::Response{.type = asset_type(asset->first),
                        .body = asset->second,
                        .headers = {{"Cache-Control", "max-age=31536000, immutable"}}};
}
}  // namespace landfall::console
