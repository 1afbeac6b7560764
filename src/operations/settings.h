// The parameters that operations share, most of which landfall.yaml can hold, and what they mean to the source and the
// compiler.
#pragma once
#include <array>
#include <vector>

#include "compiler/options.h"
#include "operations/parameter.h"
#include "sources/settings.h"

namespace landfall::operations {
inline constexpr std::string_view kSettingsFileName = "landfall.yaml";
inline constexpr std::string_view kDefaultWorkspace = ".landfall";

inline constexpr Parameter kConfig{"config", ValueType::kPath, "FILE", "The settings file (default: landfall.yaml)"};
inline constexpr Parameter kWorkspace{"workspace", ValueType::kPath, "DIR",
                                      "Holds runs, reports and the audit log (default: .landfall)"};
inline constexpr Parameter kEstate{"estate", ValueType::kText, "NAME",
                                   "One of the workspace's estates (default: that of the settings file)"};
inline constexpr Parameter kEstateFile{.name = "estate_file",
                                       .type = ValueType::kPath,
                                       .placeholder = "FILE",
                                       .summary = "The estate's settings file",
                                       .required = true,
                                       .positional = true};
inline constexpr Parameter kRequestId{"request_id", ValueType::kText, "ID",
                                      "A request that is repeated with the same id has no second effect"};
inline constexpr Parameter kStore{"store", ValueType::kConnection, "URL",
                                  "A team's PostgreSQL for runs and the audit log"};
inline constexpr Parameter kOtlpEndpoint{"otlp_endpoint", ValueType::kText, "URL",
                                         "An OpenTelemetry collector, for traces"};
inline constexpr Parameter kOtlpAuthorization{"otlp_authorization", ValueType::kReference, "REF",
                                              "Where the collector's Authorization header is"};
inline constexpr Parameter kAppRole{"app_role", ValueType::kText, "ROLE",
                                    "The application's role, for the checks after cutover"};
inline constexpr Parameter kSmokeQueries{"smoke_queries", ValueType::kText, "SQL",
                                         "A statement that must run after cutover; it is rolled back", Shape::kList};
inline constexpr std::array<std::string_view, 6> kHalts = {"DISCOVERED", "ANALYZED",  "RISK_ASSESSED",
                                                           "PLANNED",    "MIGRATING", "VALIDATING"};
inline constexpr Parameter kUntil{
    "until", ValueType::kText, "STATE", "Stop as soon as the run is in this state", Shape::kOne, kHalts};
inline constexpr Parameter kSource{"source", ValueType::kLocation, "SRC",
                                   "The export folder or file, or the database's URL"};
inline constexpr Parameter kSourcePassword{"source_password", ValueType::kReference, "REF",
                                           "Where the source's password is: env:NAME, file:PATH or command:COMMAND"};
inline constexpr Parameter kTarget{"target", ValueType::kConnection, "URL",
                                   "The PostgreSQL database (default: the run's, or a private one in the workspace)"};
inline constexpr Parameter kJobs{"jobs", ValueType::kCount, "N",
                                 "Connections that work at once (default: one for each core)"};
inline constexpr Parameter kOverrides{"overrides", ValueType::kPath, "DIR",
                                      "Rewrites that replace converted code (default: overrides)"};
inline constexpr Parameter kPacks{"packs", ValueType::kPath, "PATH",
                                  "A pack, or a folder of them, to lay over the built-in ones"};
inline constexpr Parameter kApp{"app", ValueType::kPath, "DIR", "The code of applications and pipelines"};
inline constexpr Parameter kDictionary{"dictionary", ValueType::kPath, "FILE", "A data dictionary, in CSV or Markdown"};
inline constexpr std::array<std::string_view, 2> kAutonomousChoices = {"refuse", "dblink"};
inline constexpr Parameter kAutonomous{"autonomous", ValueType::kText,
                                       "HOW",        "Autonomous transactions: refuse (default) or dblink",
                                       Shape::kOne,  kAutonomousChoices};
inline constexpr Parameter kDefine{"define", ValueType::kText, "NAME=VALUE", "A SQL*Plus substitution variable",
                                   Shape::kMapping};
inline constexpr Parameter kInclude{"include", ValueType::kText, "PATTERN", "Move only the tables that match",
                                    Shape::kList};
inline constexpr Parameter kExclude{"exclude", ValueType::kText, "PATTERN", "Leave out the tables that match",
                                    Shape::kList};
inline constexpr Parameter kRules{"rules", ValueType::kText, "[PATTERN.]RULE=CHOICE",
                                  "What to do about rows that cannot arrive as they are", Shape::kMapping};
inline constexpr Parameter kSkipChecks{"skip_checks", ValueType::kFlag, "", "Load without reading every row first"};
inline constexpr Parameter kChunkSize{"chunk_size", ValueType::kSize, "SIZE",
                                      "The rows of one commit (default: about 32MB)"};
inline constexpr Parameter kSourceRate{"source_rate", ValueType::kSize, "SIZE",
                                       "Read at most this much of the source a second"};
inline constexpr Parameter kTargetRate{"target_rate", ValueType::kSize, "SIZE",
                                       "Write or read at most this much of the target a second"};
inline constexpr Parameter kWorkers{"workers", ValueType::kCount, "N",
                                    "Leave the rows to this many `landfall worker` processes"};
inline constexpr Parameter kMostListed{"limit", ValueType::kNumber, "N", "Show at most so many (default: 50)"};
inline constexpr std::uint32_t kUsuallyListed = 50;
inline constexpr Parameter kRun{"run", ValueType::kText, "ID", "An earlier run (default: the latest)"};

// How scripts are read and converted: for `convert` and `migrate`.
std::vector<Parameter> conversion_parameters();
// How rows are read: for `migrate`.
std::vector<Parameter> row_parameters();
// All that a worker must know to read the source as the run does, apart from where it is.
std::vector<Parameter> reading_parameters();
// Every key of the settings file.
std::vector<Parameter> setting_parameters();

sources::SourceSettings source_settings(const Arguments& arguments);
// Reads the files of the overrides folder too. Leaves the schema names at their defaults.
[[nodiscard]] Result<compiler::Options> compiler_options(const Arguments& arguments);
}  // namespace landfall::operations
