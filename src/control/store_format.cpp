#include "control/store_format.h"

#include <array>
#include <span>

namespace landfall::control {
namespace {
// What makes each format from the one before. One that has been released never changes.
constexpr auto kFormatSteps = std::to_array<std::string_view>({
    R"(
CREATE TABLE runs (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL,
  requester TEXT NOT NULL, started INTEGER NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL) STRICT;
CREATE TABLE events (number INTEGER PRIMARY KEY, run TEXT NOT NULL, time INTEGER NOT NULL,
  state TEXT NOT NULL, actor TEXT NOT NULL) STRICT;
CREATE INDEX events_by_run ON events (run);
CREATE TABLE evidence (run TEXT NOT NULL, name TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (run, name)) STRICT;
CREATE TABLE approvals (run TEXT NOT NULL, status TEXT NOT NULL, approver TEXT NOT NULL,
  granted INTEGER NOT NULL, expires INTEGER NOT NULL,
  plan_hash TEXT NOT NULL, code_hash TEXT NOT NULL, verification_hash TEXT NOT NULL) STRICT;
CREATE UNIQUE INDEX one_open_approval ON approvals (run) WHERE status = 'open';
CREATE TABLE audit_head (sequence INTEGER NOT NULL, hash TEXT NOT NULL) STRICT;
INSERT INTO audit_head VALUES (0, ''))",

    R"(
ALTER TABLE runs ADD COLUMN estate TEXT NOT NULL DEFAULT 'default';
ALTER TABLE runs ADD COLUMN parent TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN requesters TEXT NOT NULL DEFAULT '';
CREATE INDEX runs_by_estate ON runs (estate, parent, number);
ALTER TABLE events ADD COLUMN kind TEXT NOT NULL DEFAULT 'state';
ALTER TABLE events ADD COLUMN detail TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN once TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN began INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN ended INTEGER NOT NULL DEFAULT 0;
UPDATE events SET began = time * 1000000, ended = time * 1000000;
CREATE UNIQUE INDEX each_event_once ON events (run, once) WHERE once <> '';
CREATE TABLE deliveries (event INTEGER NOT NULL, subscriber TEXT NOT NULL, status TEXT NOT NULL,
  attempts INTEGER NOT NULL, error TEXT NOT NULL, PRIMARY KEY (event, subscriber)) STRICT;
CREATE INDEX dead_letters ON deliveries (event) WHERE status = 'dead';
ALTER TABLE approvals ADD COLUMN statement TEXT NOT NULL DEFAULT '';
ALTER TABLE approvals ADD COLUMN signature TEXT NOT NULL DEFAULT '';
CREATE INDEX approvals_by_run ON approvals (run);
CREATE TABLE permits (number INTEGER PRIMARY KEY, estate TEXT NOT NULL, status TEXT NOT NULL,
  statement TEXT NOT NULL, signature TEXT NOT NULL) STRICT;
CREATE TABLE acceptances (estate TEXT NOT NULL, item TEXT NOT NULL, hash TEXT NOT NULL, actor TEXT NOT NULL,
  time INTEGER NOT NULL, PRIMARY KEY (estate, item, hash)) STRICT;
CREATE TABLE requests (estate TEXT NOT NULL, actor TEXT NOT NULL, id TEXT NOT NULL, hash TEXT NOT NULL,
  answer TEXT NOT NULL, PRIMARY KEY (estate, actor, id)) STRICT;
CREATE TABLE estates (name TEXT NOT NULL PRIMARY KEY, file TEXT NOT NULL, governance TEXT NOT NULL) STRICT;
CREATE TABLE cards (estate TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL, status TEXT NOT NULL,
  publisher TEXT NOT NULL, approver TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (estate, name, version)) STRICT;
CREATE TABLE incidents (number INTEGER PRIMARY KEY, estate TEXT NOT NULL, run TEXT NOT NULL, event INTEGER NOT NULL,
  time INTEGER NOT NULL, kind TEXT NOT NULL, object TEXT NOT NULL, summary TEXT NOT NULL, cure TEXT NOT NULL,
  UNIQUE (event, kind, object)) STRICT;
CREATE INDEX incidents_by_kind ON incidents (estate, kind, number);
CREATE INDEX incidents_by_run ON incidents (run);
ALTER TABLE audit_head ADD COLUMN estate TEXT NOT NULL DEFAULT 'default';
CREATE UNIQUE INDEX one_audit_head ON audit_head (estate);
CREATE TABLE audit_lines (estate TEXT NOT NULL, sequence INTEGER NOT NULL, line TEXT NOT NULL,
  PRIMARY KEY (estate, sequence)) STRICT;
CREATE TABLE audit_copies (estate TEXT NOT NULL, workspace TEXT NOT NULL, written INTEGER NOT NULL,
  synced INTEGER NOT NULL, boot TEXT NOT NULL, PRIMARY KEY (estate, workspace)) STRICT;
INSERT INTO audit_copies SELECT estate, '', sequence, sequence, '' FROM audit_head)",
});
static_assert(kFormatSteps.size() == kStoreFormat);
}  // namespace

Result<> upgrade_store(Database& database) {
  if (LF_TRY(database.format()) == kStoreFormat) return {};
  return database.transaction(Durable::kYes, [&]() -> Result<> {
    const int format = LF_TRY(database.format());
    if (format < 0 || format > kStoreFormat) {
      return with_hint(fail(Failure::kBadInput, "the run store \"{}\" has format {}, and this landfall reads up to {}",
                            database.location(), format, kStoreFormat),
                       "Use the version of landfall that made this workspace, or choose another with --workspace.");
    }
    for (const std::string_view step : std::span(kFormatSteps).subspan(format)) LF_TRY(database.define(step));
    return database.set_format(kStoreFormat);
  });
}
}  // namespace landfall::control
