#include "sources/odbc/endpoint.h"

#include "base/strings.h"

namespace landfall::odbc {
Result<Endpoint> Endpoint::parse(const Engine& engine, std::string_view url, const sources::SourceSettings& settings) {
  const live::Url parsed = LF_TRY(live::parse_url(url));
  Endpoint endpoint;
  endpoint.engine_ = &engine;
  endpoint.password_ =
      LF_TRY(live::find_password(parsed.password, settings.source_password, "the driver's own configuration"));
  Login& login = endpoint.login_;
  login = {.attributes = engine.attributes(parsed),
           .user = parsed.user,
           .password = endpoint.password_.secret,
           .passing_codes = engine.passing_codes};
  for (const auto& [name, value] : parsed.options) {
    if (name.empty() || !std::ranges::all_of(name, is_ascii_word))
      return fail(Failure::kBadInput, "the name of an option in the source's URL is not a word");
    if (!login.attributes.try_emplace(to_upper(name), value).second)
      return fail(Failure::kBadInput, "the source's URL cannot have the option \"{}\", which landfall sets", name);
  }
  if (const auto data_source = login.attributes.find("DSN"); data_source != login.attributes.end()) {
    if (!parsed.host.empty() || !parsed.path.empty() || parsed.options.size() > 1)
      return fail(Failure::kBadInput,
                  "a source's URL with the option \"dsn\" cannot have a host, a path or other options");
    login.data_source = data_source->second;
  } else if (parsed.host.empty()) {
    return fail(Failure::kBadInput, "the source's URL has neither a host nor the option \"dsn\"");
  } else if (!login.attributes.contains("DRIVER")) {
    login.attributes["DRIVER"] = LF_TRY(find_driver(engine.name));
  }
  return endpoint;
}

Result<Connection> Endpoint::connect() const {
  Result<Connection> connection = Connection::open(login_, engine_->settings);
  if (connection) return connection;
  const std::unexpected<Error> failed = could_not(std::format("connect to {}", engine_->name), connection.error());
  return failed.error().passing ? failed : std::unexpected(password_.explain(failed.error()));
}

Result<Connection> Endpoint::connect_for_trials() const {
  Endpoint copy = *this;
  copy.login_.is_test_copy = true;
  // The attribute by which Oracle's driver refuses to write.
  copy.login_.attributes.erase("DBA");
  return copy.connect();
}

std::unexpected<Error> could_not(std::string_view action, Error error) {
  error.message = std::format("could not {}: {}", action, error.message);
  return std::unexpected(std::move(error));
}

std::unexpected<Error> lacks_grants(std::string_view user, std::span<const std::string> statements) {
  return with_hint(fail(Failure::kDenied, "the user {} cannot read all of the source as it is", user),
                   "Have an administrator run:\n" + join(statements, "\n"));
}
}  // namespace landfall::odbc
