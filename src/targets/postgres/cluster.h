// A PostgreSQL server of our own, in a folder that only its owner can enter, on a socket only.
#pragma once
#include <cstdint>
#include <optional>
#include <string>

#include "base/process.h"

namespace landfall::postgres {
class Cluster {
 public:
  enum class Purpose : std::uint8_t {
    kMigration,      // durable, tuned for loading, and still running when this process has ended
    kScratch,        // stock limits and no flushing; stops with this object, or with the thread that started it
    kLoggedScratch,  // the same, with a log that can be decoded, for tests that follow a source
  };
  static constexpr const char* kSuperuser = "postgres";
  // An ordinary role, and the database that it owns.
  static constexpr const char* kOwner = "landfall";
  // The one role that is asked for a password, since dblink serves no ordinary role that is not.
  static constexpr const char* kLoopbackRole = "landfall_loopback";

  // Makes the cluster in `folder` and starts it, as far as that is still to do. Safe beside other processes that do
  // the same. Run by root, the server takes the account "postgres", which need not be able to reach the folder.
  [[nodiscard]] static Result<Cluster> start(const std::string& folder, Purpose purpose);
  // Does nothing if no server runs there.
  [[nodiscard]] static Result<> stop(const std::string& folder);

  Cluster(Cluster&& other) noexcept;
  ~Cluster();

  [[nodiscard]] std::string url(const std::string& role = kOwner, const std::string& database = kOwner) const;
  [[nodiscard]] std::string psql_command() const;

  // Lets the owner's routines reach their own database through dblink. May be repeated.
  [[nodiscard]] Result<> install_loopback() const;

 private:
  Cluster() = default;

  std::string socket_folder_;
  std::optional<Child> scratch_server_;
};
}  // namespace landfall::postgres
