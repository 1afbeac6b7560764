#include "control/estates.h"

#include <algorithm>

namespace landfall::control {
Result<std::optional<EstateRecord>> find_estate(Store& store, std::string_view name) {
  const auto rows = LF_TRY(store.database().query("SELECT file, governance FROM estates WHERE name = ?", {name}));
  if (rows.empty()) return std::nullopt;
  return EstateRecord{std::string(name), rows[0][0], rows[0][1]};
}

Result<std::vector<EstateRecord>> all_estates(Store& store) {
  std::vector<EstateRecord> estates;
  for (const Database::Row& row : LF_TRY(store.database().query("SELECT name, file, governance FROM estates")))
    estates.push_back({row[0], row[1], row[2]});
  if (!std::ranges::contains(estates, kDefaultEstate, &EstateRecord::name))
    estates.push_back({std::string(kDefaultEstate)});
  std::ranges::sort(estates, {}, &EstateRecord::name);
  return estates;
}

Result<> put_estate(Store& store, const EstateRecord& estate) {
  return store.atomically([&] {
    return store.database().execute(
        "INSERT INTO estates VALUES (?,?,?) "
        "ON CONFLICT (name) DO UPDATE SET file = excluded.file, governance = excluded.governance",
        {estate.name, estate.file, estate.governance});
  });
}
}  // namespace landfall::control
