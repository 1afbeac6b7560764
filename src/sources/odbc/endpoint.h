#pragma once
#include "sources/live/password.h"
#include "sources/live/url.h"
#include "sources/odbc/connection.h"
#include "sources/settings.h"

namespace landfall::odbc {
// Where a source is and how to log in, from its URL.
class Endpoint {
 public:
  struct Engine {
    std::string_view name;  // a part of its drivers' names too
    std::span<const int> passing_codes;
    std::span<const SessionSetting> settings;
    // The attributes that name the server, and landfall's own choices. The URL's options may add others.
    std::map<std::string, std::string> (*attributes)(const live::Url& url);
  };

  // Borrows the engine.
  [[nodiscard]] static Result<Endpoint> parse(const Engine& engine, std::string_view url,
                                              const sources::SourceSettings& settings);

  [[nodiscard]] Result<Connection> connect() const;
  // Only for a test copy: the session may write.
  [[nodiscard]] Result<Connection> connect_for_trials() const;
  [[nodiscard]] const live::Password& password() const { return password_; }

 private:
  const Engine* engine_ = nullptr;
  Login login_;
  live::Password password_;
};

// The same error, as one of doing something: "could not <action>: ...".
[[nodiscard]] std::unexpected<Error> could_not(std::string_view action, Error error);
// Lists the statements that would let the user read the source.
[[nodiscard]] std::unexpected<Error> lacks_grants(std::string_view user, std::span<const std::string> statements);
}  // namespace landfall::odbc
