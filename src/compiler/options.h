#pragma once
#include <cstdint>
#include <map>
#include <string>

#include "catalog/conversion.h"
#include "catalog/engine.h"

namespace landfall::compiler {
enum class AutonomousPolicy : std::uint8_t { kRefuse, kDblink };

struct Options {
  std::string default_schema;  // for objects with no owner; empty means whichever schema is current at install
  std::string helper_schema = "ora";
  // If set, everything is built in schemas named with this prefix, and top-level DML is left out.
  std::string staging_prefix;
  catalog::TypeOverrides types;
  AutonomousPolicy autonomous = AutonomousPolicy::kRefuse;
  std::map<std::string, std::string> compilation_flags;  // PLSQL_CCFLAGS, by upper-case name
  std::map<std::string, std::string> overrides;          // the files of overrides/: name to content
  catalog::Engine engine = catalog::Engine::kPostgres;
  catalog::ObservedDigits observed_digits;
};
}  // namespace landfall::compiler
