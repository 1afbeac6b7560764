#include "frontends/http/core/options.h"

#include <re2/re2.h>

#include <filesystem>

#include "base/http/url.h"

namespace landfall::console {
namespace {
using operations::Arguments;
using operations::Parameter;
using operations::Shape;
using enum operations::ValueType;

constexpr int kDefaultConsolePort = 8420;
constexpr int kDefaultRequestRate = 20;
constexpr Parameter kConsolePort{"port", kPort, "N", "The port; 0 takes a free one (default: 8420)"};
constexpr Parameter kListenAddress{"listen", kText, "ADDRESS", "The address to listen on (default: 127.0.0.1)"};
constexpr Parameter kPublicUrl{"public_url", kText, "URL", "The address that browsers use"};
constexpr Parameter kTlsCertificate{"tls_cert", kPath, "FILE", "The certificate chain, in PEM"};
constexpr Parameter kTlsKey{"tls_key", kPath, "FILE", "Its private key, in PEM"};
constexpr Parameter kBehindProxy{"behind_proxy", kFlag, "", "A proxy ends TLS, and sets X-Forwarded-For"};
constexpr Parameter kRequestRate{"request_rate", kCount, "N", "Requests a second for each caller (default: 20)"};
constexpr Parameter kOidcIssuer{"oidc_issuer", kText, "URL", "The OpenID Connect provider that signs people in"};
constexpr Parameter kOidcClient{"oidc_client", kText, "ID", "The console's client id there"};
constexpr Parameter kOidcSecret{"oidc_secret", kReference, "REF", "Where its client secret is, if it has one"};
constexpr Parameter kOidcNameClaim{"oidc_name_claim", kText, "CLAIM", "Names the person (default: email)"};
constexpr Parameter kOidcGroupsClaim{"oidc_groups_claim", kText, "CLAIM", "Lists their groups (default: groups)"};
constexpr Parameter kOnboarder{"onboarder", kText, "NAME", "A person, or group:NAME, who may add estates",
                               Shape::kList};
constexpr Parameter kAllowFolder{"allow_folder", kPath, "DIR",
                                 "Where a new estate's files may be (default, with no provider: the current folder)",
                                 Shape::kList};
constexpr Parameter kAllowHost{"allow_host", kText, "HOST[:PORT]", "A server that a new estate may have as its source",
                               Shape::kList};
constexpr Parameter kAllowTarget{"allow_target", kText, "USER@HOST/DATABASE",
                                 "A PostgreSQL that a new estate may have as its target", Shape::kList};
constexpr Parameter kAllowSecret{"allow_secret", kReference, "REF", "A password reference that a new estate may use",
                                 Shape::kList};

std::string text_or(const Arguments& arguments, const Parameter& parameter, std::string_view usual) {
  return arguments.has(parameter) ? arguments.text(parameter) : std::string(usual);
}

Result<> check_needs(const Arguments& arguments) {
  for (const auto& [given, needed] : {std::pair(&kTlsCertificate, &kTlsKey),
                                      {&kTlsKey, &kTlsCertificate},
                                      {&kBehindProxy, &kPublicUrl},
                                      {&kOidcIssuer, &kOidcClient},
                                      {&kOidcClient, &kOidcIssuer},
                                      {&kOidcSecret, &kOidcIssuer},
                                      {&kOidcNameClaim, &kOidcIssuer},
                                      {&kOidcGroupsClaim, &kOidcIssuer}}) {
    if (arguments.has(*given) && !arguments.has(*needed))
      return fail(Failure::kBadInput, "{} needs {}", flag_name(*given), flag_name(*needed));
  }
  return {};
}

Result<> check_exposure(const ConsoleOptions& options) {
  const bool is_loopback = http::parse_url("http://" + url_host(options.address)).value_or({}).loopback;
  const bool is_protected = !options.certificate.empty() || options.is_behind_proxy;
  if (!is_loopback && !is_protected) {
    return with_hint(fail(Failure::kBadInput, "cannot listen beyond this machine without TLS"),
                     "Give --tls-cert and --tls-key, or --behind-proxy if a proxy in front ends TLS.");
  }
  if (options.public_url.empty())
    return is_loopback ? Result<>() : fail(Failure::kBadInput, "--listen needs --public-url, unless it is loopback");
  const http::Url url = LF_TRY(http::parse_url_for_secrets(options.public_url));
  if (url.encrypted == is_protected) return {};
  return fail(Failure::kBadInput,
              "--public-url must begin with https:// exactly if there is --tls-cert or --behind-proxy");
}

Result<Reach> read_reach(const Arguments& arguments) {
  Reach reach{.folders = arguments.list(kAllowFolder),
              .hosts = arguments.list(kAllowHost),
              .targets = arguments.list(kAllowTarget),
              .secrets = arguments.list(kAllowSecret),
              .onboarders = arguments.list(kOnboarder)};
  if (!std::ranges::all_of(reach.targets,
                           [](const std::string& target) { return RE2::FullMatch(target, "[^:@/]+@[^@/]+/[^?]+"); }))
    return fail(Failure::kBadInput,
                "--allow-target must be USER@HOST/DATABASE or USER@HOST:PORT/DATABASE, with no password");
  if (reach.folders.empty() && !arguments.has(kOidcIssuer)) reach.folders = {"."};
  for (std::string& folder : reach.folders) {
    if (!std::filesystem::is_directory(folder))
      return fail(Failure::kBadInput, "--allow-folder \"{}\" is not a folder", folder);
    folder = std::filesystem::canonical(folder);
  }
  // An estate's file is elsewhere, and would take a path from there.
  for (std::string& secret : reach.secrets)
    secret = with_path(kAllowSecret, secret,
                       [](const std::string& path) { return std::filesystem::absolute(path).string(); });
  return reach;
}
}  // namespace

Result<ConsoleOptions> console_options(const Arguments& arguments) {
  LF_TRY(check_needs(arguments));
  Reach reach = LF_TRY(read_reach(arguments));
  ConsoleOptions options{.address = text_or(arguments, kListenAddress, kDefaultAddress),
                         .port = static_cast<int>(arguments.number(kConsolePort).value_or(kDefaultConsolePort)),
                         .public_url = arguments.text(kPublicUrl),
                         .certificate = arguments.text(kTlsCertificate),
                         .private_key = arguments.text(kTlsKey),
                         .is_behind_proxy = arguments.is_on(kBehindProxy),
                         .requests_a_second = arguments.count(kRequestRate).value_or(kDefaultRequestRate),
                         .oidc = {.issuer = arguments.text(kOidcIssuer),
                                  .client = arguments.text(kOidcClient),
                                  .secret = arguments.text(kOidcSecret),
                                  .name_claim = text_or(arguments, kOidcNameClaim, "email"),
                                  .groups_claim = text_or(arguments, kOidcGroupsClaim, "groups")},
                         .reach = std::move(reach)};
  LF_TRY(check_exposure(options));
  return options;
}

std::vector<Parameter> console_parameters() {
  return {kConsolePort, kListenAddress, kPublicUrl,  kTlsCertificate, kTlsKey,        kBehindProxy,
          kRequestRate, kOidcIssuer,    kOidcClient, kOidcSecret,     kOidcNameClaim, kOidcGroupsClaim,
          kOnboarder,   kAllowFolder,   kAllowHost,  kAllowTarget,    kAllowSecret};
}
}  // namespace landfall::console
