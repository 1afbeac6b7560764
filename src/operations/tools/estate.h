// What the tools read from, as the operator's flags, the settings file and the latest run describe it.
#pragma once
#include <memory>

#include "catalog/statement.h"
#include "compiler/options.h"
#include "operations/masking.h"
#include "operations/migration.h"

namespace landfall::operations::tools {
// The latest run, unless it is discarded or the operator has named another source.
[[nodiscard]] Result<std::optional<Migration>> current_run(const Call& call);
// That run's settings, or else the call's. Fails if they name no source.
[[nodiscard]] Result<Arguments> settings_of(const Call& call);

// These come from the toolbox's memory if they can.
[[nodiscard]] Result<std::shared_ptr<const catalog::Estate>> estate_of(const Call& call, const Arguments& settings);
// Under the live names.
[[nodiscard]] Result<std::shared_ptr<const catalog::Conversion>> conversion_of(const Call& call,
                                                                               const Arguments& settings);
[[nodiscard]] Result<compiler::Options> options_of(const Call& call, const Arguments& settings);
[[nodiscard]] Result<std::shared_ptr<const stages::Plan>> plan_of(const Call& call, const Migration& migration);
[[nodiscard]] Result<Mask> mask_of(const Call& call);

catalog::Hides source_hides(Mask mask);

// The one of `names` that is `wanted`, which may lack its owner or be in another case. `what` is such as "table".
[[nodiscard]] Result<catalog::Name> find_name(std::span<const catalog::Name> names, std::string_view wanted,
                                              std::string_view what);
// An index into the estate's tables.
[[nodiscard]] Result<std::size_t> find_table(const catalog::Estate& estate, std::string_view wanted);
}  // namespace landfall::operations::tools
