// The parts that need no server.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "sources/mysql/log/events.h"
#include "sources/postgres/log/decoder.h"
#include "sources/postgres/log/stream.h"
#include "stages/compare/respelling.h"
#include "stages/follow/key_set.h"
#include "support/folder.h"
#include "support/must.h"

namespace landfall::test {
namespace {
TEST(KeySet, GivesEachKeyOnceHoweverLittleMemoryItHas) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the same keys each time
  const Folder scratch;
  for (const std::size_t memory : {1, 7, 500, 100'000}) {
    stages::KeySet keys(memory, scratch.path());
    std::map<std::size_t, std::multiset<std::string>> given;
    std::map<std::size_t, std::set<std::string>> wanted;
    for (int i = 0; i < 2000; ++i) {
      const std::size_t table = random() % 2;
      const std::string text(random() % 9, 'k');
      const std::array key{rows::Value::integer(static_cast<std::int64_t>(random() % 50)), rows::Value::text(text)};
      must(keys.add(table, key));
      wanted[table].insert(display(key[0]) + display(key[1]));
    }
    for (const std::size_t table : keys.tables()) {
      must(keys.scan(table, 64, [&](const rows::Batch& batch) {
        EXPECT_LE(batch.size(), 64U);
        for (std::size_t row = 0; row < batch.size(); ++row)
          given[table].insert(display(batch.at(row, 0)) + display(batch.at(row, 1)));
        return Result<>();
      }));
      EXPECT_THAT(given[table], testing::ElementsAreArray(wanted[table])) << memory;
    }
  }
}

TEST(Visibility, GoesByTheSnapshotAcrossTheWrapOfTransactionNumbers) {
  const postgres_source::Visibility snapshot("4294967290:4294967300:4294967290,4294967298");
  EXPECT_TRUE(snapshot.sees(4294967289));
  EXPECT_FALSE(snapshot.sees(4294967290));
  EXPECT_FALSE(snapshot.sees(2));
  EXPECT_TRUE(snapshot.sees(3));
  EXPECT_FALSE(snapshot.sees(4));
}

class CountingSink final : public rows::ChangeSink {
 public:
  Result<> add(std::size_t /*table*/, std::span<const rows::Value> /*key*/, bool /*may_cascade*/) override {
    ++calls;
    return {};
  }
  void add_whole(std::size_t /*table*/, bool /*may_cascade*/) override { ++calls; }

  int calls = 0;
};

// However a change to a watched table is damaged, it is reported or refused, and never passed over.
TEST(Logs, DamagedRowsAreNeverPassedOver) {
  using namespace std::string_literals;
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): the same bytes each time
  mysql::Dictionary dictionary{.tables = {{.fetches = {{}}}}};
  dictionary.estate.tables.push_back({.name = {"d", "t"}, .columns = {{.name = "k"}}});
  const std::vector<rows::WatchedTable> watched{{{"d", "t"}, {0}}};
  for (int trial = 0; trial < 3000; ++trial) {
    std::string noise(1 + random() % 30, '\0');
    for (char& byte : noise) byte = static_cast<char>(random() % 4 == 0 ? random() : random() % 3);

    CountingSink from_binlog;
    rows::Stretch stretch;
    mysql::EventReader events(dictionary, watched, from_binlog, stretch);
    const std::string types{static_cast<char>(random() % 2 == 0 ? 246 : random()), 2, static_cast<char>(random()),
                            static_cast<char>(random())};
    must(events.read({.type = 19, .body = "\1\0\0\0\0\0\0\0\1d\0\1t\0\1"s + types}));
    must(events.read({.type = 23, .body = "\1\0\0\0\0\0\0\0\1\1"s + noise}));
    EXPECT_GT(from_binlog.calls, 0);

    CountingSink from_slot;
    postgres_source::KeyDecoder decoder;
    const postgres_source::KeyDecoder::Watches watches{{1, {0, {"k"}}}};
    must(decoder.decode("R\0\0\0\1d\0t\0d\0\1\1k\0\0\0\0\0\0\0\0\0"s, watches, from_slot));
    EXPECT_TRUE(!decoder.decode("U\0\0\0\1"s + noise, watches, from_slot) || from_slot.calls > 0);
  }
}

TEST(Respelling, TellsValuesApartButNotTheirSpellings) {
  using enum rows::Spelling;
  using stages::respell;
  EXPECT_EQ(respell(".5", kNumber), respell("0.500", kNumber));
  EXPECT_EQ(respell(".6666666666666666666666666666666666666667", kNumber), respell("0.66666666666666666667", kNumber));
  EXPECT_NE(respell("9999999999999998.99", kNumber), respell("9999999999999998.98", kNumber));
  EXPECT_NE(respell("007", kText), respell("7", kText));
  EXPECT_EQ(respell("2024-03-05 12:00:00.000000 +05:30", kMoment), respell("2024-03-05 06:30:00+00", kMoment));
  EXPECT_EQ(respell("2024-03-05 00:00:00", kMoment), respell("2024-03-05", kMoment));
  EXPECT_NE(respell("2024-03-05 00:00:00.000001", kMoment), respell("2024-03-05", kMoment));
  EXPECT_EQ(respell("1", kTruth), respell("t", kTruth));
  EXPECT_EQ(respell("DEADBEEF", kBytes), respell("\\xdeadbeef", kBytes));
}
}  // namespace
}  // namespace landfall::test
