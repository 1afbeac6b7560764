#include "targets/bigquery/target.h"

#include <cstdlib>

#include "base/process.h"
#include "base/strings.h"
#include "compiler/googlesql/names.h"
#include "compiler/googlesql/quoting.h"
#include "compiler/googlesql/types.h"
#include "targets/bigquery/area.h"
#include "targets/bigquery/notes.h"

namespace landfall::bigquery {
namespace {
class BigQueryTarget final : public rows::Target {
 public:
  BigQueryTarget(std::unique_ptr<Api> api, std::string location, std::uint64_t most_bytes_billed)
      : api_(std::move(api)), dataset_(api_->address().dataset), jobs_(*api_, std::move(location), most_bytes_billed) {}

  // A table takes 1,500 loads a day, failed ones included, and 30,000 changes to its partitions.
  [[nodiscard]] rows::TargetTraits traits() const override {
    return {.engine = catalog::Engine::kBigQuery,
            .default_schema = dataset_,
            .ordinary_decimal = googlesql::kNumericDigits,
            .most_chunks = 1000,
            .most_chunks_if_partitioned = 50,
            .chunk_bytes = std::uint64_t{256} << 20};
  }

  [[nodiscard]] std::string address() const override { return api_->address().url; }
  [[nodiscard]] std::string client_command() const override {
    return "bq ls --project_id " + quote_for_shell(api_->address().project);
  }

  // Runs need not keep each other out: each has its own dataset, and a cutover creates only what is not there.
  Result<> claim() override { return {}; }
  Result<> renew_claim() override { return {}; }
  Result<bool> has_schema(const std::string& /*name*/) override { return false; }
  Result<bool> provide_loopback() override { return false; }
  std::unique_ptr<rows::StagingArea> open(const rows::Blueprint& blueprint) override {
    return std::make_unique<Area>(jobs_, blueprint);
  }

  Result<std::map<std::string, std::string>> notes(const std::string& key) override {
    std::map<std::string, std::string> found;
    for (const Json& dataset : LF_TRY(api_->list("/datasets", "/datasets"))) {
      const std::string name = text_at(dataset, "/datasetReference/datasetId");
      const std::string label = TableState{{}, dataset}.run_label();
      if (label.empty() || name != label + dataset_) continue;
      const RunRecord record = LF_TRY(read_record(*api_, name));
      std::string body = record.run.empty() ? "" : LF_TRY(read_note(*api_, name, key));
      if (!body.empty()) found[record.run] = std::move(body);
    }
    return found;
  }

  Result<std::vector<std::string>> find_obstacles(const rows::Blueprint& blueprint) override {
    const Json dataset = LF_TRY(api_->find(dataset_path(dataset_)));
    std::vector<std::string> obstacles;
    if (dataset.is_null()) return obstacles;
    if (count_at(dataset, "/defaultPartitionExpirationMs") > 0)
      obstacles.push_back(std::format("dataset {} has partitions expire, which would drop old rows", dataset_));
    if (count_at(dataset, "/defaultTableExpirationMs") > 0)
      obstacles.push_back(std::format("dataset {} has tables expire, which would delete the migrated ones", dataset_));
    const std::string probe = googlesql::quote_path({dataset_, std::format("{}probe", googlesql::kRecordPrefix)});
    if (const auto tried = jobs_.price(std::format("CREATE TABLE {} (n INT64)", probe), 0, {}); !tried) {
      if (tried.error().passing) return std::unexpected(tried.error());
      obstacles.push_back(std::format("tables cannot be created in dataset {}: {}", dataset_, tried.error().message));
    }
    std::map<std::string, TableState> taken;
    const bool ignores_case = member_at(dataset, "/isCaseInsensitive") == true;
    for (auto& [name, table] : LF_TRY(list_tables(*api_, dataset_)))
      taken[ignores_case ? to_lower(name) : name] = std::move(table);
    for (const catalog::Step& step : blueprint.steps) {
      const auto found = step.creates.empty() ? taken.end() : taken.find(step.creates.front().object.name);
      if (found != taken.end() && found->second.run_label() != blueprint.staging_prefix)
        obstacles.push_back(
            std::format("{} {} exists already", found->second.is_view() ? "view" : "table", found->second.shown()));
    }
    return obstacles;
  }

 private:
  std::unique_ptr<Api> api_;
  std::string dataset_;
  Jobs jobs_;
};

Result<std::string> credentials_for(const Address& address, const std::string& given) {
  if (!address.metadata.empty() && !given.empty())
    return fail(Failure::kBadInput, "the target has both target_credentials and the option metadata");
  if (!address.metadata.empty() || !given.empty()) return given;
  if (const char* file = std::getenv("GOOGLE_APPLICATION_CREDENTIALS"); file != nullptr && *file != '\0')
    return std::format("file:{}", file);
  return with_hint(
      fail(Failure::kBadInput, "there are no credentials for BigQuery"),
      "Give --target-credentials file:KEY.json or 'command:gcloud auth print-access-token'. On Google Cloud, "
      "?metadata=on in the target's URL uses the machine's own service account.");
}

// Where rows are kept is the user's choice, so there is no default.
Result<std::string> location_of(Api& api) {
  const Address& address = api.address();
  const std::string location = text_at(LF_TRY(api.find(dataset_path(address.dataset))), "/location");
  if (location.empty() && address.location.empty()) {
    return with_hint(fail(Failure::kBadInput, "project {} has no dataset {}", address.project, address.dataset),
                     "Create it, or add ?location=REGION to the target's URL and the cutover creates it there.");
  }
  if (!location.empty() && !address.location.empty() && !equals_ignoring_case(location, address.location))
    return fail(Failure::kBadInput, "dataset {} is in {}, not in {}", address.dataset, location, address.location);
  return location.empty() ? address.location : location;
}
}  // namespace

Result<std::unique_ptr<rows::Target>> open_project(const std::string& url, const targets::TargetSettings& settings) {
  const Address address = LF_TRY(parse_address(url));
  auto api = std::make_unique<Api>(address, LF_TRY(credentials_for(address, settings.target_credentials)));
  LF_TRY(api->sign_in());
  std::string location = LF_TRY(location_of(*api));
  return std::make_unique<BigQueryTarget>(std::move(api), std::move(location), settings.max_bytes_billed);
}

Result<std::string> checked_url(const std::string& url) { return LF_TRY(parse_address(url)).url; }
}  // namespace landfall::bigquery
