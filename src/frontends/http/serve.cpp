#include "frontends/http/serve.h"

#include "control/workspace.h"
#include "frontends/http/router.h"
#include "frontends/wire/listener.h"
#include "operations/console/tokens.h"
#include "operations/settings.h"

namespace landfall::console {
namespace {
using operations::Call;

constexpr std::size_t kListenerThreads = 256;  // each open Run page holds one

// The workspace is made here, and not by the operation table, which would also take its lock.
Result<std::string> workspace_to_serve(const Call& call) {
  if (call.workspace != nullptr) return call.workspace->root();
  const std::string given = call.arguments.text(operations::kWorkspace);
  const std::string root = given.empty() ? std::string(operations::kDefaultWorkspace) : given;
  return LF_TRY(control::Workspace::open(root, control::kDefaultEstate, call.arguments.text(operations::kStore)))
      .root();
}

Result<wire::Site> site_of(const ConsoleOptions& options, int port) {
  const bool encrypted = !options.certificate.empty();
  if (!options.public_url.empty()) return wire::Site::at(options.public_url);
  if (options.address == kDefaultAddress) return wire::Site::loopback(port, encrypted);
  return wire::Site::at(std::format("{}://{}:{}", encrypted ? "https" : "http", url_host(options.address), port));
}

Result<> announce(const Console& console, int port, Progress& progress) {
  LF_TRY(operations::record_console_url(console.workspace, console.site.url()));
  progress.note(std::format("the console is at {} (listening on {}, port {})", console.site.url(),
                            console.options.address, port));
  if (!console.provider)
    progress.note("sign in with this link, which works once: " +
                  LF_TRY(operations::make_sign_in_link(console.workspace)));
  progress.note("Ctrl-C stops it, and any run that it began; such a run can be resumed");
  return {};
}

Result<operations::Outcome> handle_serve(const Call& call) {
  const ConsoleOptions options = LF_TRY(console_options(call.arguments));
  wire::Listener listener = LF_TRY(wire::Listener::bind({.address = options.address,
                                                         .port = options.port,
                                                         .certificate = options.certificate,
                                                         .private_key = options.private_key,
                                                         .threads = kListenerThreads}));
  Console console{.options = options, .rate_limit = RateLimit(options.requests_a_second)};
  console.site = LF_TRY(site_of(options, listener.port()));
  if (!options.oidc.issuer.empty())
    console.provider = LF_TRY(OidcProvider::discover(options.oidc, console.site.url() + "/auth/callback"));
  console.workspace = LF_TRY(workspace_to_serve(call));
  console.config = call.given.text(operations::kConfig);
  console.stop = call.caller.stop_token();

  LF_TRY(announce(console, listener.port(), call.caller.progress()));
  const std::stop_callback stop_jobs(console.stop, [&] { console.jobs.close(); });
  LF_TRY(listener.serve([&](const wire::Request& request) { return respond(console, request); }, console.stop));
  return operations::Outcome{.data = {{"url", console.site.url()}}, .audited = "The console has stopped."};
}
}  // namespace

operations::Operation serve_operation() {
  std::vector<operations::Parameter> parameters = console_parameters();
  parameters.insert(parameters.end(), {operations::kWorkspace, operations::kConfig, operations::kStore});
  return {.name = "serve",
          .summary = "Open the workspace in a browser, with a JSON API under it",
          .parameters = std::move(parameters),
          .workspace = operations::WorkspaceUse::kIfPresent,
          .handler = handle_serve,
          .spans_estates = true};
}
}  // namespace landfall::console
