// source_query and target_query. Each end's session is kept from one call to the next.
#include "operations/run_settings.h"
#include "operations/settings.h"
#include "operations/tools/estate.h"
#include "operations/tools/guards.h"
#include "operations/tools/handlers.h"
#include "operations/tools/memory.h"
#include "operations/tools/results.h"
#include "operations/tools/staging.h"
#include "sources/inquiry/inquiry.h"
#include "stages/rules/shaped_source.h"
#include "targets/postgres/amend/staging.h"

namespace landfall::operations::tools {
namespace {
struct QueriedEnd {
  DeniedBy guard;
  std::string key;  // changes whenever the session must
  FunctionRef<Result<std::shared_ptr<rows::Inquiry>>()> open;
  catalog::Hides hides;
};

Result<Outcome> ask_end(const Call& call, const QueriedEnd& end, const catalog::CheckedStatement& query,
                        const Mask& mask) {
  const Page page = Page::of(call);
  const std::shared_ptr<Memory> memory = memory_of(call);
  const auto ask = [&]() -> Result<rows::Answer> {
    const auto inquiry = LF_TRY(memory->recall<rows::Inquiry>(end.guard.guard, end.key, end.open));
    return inquiry->ask({query, end.hides, page.offset, page.limit + 1, call.caller.stop_token()});
  };
  Result<rows::Answer> answer = ask();
  // The server may have been stopped since the last call.
  if (!answer && answer.error().passing) {
    memory->forget(end.guard.guard);
    answer = ask();
  }
  if (answer) return rows_outcome(*answer, mask, page);
  answer.error().message = mask.hide_personal_values(answer.error().message);
  return std::unexpected(end.guard(answer.error()));
}
}  // namespace

Result<Outcome> query_source(const Call& call) {
  const catalog::CheckedStatement query = LF_TRY(admit_source_query(call));
  const Arguments settings = LF_TRY(settings_of(call));
  const stages::Selection selection{settings.list(kInclude), settings.list(kExclude)};
  sources::SourceSettings how = source_settings(settings);
  how.takes_table = [selection](const catalog::Name& table) { return selection.takes(table); };
  const auto open = [&]() -> Result<std::shared_ptr<rows::Inquiry>> {
    return LF_TRY(sources::open_inquiry(settings.text(kSource), how));
  };
  const std::string key =
      to_text({LF_TRY(source_address(settings)), how.schemas, selection.include, selection.exclude});
  const Mask mask = LF_TRY(mask_of(call));
  return ask_end(call, {kSourceGuard, key, open, source_hides(mask)}, query, mask);
}

Result<Outcome> query_target(const Call& call) {
  using enum control::RunState;
  const catalog::CheckedStatement query = LF_TRY(admit_target_query(call));
  Migration migration = LF_TRY(Migration::open(call));
  const auto plan = LF_TRY(plan_of(call, migration));
  if (migration.state() == kDiscarded) return fail(Failure::kBadInput, "run {} is discarded", migration.run().id);
  const bool is_live = migration.state() >= kCutover && migration.state() <= kComplete;
  const auto open = [&]() -> Result<std::shared_ptr<rows::Inquiry>> {
    return postgres::open_inquiry(
        LF_TRY(target_url_of(migration)),
        postgres::open_schemas(plan->blueprint, is_live ? rows::Placement::kLive : rows::Placement::kStaged));
  };
  const Mask mask = LF_TRY(mask_of(call));
  return ask_end(call,
                 {kTargetGuard, std::format("{} {}", migration.run().id, is_live), open, target_hides(mask, plan)},
                 query, mask);
}
}  // namespace landfall::operations::tools
