#include "control/memory.h"

#include <set>

namespace landfall::control {
Result<> remember(Store& store, const Incident& incident) {
  return store.database().execute(
      "INSERT INTO incidents (estate, run, event, time, kind, object, summary, cure) VALUES (?,?,?,?,?,?,?,'') "
      "ON CONFLICT DO NOTHING",
      {store.estate(), incident.run, incident.event, now(), incident.kind, incident.object, incident.summary});
}

Result<> remember_cure(Store& store, const Run& run, std::int64_t event, std::string_view cure,
                       const std::vector<Incident>& remaining) {
  std::set<std::pair<std::string, std::string>> uncured;
  for (const Incident& incident : remaining) uncured.emplace(incident.kind, incident.object);
  Database& database = store.database();
  for (const Database::Row& row : LF_TRY(database.query(
           "SELECT number, kind, object FROM incidents WHERE run = ? AND event < ? AND cure = ''", {run.id, event}))) {
    if (uncured.contains({row[1], row[2]})) continue;
    LF_TRY(
        database.execute("UPDATE incidents SET cure = ? WHERE number = ?", {cure, std::int64_t{std::stoll(row[0])}}));
  }
  return {};
}

Result<std::vector<Incident>> recall(Store& store, std::string_view estate, std::string_view kind, std::int64_t most) {
  std::vector<Incident> incidents;
  for (const Database::Row& row :
       LF_TRY(store.database().query(std::format("SELECT run, event, time, kind, object, summary, cure FROM incidents "
                                                 "WHERE estate = ? AND kind {} ? ORDER BY number DESC LIMIT ?",
                                                 kind.empty() ? "<>" : "="),
                                     {estate, kind, most}))) {
    incidents.push_back(
        {std::string(estate), row[0], std::stoll(row[1]), std::stoll(row[2]), row[3], row[4], row[5], row[6]});
  }
  return incidents;
}
}  // namespace landfall::control
