#include "live/live_test.h"

#include "base/json.h"
#include "base/strings.h"
#include "support/terminal.h"

namespace landfall::test {
namespace {
std::string succeeded(const Finished& finished) {
  if (finished.status == 0) return finished.output;
  throw std::runtime_error(std::format("exit status {}: {}{}", finished.status, finished.output, finished.errors));
}
}  // namespace

Finished LiveTest::try_migrate(const std::string& source, const std::vector<std::string>& flags) const {
  std::vector<std::string> arguments = {"migrate", "--source", source, "--target", target_.url(), "--jobs", "2"};
  arguments.append_range(flags);
  return run_landfall(arguments, folder_.path());
}

std::string LiveTest::run(const std::vector<std::string>& arguments) const {
  return succeeded(run_landfall(arguments, folder_.path()));
}

void LiveTest::migrate(const std::string& source, const std::vector<std::string>& flags) const {
  succeeded(try_migrate(source, flags));
}

void LiveTest::go_live() const {
  const Json status = Json::parse(run({"status", "--json"}));
  const std::string id = status.at("run");
  for (const Json& item : status.at("unaccepted")) run({"accept", item.get<std::string>()});
  succeeded(run_at_terminal({"approve"}, folder_.path(), id + "\n"));
  run({"cutover"});
}

std::string LiveTest::troubles() const {
  const std::string id = Json::parse(run({"status", "--json"})).at("run");
  const Json report = Json::parse(folder_.read(".landfall/runs/" + id + "/report.json"));
  std::string lines;
  for (const Json& object : report.at("objects")) {
    const auto field = [&](const char* name) { return object.at(name).get<std::string>(); };
    if (field("status") == "converted") continue;
    lines += std::format("{} {} {}: {}\n", field("status"), field("kind"), field("name"),
                         join(object.at("reasons").get<std::vector<std::string>>(), "; "));
  }
  return lines;
}

Result<std::vector<std::string>> read_table(rows::Source& source, std::size_t table, std::uint64_t chunk_bytes) {
  return read_chunks(source, LF_TRY(source.chunks(table, chunk_bytes)));
}

Result<std::vector<std::string>> read_chunks(rows::Source& source, const std::vector<rows::Chunk>& chunks) {
  std::vector<std::string> lines;
  for (const rows::Chunk& chunk : chunks) {
    LF_TRY(source.read(chunk, [&](const rows::Batch& batch) -> Result<> {
      for (std::size_t row = 0; row < batch.size(); ++row) {
        std::vector<std::string> cells;
        for (const rows::Value& value : batch.row(row)) cells.push_back(display(value));
        lines.push_back(join(cells, "|"));
      }
      return {};
    }));
  }
  return lines;
}
}  // namespace landfall::test
