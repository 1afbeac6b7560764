#include "operations/weekend/records.h"

#include "operations/briefing.h"

namespace landfall::operations {
namespace {
constexpr const char* kFollowLock = "follow";
}  // namespace

Result<Json> kept_json(const Migration& migration, std::string_view name) {
  const std::string body = LF_TRY(migration.kept(name));
  return body.empty() ? Json() : Json::parse(body);
}

std::string workspace_file(const Migration& migration, std::string_view name) {
  return std::format("{}/{}", migration.workspace().folder(), name);
}

Result<> require_loaded(const Migration& migration, std::string_view verb) {
  if (is_before_cutover(migration.state()) && migration.state() > control::RunState::kMigrating) return {};
  return with_hint(
      fail(Failure::kDenied, "cannot {} run {}: it is {}", verb, migration.run().id, to_string(migration.state())),
      next_step(migration));
}

Result<std::unique_ptr<control::Lock>> lock_for_following(const Migration& migration) {
  control::Store& store = migration.workspace().store();
  return store.database().try_lock(std::format("{} {}", kFollowLock, store.estate()),
                                   workspace_file(migration, "follow.lock"));
}

bool is_being_followed(const Migration& migration) {
  control::Store& store = migration.workspace().store();
  return store.database().is_locked(std::format("{} {}", kFollowLock, store.estate()),
                                    workspace_file(migration, "follow.lock"));
}
}  // namespace landfall::operations
