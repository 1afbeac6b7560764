// Converts the SQL of an application in its place.
#pragma once
#include "catalog/conversion.h"
#include "compiler/bind/program.h"
#include "compiler/embedded/find/application.h"

namespace landfall::embedded {
struct Rewriting {
  // An object for each statement and for each finding outside one. The steps install the helpers that the new SQL
  // calls.
  catalog::Conversion conversion;
  std::size_t statements = 0;
  std::size_t rewritten = 0;
  std::string patch;
  std::map<std::string, std::string> patched_files;  // the new content of each that the patch changes, by path
};

// `program` is bound and lowered. `owner`'s names need no qualifier. Call it on a deep stack.
Rewriting rewrite_application(bind::Program& program, const std::string& owner, const Application& application);
}  // namespace landfall::embedded
