#include "control/deliveries.h"

#include <map>
#include <thread>

#include "control/redact.h"

namespace landfall::control {
namespace {
Result<std::vector<Event>> find_waiting(Store& store, const Run& run, const Subscriber& subscriber, Letters which,
                                        std::span<const Event> history) {
  std::map<std::int64_t, std::string> statuses;
  for (const Database::Row& row : LF_TRY(store.database().query(
           "SELECT event, status FROM events JOIN deliveries ON event = number WHERE run = ? AND subscriber = ?",
           {run.id, subscriber.name}))) {
    statuses[std::stoll(row[0])] = row[1];
  }
  std::vector<Event> waiting;
  for (const Event& event : history) {
    if (statuses[event.number] == (which == Letters::kDead ? "dead" : "") && subscriber.wants(event))
      waiting.push_back(event);
  }
  return waiting;
}
}  // namespace

Result<Delivery> deliver(Store& store, const Run& run, const Subscriber& subscriber, Letters which) {
  constexpr std::chrono::milliseconds kPause{50};
  const std::vector<Event> history = LF_TRY(store.events(run));
  const std::vector<Event> waiting = LF_TRY(find_waiting(store, run, subscriber, which, history));
  if (waiting.empty()) return Delivery();
  std::int64_t attempts = 1;
  Result<> taken = subscriber.take(waiting, history);
  for (; !taken && attempts < kDeliveryAttempts; ++attempts) {
    std::this_thread::sleep_for(kPause * attempts * attempts);
    taken = subscriber.take(waiting, history);
  }
  Delivery delivery{waiting.size(), taken ? std::nullopt : std::optional(redact(taken.error().message))};
  LF_TRY(store.database().transaction(Durable::kNo, [&]() -> Result<> {
    for (const Event& event : waiting) {
      LF_TRY(store.database().execute(
          "INSERT INTO deliveries VALUES (?,?,?,?,?) ON CONFLICT (event, subscriber) DO UPDATE "
          "SET status = excluded.status, attempts = deliveries.attempts + excluded.attempts, error = excluded.error",
          {event.number, subscriber.name, taken ? "done" : "dead", attempts, delivery.error.value_or("")}));
    }
    return {};
  }));
  return delivery;
}

Result<std::vector<DeadLetter>> dead_letters(Store& store) {
  std::vector<DeadLetter> letters;
  for (const Database::Row& row : LF_TRY(store.database().query(
           "SELECT event, subscriber, run, e.state, attempts, error FROM deliveries "
           "CROSS JOIN events e CROSS JOIN runs r "
           "WHERE status = 'dead' AND e.number = event AND r.id = run AND estate = ? ORDER BY event, subscriber",
           {store.estate()}))) {
    letters.push_back({std::stoll(row[0]), row[1], row[2], row[3], std::stoi(row[4]), row[5]});
  }
  return letters;
}
}  // namespace landfall::control
