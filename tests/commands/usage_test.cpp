// The command line, the settings file, what is shown, and secrets.
#include <filesystem>

#include "base/files.h"
#include "commands/command_test.h"
#include "frontends/cli/output.h"
#include "frontends/cli/progress_display.h"
#include "operations/operation.h"
#include "operations/settings.h"
#include "operations/settings_file.h"
#include "support/must.h"

namespace landfall::test {
namespace {
using testing::HasSubstr;
using testing::Not;
using Usage = CommandTest;

TEST_F(Usage, BadUsageEndsWithStatus2AndMakesNoWorkspace) {
  EXPECT_TRUE(ends(run({}), 2, "no command"));
  EXPECT_TRUE(ends(run({"migrat"}), 2, "unknown command or argument \"migrat\""));
  EXPECT_TRUE(ends(run({"migrate", "--sourc", "x"}), 2, "unknown option \"--sourc\""));
  EXPECT_TRUE(ends(run({"migrate", "--jobs", "0"}), 2, "--jobs must be a whole number"));
  EXPECT_TRUE(ends(run({"migrate", "--autonomous", "yes"}), 2, "must be one of: refuse, dblink"));
  EXPECT_TRUE(ends(run({"migrate", "--source", "export", "--target", ""}), 2, "--target must not be empty"));
  EXPECT_TRUE(ends(run({"migrate", "--source-rate", "50"}), 2, "must be a whole number of kB, MB or GB"));
  EXPECT_TRUE(ends(run({"worker", "--index", "-1"}), 2, "--index must be a whole number from 0"));
  EXPECT_TRUE(ends(run({"status"}), 2, "there is no workspace"));
  EXPECT_FALSE(std::filesystem::exists(folder_.path(".landfall")));
}

TEST_F(Usage, JsonIsOneDocumentWhateverHappens) {
  EXPECT_EQ(Json::parse(run({"status", "--json"}).output).at("error").at("exit_status"), 2);
  EXPECT_EQ(Json::parse(run({"--json", "nonsense"}).output).at("error").at("exit_status"), 2);
  EXPECT_THAT(run_json({"migrate", "--help"}).at("text").get<std::string>(), HasSubstr("--resume"));
  EXPECT_EQ(run_json(migrate_arguments()).at("state"), "READY_FOR_APPROVAL");
  EXPECT_EQ(Json::parse(run({"cutover", "--json"}).output).at("error").at("exit_status"), 4);
}

TEST_F(Usage, ConvertLeavesNoWorkspace) {
  EXPECT_EQ(run({"convert", "export/schema.sql", "--out", "out"}).status, 0);
  EXPECT_FALSE(std::filesystem::exists(folder_.path(".landfall")));
}

TEST_F(Usage, FaultsInTheSettingsFileNameTheirLine) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"source: export\nsorce: x\n", "landfall.yaml:2: unknown setting \"sorce\""},
      {"\n\njobs: many\n", "landfall.yaml:3: \"jobs\" must be a whole number"},
      {"jobs: 1\njobs: 2\n", "landfall.yaml:2: \"jobs\" is given twice"},
      {"types: bigint\n", "landfall.yaml:1: \"types\" must hold indented lines"},
      {"source: [a, b]\n", "landfall.yaml:1: \"source\" needs a single value"},
      {"# comment\rlobs_are_whole: True\rsorce: x\r", "landfall.yaml:3: unknown setting"},
      {"- source\n", "landfall.yaml:1: expected lines"},
      {"jobs: 1\nsource: \"a\" b\n", "landfall.yaml:2: this is not valid YAML"},
      {"target: postgresql://me:s3cret@localhost/db\n", "landfall.yaml:1: the target holds a password"}};
  for (const auto& [text, message] : cases) {
    folder_.write("landfall.yaml", text);
    const Finished finished = run({"migrate"});
    EXPECT_TRUE(ends(finished, 2, message));
    EXPECT_THAT(finished.errors, Not(HasSubstr("s3cret")));
  }
}

TEST_F(Usage, ASwitchInTheSettingsFileTakesYamlsSpellings) {
  for (const auto& [word, meaning] :
       {std::pair("True", "true"), {"yes", "true"}, {"ON", "true"}, {"No", "false"}, {"off", "false"}}) {
    folder_.write("landfall.yaml", std::format("lobs_are_whole: {}\n", word));
    EXPECT_THAT(must(operations::read_settings({}, folder_.path())).values["lobs_are_whole"],
                testing::ElementsAre(meaning));
  }
  folder_.write("landfall.yaml", "lobs_are_whole: maybe\n");
  EXPECT_THAT(error_of(operations::read_settings({}, folder_.path())), HasSubstr("must be true or false"));
}

TEST_F(Usage, APasswordFileIsFoundFromTheSettingsFile) {
  folder_.write("landfall.yaml", "source_password: file:secrets/source\n");
  EXPECT_EQ(must(operations::read_settings({}, folder_.path())).text(operations::kSourcePassword),
            "file:" + folder_.path("secrets/source"));
}

TEST_F(Usage, FlagsWinOverTheSettingsFileKeyByKey) {
  folder_.write("settings/estate.yaml",
                std::format("source: ../export\ntarget: {}\ncolumn_types:\n  ITEMS.ID: numeric\n  ITEMS.NAME: text\n",
                            database_.url()));
  run_json({"migrate", "--config", "settings/estate.yaml", "--column-types", "ITEMS.ID=bigint"});
  EXPECT_EQ(database_.query(std::format("SELECT pg_typeof(id), pg_typeof(name) FROM {}.items LIMIT 1", staging())),
            "bigint|text");
}

TEST_F(Usage, InitShowsEverySettingAndOverwritesNothing) {
  run_json({"init"});
  const std::string written = folder_.read("landfall.yaml");
  for (const auto& setting : operations::setting_parameters())
    EXPECT_THAT(written, HasSubstr(std::format("#{}:", setting.name)));
  EXPECT_TRUE(ends(run({"init"}), 1, "already exists"));
  EXPECT_TRUE(ends(run({"migrate"}), 2, "there is no source"));
}

TEST(Manual, NamesEveryCommandAndFlag) {
  std::string manual;
  for (const auto& page : std::filesystem::directory_iterator(LANDFALL_SOURCE_DIR "/docs")) {
    if (page.path().extension() == ".md") manual += must(read_file(page.path()));
  }
  for (const operations::Operation& operation : operations::operation_table()) {
    EXPECT_TRUE(manual.contains(std::format("`{}", operation.name)) ||
                manual.contains(std::format("landfall {}", operation.name)))
        << operation.name;
    if (!operation.on_command_line) continue;
    for (const operations::Parameter& parameter : operation.parameters) {
      EXPECT_TRUE(parameter.positional || manual.contains(flag_name(parameter))) << flag_name(parameter);
    }
  }
}

TEST_F(Usage, APasswordAppearsNowhere) {
  const std::string url = database_.url();
  const std::string separator = url.contains('?') ? "&" : "?";
  const std::string host = " host=" + folder_.path("no-server");
  const std::string query = "?host=" + folder_.path("no-server");
  std::string said;
  const auto hear = [&](const std::vector<std::string>& arguments) {
    const Finished finished = run(arguments);
    said += finished.output + finished.errors;
    return finished.status;
  };
  for (const std::string& target :
       {"postgresql://me:s3cret@/db" + query, "postgresql://me:a@s3cret@/db" + query,
        "postgresql://me:a/s3cret@/db" + query, "postgresql://me:%zzs3cret@/db" + query,
        "postgresql:///db" + query + "&pass%77ord=s3cret",
        "postgresql://" + std::string("?password=s3cret@&host=%2Fno-server"), "password = 'a s3cret'" + host,
        "password=a s3cret" + host, "sslpassword=s3cret" + host, "dbname='password=s3cret'" + host}) {
    EXPECT_NE(hear({"migrate", "--source", "export", "--target", target}), 0);
    EXPECT_EQ(hear({"migrate", "--traget", target}), 2);
    EXPECT_EQ(hear({"migrate", target}), 2);
    EXPECT_NE(hear({"migrate", "--source", target, "--target", url}), 0);
  }
  const std::string with_password = url + separator + "password=s3cret";
  EXPECT_EQ(hear({"migrate", "--source", "export", "--target", with_password, "--define", "pass=s3cret"}), 0);
  EXPECT_EQ(hear({"verify", "--target", with_password}), 0);
  EXPECT_EQ(hear({"verify", "--source-password", "s3cret"}), 2);
  EXPECT_EQ(hear({"verify", "--source", "postgresql://me:s3cret@/db" + query}), 2);
  EXPECT_EQ(hear({"status", "--json"}), 0);
  go_live();

  EXPECT_THAT(said, Not(HasSubstr("s3cret")));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_.path())) {
    EXPECT_FALSE(entry.is_regular_file() && must(read_file(entry.path())).contains("s3cret")) << entry.path();
  }
}

TEST_F(Usage, UsersTextStaysTextOnTheTerminal) {
  folder_.write("export/odd.sql",
                "CREATE TABLE shop.odd (v VARCHAR2(9)); INSERT INTO shop.odd VALUES (CHR(27) || '[2J');");
  migrate();
  database_.query(std::format("ALTER TABLE {0}.odd DISABLE TRIGGER USER; DELETE FROM {0}.odd", staging()));
  const Finished verified = run({"verify"});
  EXPECT_TRUE(ends(verified, 1, "[2J"));
  EXPECT_THAT(verified.output + verified.errors, Not(HasSubstr("\x1b")));
}

TEST(Output, SpellsOutWhatATerminalWouldObey) {
  EXPECT_EQ(cli::printable("é\t😀\n"), "é\t😀\n");
  EXPECT_EQ(cli::printable(std::string("\x1b[2J\r\x7f\0", 7)), R"(\x1B[2J\x0D\x7F\x00)");
  EXPECT_EQ(cli::printable("\xc2\x9b \x9b \xe0\x80\x9b"), R"(\xC2\x9B \x9B \xE0\x80\x9B)");
  EXPECT_EQ(cli::printable(std::string({'\xe2', '\x80', '\xae'})), R"(\xE2\x80\xAE)");
}

TEST(Output, ProgressShowsRateAndTimeLeft) {
  cli::ProgressReading reading{"loading rows", Progress::Unit::kBytes, 250'000'000, 1'000'000'000, 50};
  EXPECT_EQ(running_line(reading, 8), "loading rows [##------] 25%, 250.0 MB, 5.0 MB/s, 2 min 30 s left");
  EXPECT_EQ(running_line(reading, 0), "loading rows: 25%, 250.0 MB, 5.0 MB/s, 2 min 30 s left");
  EXPECT_EQ(closing_line(reading), "loading rows: 250.0 MB in 50 s, 5.0 MB/s");
  reading.total = 1;
  EXPECT_EQ(running_line(reading, 4), "loading rows [####] 100%, 250.0 MB, 5.0 MB/s, 50 s so far");
}
}  // namespace
}  // namespace landfall::test
