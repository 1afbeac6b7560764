#include "operations/settings.h"

#include <filesystem>

#include "base/files.h"
#include "base/strings.h"
#include "operations/agent/model_settings.h"
#include "operations/target_settings.h"
#include "stages/packs/packs.h"

namespace landfall::operations {
namespace {
using enum ValueType;

constexpr std::array<std::string_view, 2> kDecimalMarks = {".", ","};

constexpr Parameter kOwner{"owner", kText, "NAME", "The owner of objects that name none"};
constexpr Parameter kEncoding{"encoding", kText, "NAME",
                              "The encoding of files with no byte-order mark (default: UTF-8)"};
constexpr Parameter kCcflags{"ccflags", kText, "NAME=VALUE", "A flag for conditional compilation", Shape::kMapping};
constexpr Parameter kTypes{"types", kText, "ORACLE=POSTGRES", "The target type for a source type", Shape::kMapping};
constexpr Parameter kColumnTypes{"column_types", kText, "TABLE.COLUMN=POSTGRES", "The target type for one column",
                                 Shape::kMapping};
constexpr Parameter kDelimiter{"delimiter", kText, "CHAR", "Between the fields of a row: one character, or tab"};
constexpr Parameter kDecimalMark{"decimal_mark", kText, "CHAR", "A point or a comma", Shape::kOne, kDecimalMarks};
constexpr Parameter kDateFormat{"date_format", kText, "MASK", "The Oracle format of dates, such as DD-MON-RR"};
constexpr Parameter kTimestampFormat{"timestamp_format", kText, "MASK", "The Oracle format of timestamps"};
constexpr Parameter kTimestampTzFormat{"timestamp_tz_format", kText, "MASK",
                                       "The Oracle format of timestamps with a zone"};
constexpr Parameter kTimeZone{"time_zone", kText, "ZONE", "The zone of zoned values that are written with none"};
constexpr Parameter kLengthSemantics{"length_semantics", kText, "UNIT", "char takes all text lengths in characters"};
constexpr Parameter kLobsAreWhole{"lobs_are_whole", kFlag, "",
                                  "Accept LOBs whose longest value has just 80 characters"};
constexpr Parameter kEmptyTables{"empty_tables", kText, "TABLE", "A table that may come with no rows; * is any table",
                                 Shape::kList};
constexpr Parameter kSchemas{"schemas", kText, "NAME", "A schema or owner of a live source to move", Shape::kList};

std::map<std::string, std::string> with_upper_case_keys(const std::map<std::string, std::string>& entries) {
  std::map<std::string, std::string> result;
  for (const auto& [key, value] : entries) result[to_upper(key)] = value;
  return result;
}

Result<std::map<std::string, std::string>> read_overrides(const std::string& folder) {
  std::map<std::string, std::string> files;
  try {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.path().extension() != ".sql") continue;
      files[entry.path().lexically_relative(folder)] = LF_TRY(read_file(entry.path()));
    }
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(Failure::kBadInput, "could not read the overrides in \"{}\": {}", folder, error.code().message());
  }
  return files;
}
}  // namespace

std::vector<Parameter> conversion_parameters() {
  return {kOwner, kEncoding, kDefine, kCcflags, kTypes, kColumnTypes, kAutonomous, kOverrides, kPacks};
}

std::vector<Parameter> row_parameters() {
  return {kDelimiter,    kDecimalMark, kDateFormat, kTimestampFormat, kTimestampTzFormat, kTimeZone, kLengthSemantics,
          kLobsAreWhole, kEmptyTables, kSchemas,    kInclude,         kExclude,           kRules};
}

std::vector<Parameter> reading_parameters() {
  std::vector<Parameter> all = {kOwner, kEncoding, kDefine};
  all.append_range(row_parameters());
  return all;
}

std::vector<Parameter> setting_parameters() {
  std::vector<Parameter> all = {kSource, kSourcePassword, kTarget,     kTargetCredentials, kMaxBytesBilled, kWorkspace,
                                kJobs,   kSourceRate,     kTargetRate, kChunkSize,         kSkipChecks};
  all.insert(all.end(),
             {kApp, kDictionary, kEstate, kStore, kOtlpEndpoint, kOtlpAuthorization, kAppRole, kSmokeQueries});
  all.append_range(team_parameters());
  all.push_back(kDocuments);
  all.append_range(conversion_parameters());
  all.append_range(row_parameters());
  return all;
}

sources::SourceSettings source_settings(const Arguments& arguments) {
  return {.encoding = arguments.text(kEncoding),
          .delimiter = arguments.text(kDelimiter),
          .decimal_mark = arguments.text(kDecimalMark),
          .date_format = arguments.text(kDateFormat),
          .timestamp_format = arguments.text(kTimestampFormat),
          .timestamp_tz_format = arguments.text(kTimestampTzFormat),
          .time_zone = arguments.text(kTimeZone),
          .owner = arguments.text(kOwner),
          .defines = arguments.mapping(kDefine),
          .length_semantics = arguments.text(kLengthSemantics),
          .lobs_are_whole = arguments.is_on(kLobsAreWhole),
          .empty_tables = arguments.list(kEmptyTables),
          .excluded = arguments.list(kOverrides),
          .source_password = arguments.text(kSourcePassword),
          .schemas = arguments.list(kSchemas)};
}

Result<compiler::Options> compiler_options(const Arguments& arguments) {
  compiler::Options options;
  options.types.by_type = with_upper_case_keys(arguments.mapping(kTypes));
  if (arguments.has(kPacks))
    options.types.by_type.merge(with_upper_case_keys(LF_TRY(packs::load(arguments.text(kPacks))).types));
  options.types.by_column = arguments.mapping(kColumnTypes);
  options.compilation_flags = with_upper_case_keys(arguments.mapping(kCcflags));
  if (arguments.text(kAutonomous) == "dblink") options.autonomous = compiler::AutonomousPolicy::kDblink;
  if (arguments.has(kOverrides)) options.overrides = LF_TRY(read_overrides(arguments.text(kOverrides)));
  return options;
}
}  // namespace landfall::operations
