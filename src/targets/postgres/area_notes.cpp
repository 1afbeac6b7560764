// What the processes of one run leave for each other, and for their own next attempt.
#include "targets/postgres/area.h"

namespace landfall::postgres {
Result<std::string> Area::make_durable() {
  // A commit waits for the disk only if it has written to the log.
  return LF_TRY(pool_.lease())->value(std::format("{}; {}", kCommitDurably, on_records(R"(
    UPDATE records.run SET id = id;
    INSERT INTO records.life SELECT gen_random_uuid() WHERE NOT EXISTS (TABLE records.life);
    TABLE records.life)")));
}

Result<> Area::put_note(const std::string& key, const std::string& body) {
  return put_note(*LF_TRY(pool_.lease()), key, body);
}

Result<> Area::put_note(Connection& db, const std::string& key, const std::string& body) const {
  return db.execute(on_records("INSERT INTO records.notes VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET body = $2"),
                    {key, body});
}

Result<std::string> Area::note(const std::string& key) {
  return LF_TRY(pool_.lease())->value(on_records("SELECT body FROM records.notes WHERE key = $1"), {key});
}

Result<> Area::drop_notes(const std::string& key_prefix) {
  return LF_TRY(pool_.lease())
      ->execute(on_records("DELETE FROM records.notes WHERE starts_with(key, $1)"), {key_prefix});
}

Result<std::map<std::string, std::string>> Area::notes_of_all_runs(Connection& db, const std::string& key) {
  const Rows schemas = LF_TRY(db.query(R"(
    SELECT quote_ident(nspname) FROM pg_namespace n JOIN pg_class ON relnamespace = n.oid
    WHERE nspname LIKE '%\_records' AND nspname LIKE 'lf\_%' AND relname = 'notes' AND pg_get_userbyid(nspowner) = current_user)"));
  std::map<std::string, std::string> notes;
  for (const std::string& schema : schemas.column(0)) {
    const Rows found =
        LF_TRY(db.query(std::format("SELECT id, body FROM {0}.run, {0}.notes WHERE key = $1", schema), {key}));
    if (!found.empty()) notes.emplace(found.text(0, 0), found.text(0, 1));
  }
  return notes;
}
}  // namespace landfall::postgres
