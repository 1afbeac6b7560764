#pragma once
#include "rows/trial.h"

namespace landfall::stages {
struct ListedCall {
  std::string place;  // "FILE:LINE"
  std::string name;
  std::string routine;
  std::vector<rows::TrialArgument> arguments;
  std::string source;  // these two replace the statements that are made from the routine
  std::string target;
  std::vector<std::string> writes;
  std::vector<std::string> exercises;
};

struct CallsFile {
  std::vector<ListedCall> calls;
  std::vector<std::string> ignored;  // "TABLE.COLUMN"
};

[[nodiscard]] Result<CallsFile> read_calls_file(const std::string& path);
}  // namespace landfall::stages
