#include "stages/convert/googlesql_script.h"

#include <format>

#include "compiler/googlesql/quoting.h"

namespace landfall::stages {
std::string googlesql_script(const catalog::Conversion& conversion) {
  std::string script =
      std::format("{}\n-- Run with: bq query --use_legacy_sql=false --location=REGION < install.sql\n\n",
                  googlesql::kGeneratedMark);
  for (const catalog::TargetSchema& dataset : conversion.schemas)
    script += std::format("CREATE SCHEMA IF NOT EXISTS {};\n", googlesql::quote_identifier(dataset.live));
  for (const catalog::Step& step : conversion.steps) script += std::format("\n{}\n", step.sql);
  return script;
}
}  // namespace landfall::stages
