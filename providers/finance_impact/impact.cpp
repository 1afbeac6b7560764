#include "impact.h"

#include <map>
#include <ranges>
#include <set>

#include "base/quantities.h"
#include "base/strings.h"

namespace finance {
namespace {
using landfall::Json;

// A name that has one of these words, or its plural, is about money.
constexpr auto kMoneyWords = std::to_array<std::string_view>(
    {"arrear", "balance",    "billing",   "budget",  "charge",   "cost",    "debt",    "debtor",  "expense",
     "fee",    "finance",    "financial", "invoice", "ledger",   "payable", "payment", "payroll", "price",
     "profit", "receivable", "refund",    "revenue", "salaries", "salary",  "sale",    "tax",     "taxes"});

bool is_about_money(std::string_view name) {
  const std::string lower = landfall::to_lower(name);
  const auto same_kind = [](char a, char b) { return landfall::is_letter(a) == landfall::is_letter(b); };
  return std::ranges::any_of(lower | std::views::chunk_by(same_kind), [](const auto& letters) {
    const std::string_view word(letters);
    return std::ranges::contains(kMoneyWords, word) ||
           (word.ends_with('s') && std::ranges::contains(kMoneyWords, word.substr(0, word.size() - 1)));
  });
}

Json finding(std::string_view severity, std::string_view object, std::string_view message) {
  return {{"severity", severity}, {"object", object}, {"message", message}};
}

Json price(const Json& plan, const Json& prices) {
  const auto rate = [&](const char* name) { return prices.at(name).get<double>(); };
  const std::string currency = prices.at("currency");
  double rows = 0;
  double megabytes = 0;
  double seconds = 0;
  for (const Json& table : plan.at("tables")) {
    const double size = table.at("estimated_bytes").get<double>() / 1e6;
    rows += table.at("estimated_rows").get<double>();
    megabytes += size;
    seconds += size * ((1 / rate("load_megabytes_per_second")) + (1 / rate("verify_megabytes_per_second")) +
                       (table.at("indexes").get<double>() / rate("index_megabytes_per_second")));
  }
  const bool knows_work = !plan.at("work_hours").is_null();
  const double hours = knows_work ? plan.at("work_hours").get<double>() : 0;
  const std::string work = knows_work
                               ? std::format("{:.2f} for {:.1f} hours of work", hours * rate("person_hour"), hours)
                               : "no estimate of the work";
  if (rows == 0)
    return finding("warning", "",
                   std::format("the plan shows no rows, so moving them has no price yet; in {}: {}", currency, work));
  const double machines = seconds / rate("connections") / 3600 * rate("machine_hour");
  const double transfer = megabytes / 1000 * rate("transfer_gigabyte");
  return finding(
      "info", "",
      std::format(
          "the plan costs about {:.2f} {}: {}, {:.2f} for machines and {:.2f} to move {}; storage is {:.2f} a month",
          (hours * rate("person_hour")) + machines + transfer, currency, work, machines, transfer,
          landfall::byte_size(megabytes * 1e6), megabytes / 1000 * rate("storage_gigabyte_month")));
}

// A report is a view, a pipeline's task or an application's file that is named for money, or that reads, directly or
// through others, something that is.
void name_reports(const Json& plan, const Json& lineage, Json& findings) {
  const Json& objects = lineage.at("objects");
  std::multimap<std::size_t, std::size_t> readers;
  for (const Json& use : lineage.at("uses")) {
    if (landfall::is_one_of(use.at("how").get<std::string>(), {"reads", "calls", "stands_for"}))
      readers.emplace(use.at("to"), use.at("from"));
  }
  std::map<std::size_t, std::size_t> origins;
  std::vector<std::size_t> waiting;
  for (std::size_t object = 0; object < objects.size(); ++object) {
    if (is_about_money(objects[object].at("name").get<std::string>())) origins[waiting.emplace_back(object)] = object;
  }
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    for (auto [reader, end] = readers.equal_range(waiting[next]); reader != end; ++reader) {
      if (origins.emplace(reader->second, origins.at(waiting[next])).second) waiting.push_back(reader->second);
    }
  }
  std::set<std::string> unconverted;
  for (const Json& object : plan.at("objects")) {
    if (object.at("status") != "converted") unconverted.insert(object.at("name").get<std::string>());
  }
  for (const auto& [object, origin] : origins) {
    const std::string kind = objects.at(object).at("kind");
    const std::string name = objects.at(object).at("name");
    if (!kind.ends_with("view") && kind != "task" && kind != "application") continue;
    const std::string reads =
        object == origin ? "" : ", since it reads " + objects.at(origin).at("name").get<std::string>();
    findings.push_back(finding(unconverted.contains(name) ? "warning" : "info", name,
                               std::format("this finance report is affected{}{}", reads,
                                           unconverted.contains(name) ? "; it did not convert cleanly" : "")));
  }
}
}  // namespace

Json assess_impact(const Json& arguments) {
  Json findings = Json::array({price(arguments.at("plan"), arguments.at("prices"))});
  if (arguments.contains("lineage")) {
    name_reports(arguments.at("plan"), arguments.at("lineage"), findings);
  } else {
    findings.push_back(finding("warning", "", "the run has no lineage, so the reports that it affects are not known"));
  }
  return {{"findings", findings}};
}
}  // namespace finance
