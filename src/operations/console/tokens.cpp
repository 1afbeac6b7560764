#include "operations/console/tokens.h"

#include <re2/re2.h>

#include <filesystem>
#include <map>

#include "base/files.h"
#include "base/quantities.h"
#include "base/sha256.h"
#include "control/workspace.h"
#include "operations/console/operations.h"
#include "operations/console/secrets.h"
#include "operations/outcome.h"

namespace landfall::operations {
namespace {
constexpr std::string_view kTokenMark = "lft_";  // for secret scanners
constexpr control::Instant kLinkSeconds = control::Instant{60} * 60;
constexpr control::Instant kDaySeconds = 24 * kLinkSeconds;
constexpr int kDefaultTokenDays = 30;
constexpr Parameter kTokenName{.name = "name",
                               .placeholder = "NAME",
                               .summary = "An estate gives it roles as token:NAME",
                               .required = true,
                               .positional = true};
constexpr Parameter kTokenDays{"days", ValueType::kCount, "N", "How long it lasts (default: 30)"};

std::string access_folder(const std::string& workspace) { return workspace + "/console"; }

std::string secret_path(const std::string& workspace, std::string_view kind, std::string_view secret) {
  return std::format("{}/{}/{}", access_folder(workspace), kind, sha256(secret));
}

Result<> write_private(const std::string& workspace, const std::string& path, std::string_view content) {
  std::filesystem::create_directories(access_folder(workspace));
  std::filesystem::permissions(access_folder(workspace), std::filesystem::perms::owner_all);
  return write_file(path, content);
}

// Null if the file is missing or damaged.
Json read_secret_record(const std::string& path) {
  Json record = Json::parse(read_file(path).value_or(""), nullptr, false);
  return record.is_object() && record["name"].is_string() && record["expires"].is_string() ? record : Json();
}

bool is_in_force(const Json& record) {
  return !record.is_null() && record.at("expires").get<std::string>() > control::to_iso(control::now());
}

// By path.
std::map<std::string, Json> stored_tokens(const Call& call) {
  std::map<std::string, Json> tokens;
  std::error_code absent;
  for (const auto& file :
       std::filesystem::directory_iterator(access_folder(call.workspace->root()) + "/tokens", absent)) {
    if (Json record = read_secret_record(file.path()); !record.is_null()) tokens[file.path()] = std::move(record);
  }
  return tokens;
}

Result<Outcome> handle_token_create(const Call& call) {
  const std::string name = call.arguments.text(kTokenName);
  if (!RE2::FullMatch(name, "[a-z0-9][a-z0-9_-]{0,62}"))
    return fail(Failure::kBadInput, "a token's name has up to 63 lower-case letters, digits, - and _");
  const std::string token = std::string(kTokenMark) + random_secret();
  const std::string expires =
      control::to_iso(control::now() + (call.arguments.count(kTokenDays).value_or(kDefaultTokenDays) * kDaySeconds));
  Json record = {{"name", name}, {"expires", expires}, {"created_by", call.caller.identity().label()}};
  const std::string& workspace = call.workspace->root();
  LF_TRY(write_private(workspace, secret_path(workspace, "tokens", token), to_text(record)));
  record["token"] = token;
  return Outcome{.data = std::move(record),
                 .text = std::format("Made a token for {}{}, until {}. It is shown only now.\n{}\n", kTokenPrefix, name,
                                     expires, token)};
}

Result<Outcome> handle_token_list(const Call& call) {
  const std::map<std::string, Json> tokens = stored_tokens(call);
  Outcome outcome{.data = {{"tokens", Json::array()}}, .text = counted(tokens.size(), "token") + ".\n"};
  for (const auto& [path, record] : tokens) {
    outcome.data["tokens"].push_back(record);
    outcome.text += std::format("  {}{} {} {}\n", kTokenPrefix, record.at("name").get<std::string>(),
                                is_in_force(record) ? "expires" : "expired", record.at("expires").get<std::string>());
  }
  return outcome;
}

Result<Outcome> handle_token_revoke(const Call& call) {
  std::size_t revoked = 0;
  for (const auto& [path, record] : stored_tokens(call)) {
    if (record.at("name") == call.arguments.text(kTokenName) && std::filesystem::remove(path)) ++revoked;
  }
  if (revoked == 0)
    return with_hint(fail(Failure::kBadInput, "no token has that name"), "`landfall token list` shows them.");
  return Outcome{.data = {{"revoked", revoked}}, .text = std::format("Revoked {}.\n", counted(revoked, "token"))};
}

Result<Outcome> handle_token_link(const Call& call) {
  const std::string link = LF_TRY(make_sign_in_link(call.workspace->root()));
  return Outcome{.data = {{"sign_in", link}}, .text = std::format("This link works once, within an hour.\n{}\n", link)};
}
}  // namespace

std::optional<std::string> token_holder(const std::string& workspace, std::string_view token) {
  const Json record = read_secret_record(secret_path(workspace, "tokens", token));
  if (!is_in_force(record)) return std::nullopt;
  return std::string(kTokenPrefix) + record.at("name").get<std::string>();
}

Result<> record_console_url(const std::string& workspace, const std::string& url) {
  return write_private(workspace, access_folder(workspace) + "/url", url);
}

Result<std::string> make_sign_in_link(const std::string& workspace) {
  const Result<std::string> url = read_file(access_folder(workspace) + "/url");
  if (!url) return with_hint(fail(Failure::kBadInput, "no console has served this workspace"), "Run `landfall serve`.");
  const std::string secret = random_secret();
  LF_TRY(write_private(workspace, secret_path(workspace, "links", secret),
                       to_text({{"name", ""}, {"expires", control::to_iso(control::now() + kLinkSeconds)}})));
  return std::format("{}/signin?link={}", *url, secret);
}

bool use_sign_in_link(const std::string& workspace, std::string_view secret) {
  const std::string path = secret_path(workspace, "links", secret);
  const bool is_fresh = is_in_force(read_secret_record(path));
  std::error_code ignored;
  return std::filesystem::remove(path, ignored) && is_fresh;
}

std::vector<Operation> token_operations() {
  using enum control::Action;
  return {{.name = "token create",
           .summary = "Make a token with which a script calls the console's API",
           .parameters = {kTokenName, kTokenDays},
           .action = kGovern,
           .handler = handle_token_create},
          {.name = "token list", .summary = "List the tokens", .action = kGovern, .handler = handle_token_list},
          {.name = "token revoke",
           .summary = "Revoke every token of a name",
           .parameters = {kTokenName},
           .action = kGovern,
           .handler = handle_token_revoke},
          {.name = "token link",
           .summary = "Make another one-time link that signs the local user in to the console",
           .action = kGovern,
           .handler = handle_token_link}};
}
}  // namespace landfall::operations
