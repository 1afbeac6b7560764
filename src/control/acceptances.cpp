#include "control/acceptances.h"

namespace landfall::control {
Result<Acceptances> all_acceptances(Store& store) {
  Acceptances all;
  for (const Database::Row& row : LF_TRY(store.database().query(
           "SELECT item, hash, actor, time FROM acceptances WHERE estate = ?", {store.estate()}))) {
    all[{row[0], row[1]}] = {row[2], std::stoll(row[3])};
  }
  return all;
}

Result<> add_acceptance(Store& store, std::string_view item, std::string_view hash, std::string_view actor) {
  return store.database().execute("INSERT INTO acceptances VALUES (?,?,?,?,?) ON CONFLICT DO NOTHING",
                                  {store.estate(), item, hash, actor, now()});
}
}  // namespace landfall::control
