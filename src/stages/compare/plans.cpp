#include "stages/compare/plans.h"

#include "base/cancellation.h"
#include "base/quantities.h"
#include "base/strings.h"
#include "compiler/embedded/rewrite/flat_sql.h"

namespace landfall::stages {
namespace {
// Empty if it is not a statement that has a plan.
std::string with_numbered_parameters(const embedded::FlatSql& flat) {
  if (flat.tokens.empty() || !is_one_of(to_upper(flat.spelling(flat.tokens.front())),
                                        {"SELECT", "WITH", "UPDATE", "DELETE", "MERGE", "INSERT"}))
    return {};
  std::string text;
  std::uint32_t end = 0;
  for (const embedded::SqlToken& token : flat.tokens) {
    if (token.range.begin > std::exchange(end, token.range.end)) text += ' ';
    text += token.marker ? std::format("${}", *token.marker + 1) : std::string(flat.spelling(token));
  }
  return text;
}
}  // namespace

Result<QueryReview> review_queries(const std::string& folder, rows::TrialSession& target, std::uint64_t large_rows,
                                   const std::stop_token& stop) {
  const embedded::Application application = LF_TRY(embedded::read_application(folder));
  QueryReview review;
  for (const embedded::FoundSql& found : application.statements) {
    const std::string place = std::format("{}:{}", found.place().file, found.place().line);
    const auto add = [&](std::vector<QueryFinding>& findings, std::string message) {
      const auto is_same = [&](const QueryFinding& each) { return each.place == place && each.message == message; };
      if (std::ranges::none_of(findings, is_same)) findings.push_back({place, std::move(message)});
    };
    for (const embedded::Text& variant : found.variants) {
      LF_TRY(check_stop(stop));
      const std::string statement = with_numbered_parameters(embedded::FlatSql(variant));
      if (statement.empty()) continue;
      const Result<std::vector<rows::TableScan>> scans = target.explain(statement);
      if (!scans && scans.error().passing) return std::unexpected(scans.error());
      if (!scans) {
        add(review.unexplained, scans.error().message);
        continue;
      }
      ++review.explained;
      for (const rows::TableScan& scan : *scans) {
        if (scan.rows >= large_rows)
          add(review.scans, std::format("scans {}, which has about {}", scan.table, counted(scan.rows, "row")));
      }
    }
  }
  return review;
}
}  // namespace landfall::stages
