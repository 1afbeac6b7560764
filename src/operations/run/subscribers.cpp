#include "operations/run/subscribers.h"

#include "base/quantities.h"
#include "operations/briefing.h"
#include "operations/run/incidents.h"
#include "operations/run/outside_agent.h"
#include "operations/run/traces.h"
#include "operations/settings.h"

namespace landfall::operations {
namespace {
using control::Event;
using control::RunState;
using Events = std::span<const Event>;

bool enters(const Event& event, RunState state) { return event.kind == Event::kState && event.state == state; }

control::Subscriber memory_subscriber(const Migration& migration) {
  return {"memory",
          [](const Event& event) { return enters(event, RunState::kFailed) || enters(event, RunState::kPassed); },
          [&](Events fresh, Events) -> Result<> {
            for (const Event& event : fresh) LF_TRY(remember_verdict(migration, event));
            return {};
          }};
}

// One agent's failure does not keep the others from being asked.
control::Subscriber impact_subscriber(const Migration& migration) {
  return {
      "impact",
      [](const Event& event) { return enters(event, RunState::kPlanned) || event.detail.starts_with(kRevisionNote); },
      [&](Events, Events) -> Result<> {
        Result<> all;
        for (const control::Offer& offer : LF_TRY(find_providers(migration, control::capability::kImpact))) {
          const Result<> consulted = consult(migration, offer);
          if (all) all = consulted;
        }
        return all;
      }};
}
}  // namespace

Result<> deliver_events(const Migration& migration, control::Letters which) {
  std::vector<control::Subscriber> subscribers = {memory_subscriber(migration), impact_subscriber(migration)};
  const Arguments settings = migration.settings().value_or(Arguments());
  // Letters for a collector that is no longer wanted are dropped when they are replayed.
  if (settings.has(kOtlpEndpoint) || which == control::Letters::kDead) {
    subscribers.push_back({"traces", [](const Event& event) { return event.kind != Event::kNote; },
                           [&](Events fresh, Events history) {
                             return settings.has(kOtlpEndpoint) ? export_traces(migration, settings, fresh, history)
                                                                : Result<>();
                           }});
  }
  for (const control::Subscriber& subscriber : subscribers) {
    const control::Delivery delivery =
        LF_TRY(deliver(migration.workspace().store(), migration.run(), subscriber, which));
    if (!delivery.error) continue;
    migration.caller().progress().note(std::format("{} for \"{}\" could not be delivered: {}; see {}",
                                                   counted(delivery.events, "event"), subscriber.name, *delivery.error,
                                                   "`landfall letters list`"));
  }
  return {};
}
}  // namespace landfall::operations
