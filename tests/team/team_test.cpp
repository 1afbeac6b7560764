#include "team/team_test.h"

#include <filesystem>

#include "base/sha256.h"
#include "base/strings.h"
#include "control/signature.h"

namespace landfall::test {
namespace {
constexpr std::string_view kShop = R"(
CREATE TABLE shop.customers (id NUMBER(9) PRIMARY KEY, email VARCHAR2(60), remark VARCHAR2(60), joined DATE);
CREATE TABLE shop.invoices (id NUMBER(9) PRIMARY KEY, customer NUMBER(9) REFERENCES shop.customers, total NUMBER(9));
CREATE TABLE shop.visits (page VARCHAR2(20), seen DATE);
CREATE SEQUENCE shop.invoice_ids;
CREATE TRIGGER shop.invoice_key BEFORE INSERT ON shop.invoices FOR EACH ROW
BEGIN
  IF :new.id IS NULL THEN :new.id := invoice_ids.NEXTVAL; END IF;
END;
/
CREATE VIEW shop.totals AS SELECT customer, SUM(total) AS total FROM shop.invoices GROUP BY customer;
COMMENT ON COLUMN shop.invoices.total IS 'in cents';
)";

class Person final : public operations::Caller, Progress {
 public:
  Person(control::Identity identity, std::function<void(std::string_view)> on_state)
      : identity_(std::move(identity)), on_state_(std::move(on_state)) {}

  [[nodiscard]] control::Identity identity() const override { return identity_; }
  std::optional<std::string> ask(std::string_view text) override {
    constexpr std::string_view kPrompt = "Type the run's id, ";
    const std::string_view rest = text.substr(text.rfind(kPrompt) + kPrompt.size());
    return std::string(rest.substr(0, rest.find(',')));
  }
  std::stop_token stop_token() override { return {}; }
  Progress& progress() override { return *this; }
  void enter_state(std::string_view state) override { on_state_(state); }

 private:
  control::Identity identity_;
  std::function<void(std::string_view)> on_state_;
};
}  // namespace

Team::Team() {
  if (GetParam()) store_.emplace();
  folder_.write("export/schema.sql", kShop);
  folder_.write("export/CUSTOMERS.csv",
                "ID,EMAIL,REMARK,JOINED\n1,one at example,likes rope,2024-03-05 14:30:59\n"
                "2,two@example.org,write to two@example.org,2024-03-06 08:00:01\n3,,gold,\n");
  folder_.write("export/INVOICES.csv", "ID,CUSTOMER,TOTAL\n10,1,4217\n11,1,100\n500,2,7\n");
  folder_.write("export/VISITS.csv", "PAGE,SEEN\nhome,2024-03-05 14:30:59\ncart,2024-03-05 14:31:07\n");
  settle();
}

void Team::settle(std::string_view lines) const {
  folder_.write("landfall.yaml", std::format("source: export\ntarget: {}\n{}{}", database_.url(),
                                             store_ ? "store: " + store_->url() + "\n" : "", lines));
}

std::string Team::approver_line(const std::string& name) const {
  if (!std::filesystem::exists(folder_.path(name + ".pem")))
    folder_.write(name + ".pem", must(control::new_private_key()));
  return std::format("  {}: {}\n", name, must(control::public_key_of(folder_.read(name + ".pem"))));
}

void Team::govern(std::string_view lines) {
  settle(std::format("{}approvers:\n{}{}{}", kRoles, approver_line("april"), approver_line("ada"), lines));
}

Answer Team::as(const std::string& person, std::string_view operation, const Flags& flags) const {
  return as(control::Identity{.name = person, .at_terminal = person != "job", .is_local = true}, operation, flags);
}

Answer Team::as(const control::Identity& identity, std::string_view operation, const Flags& flags) const {
  operations::Arguments given;
  given.values["workspace"] = {folder_.path(".landfall")};
  if (!flags.contains("estate")) given.values["config"] = {folder_.path("landfall.yaml")};
  for (const auto& [name, value] : flags) given.values[name] = {value};
  const operations::Operation* found = operations::find_operation(operation);
  if (found == nullptr) throw std::runtime_error(std::format("there is no operation {}", operation));
  Person person(identity, on_state_);
  return invoke(*found, given, person);
}

Answer Team::approve_as(const std::string& person) const {
  return as(person, "approve", {{"key", "file:" + folder_.path(person + ".pem")}});
}

std::string Team::history(const Flags& flags) const {
  std::vector<std::string> states;
  const Json status = run("status", flags);
  for (const Json& event : status.at("history")) states.push_back(event.at("state"));
  return join(states, " ");
}

std::string Team::diagnosis(const Json& status) {
  std::vector<std::string> causes;
  for (const Json& it : status.at("diagnosis"))
    causes.push_back(std::format("{} {}", it.at("kind").get<std::string>(), it.at("object").get<std::string>()));
  return join(causes, "; ");
}

std::string Team::staged(const std::string& sql, const Flags& flags) {
  const std::string prefix = "lf_" + sha256(run("status", flags).at("run").get<std::string>()).substr(0, 8);
  return query_at(database_.url(), std::format("SET search_path = {}_shop; {}", prefix, sql));
}

void Team::tamper(const std::string& sql) {
  std::string lifting;
  for (const char* table : {"customers", "invoices", "visits"})
    lifting += std::format("DROP TRIGGER IF EXISTS landfall_seal ON {};", table);
  staged(lifting + sql);
}

std::string Team::override_heading(std::string_view name) const {
  run("convert", {{"paths", folder_.path("export")}, {"out", folder_.path("out")}});
  const Json report = Json::parse(folder_.read("out/report.json"));
  for (const Json& object : report.at("objects")) {
    if (object.at("name") == name)
      return std::format("-- overrides {} {} {}", object.at("kind").get<std::string>(), name,
                         object.at("source_hash").get<std::string>());
  }
  throw std::runtime_error("there is no such object");
}

std::string Team::store_location() const { return store_ ? store_->url() : folder_.path(".landfall/state.db"); }

testing::AssertionResult fails(const Answer& answer, Failure failure, std::string_view text) {
  if (answer) return testing::AssertionFailure() << "it succeeded: " << answer->text;
  const std::string said = answer.error().message + "\n" + answer.error().hint;
  if (answer.error().failure == failure && said.contains(text)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << int{std::to_underlying(answer.error().failure)} << ": " << said;
}

INSTANTIATE_TEST_SUITE_P(Stores, Team, testing::Bool(),
                         [](const auto& info) { return info.param ? "PostgreSQL" : "SQLite"; });
}  // namespace landfall::test
