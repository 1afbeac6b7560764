#include "control/requests.h"

namespace landfall::control {
Result<std::optional<Request>> find_request(Store& store, const std::string& actor, const std::string& id) {
  const auto rows = LF_TRY(store.database().query(
      "SELECT hash, answer FROM requests WHERE estate = ? AND actor = ? AND id = ?", {store.estate(), actor, id}));
  if (rows.empty()) return std::nullopt;
  return Request{actor, id, rows[0][0], rows[0][1]};
}

Result<> put_request(Store& store, const Request& request) {
  return store.database().execute("INSERT INTO requests VALUES (?,?,?,?,?)",
                                  {store.estate(), request.actor, request.id, request.hash, request.answer});
}
}  // namespace landfall::control
