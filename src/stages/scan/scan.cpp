#include "stages/scan/scan.h"

#include <set>

#include "compiler/bound_conversion.h"
#include "compiler/embedded/rewrite/rewrite.h"

namespace landfall::stages {
namespace {
// An application of an estate with one owner connects as that owner, or has synonyms for its objects.
std::string usual_owner(const schema::Reading& reading) {
  std::set<std::string> owners;
  for (const catalog::Table& table : reading.estate.tables) owners.insert(table.name.owner);
  return reading.owner.empty() && owners.size() == 1 ? *owners.begin() : reading.owner;
}
}  // namespace

Result<Scanned> scan_application(const std::string& folder, const ConvertRequest& schema) {
  const schema::Reading reading = LF_TRY(read_scripts(schema));
  std::vector<std::string> excluded = schema.reading.excluded;
  excluded.append_range(reading.scripts);
  return scan_application(folder, reading, schema.options, excluded);
}

Result<Scanned> scan_application(const std::string& folder, const schema::Reading& reading,
                                 const compiler::Options& options, std::span<const std::string> excluded) {
  const embedded::Application application = LF_TRY(embedded::read_application(folder, excluded));
  embedded::Rewriting rewriting;
  Scanned scanned{.converted = {.reading = {.owner = usual_owner(reading)}}};
  LF_TRY(compiler::convert_and_inspect(
      reading.estate, options, reading.entry_orders, [&](const compiler::BoundConversion& bound) {
        rewriting = embedded::rewrite_application(bound.program, scanned.converted.reading.owner, application);
      }));
  for (const auto& [file, reason] : application.passed_over)
    scanned.converted.reading.passed_over.push_back({file, reason});
  scanned.converted.conversion = std::move(rewriting.conversion);
  scanned.statements = rewriting.statements;
  scanned.rewritten = rewriting.rewritten;
  scanned.patch = std::move(rewriting.patch);
  scanned.patched_files = std::move(rewriting.patched_files);
  return scanned;
}
}  // namespace landfall::stages
