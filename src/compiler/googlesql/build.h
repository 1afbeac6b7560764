// A conversion for BigQuery while it is being made.
#pragma once
#include <format>
#include <map>
#include <set>

#include "compiler/options.h"

namespace landfall::googlesql {
class Build {
 public:
  // Names every table, column and view. In a migration all go into the default schema; otherwise each owner has a
  // dataset.
  Build(const catalog::Estate& estate, const compiler::Options& options,
        std::vector<std::vector<catalog::TypeChoice>> types);

  [[nodiscard]] bool is_migration() const { return !options.staging_prefix.empty(); }
  [[nodiscard]] catalog::TargetName staged(const catalog::TargetName& name) const {
    return {options.staging_prefix + name.schema, name.name};
  }
  // Null if the table has no such stored column.
  [[nodiscard]] const catalog::ColumnLayout* find_column(std::size_t table, std::string_view name) const;

  // Starts an object's report. The next three add to the latest one.
  void begin(catalog::ObjectKind kind, std::string name, const catalog::Origin& origin,
             catalog::TargetName target = {});
  void report(const DiagnosticSpec& spec, DiagnosticArguments arguments = {});
  void note_name(std::string_view source, std::string_view target);
  // "description = '...'" for OPTIONS; empty if the comment is.
  std::string description_option(std::string_view comment, std::string_view subject, std::size_t longest);

  const catalog::Estate& estate;
  const compiler::Options& options;
  catalog::Conversion conversion;
  // The tables that are created, by name: their position in the estate, and among the reports.
  struct Created {
    std::size_t table = 0;
    std::size_t object = 0;
  };
  std::map<catalog::Name, Created> created;
};

inline constexpr std::size_t kLongestColumnDescription = 1024;
inline constexpr std::size_t kLongestTableDescription = 16'384;

bool is_view(const catalog::StoredObject& object);
}  // namespace landfall::googlesql
