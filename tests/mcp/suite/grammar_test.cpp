// The guards' grammars alone, on generated and on outsize statements.
#include <random>

#include "compiler/guard/guard.h"
#include "mcp/suite/session.h"

namespace landfall::test {
namespace {
catalog::Estate small_estate() {
  return {.tables = {{.name = {"APP", "ITEMS"}, .columns = {{.name = "ID"}, {.name = "NAME"}, {.name = "PARENT"}}}}};
}

Result<catalog::CheckedStatement> check_oracle(std::string_view sql) {
  return guard::check_oracle_query(sql, small_estate(), [](const catalog::Name&, const std::string&) { return false; });
}

// Each is valid in both dialects, with a value in place of @.
constexpr std::array kWrappers = {
    "abs(@)",
    "(1 + @)",
    "coalesce(NULL, @)",
    "CAST(@ AS integer)",
    "CASE WHEN 1 = 1 THEN @ END",
    "CASE WHEN 1 IN (2, @) THEN 1 END",
    "CASE WHEN 1 BETWEEN 0 AND @ THEN 1 END",
    "CASE WHEN @ IS NULL THEN 1 END",
    "CASE WHEN 'a' LIKE 'b' ESCAPE @ THEN 1 END",
    "(SELECT @ FROM items)",
    "(SELECT count(@) FROM items)",
    "(SELECT 1 FROM items WHERE id = ANY (SELECT @ FROM items))",
    "(SELECT 1 FROM items WHERE EXISTS (SELECT @ FROM items))",
    "(SELECT 1 FROM items GROUP BY @)",
    "(SELECT 1 FROM items GROUP BY id HAVING 1 = @)",
    "(SELECT 1 FROM items ORDER BY @)",
    "(SELECT 1 FROM items a LEFT JOIN items b ON 1 = @)",
    "(SELECT 1 FROM (SELECT @ AS x FROM items) d)",
    "(WITH c AS (SELECT @ AS x FROM items) SELECT 1 FROM items)",
    "(SELECT 1 FROM items UNION ALL SELECT @ FROM items)",
    "(SELECT rank() OVER (PARTITION BY @ ORDER BY id) FROM items)",
    "(SELECT sum(id) OVER (ORDER BY id ROWS @ PRECEDING) FROM items)",
    "(SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY @) FROM items)",
};

std::string with_value(std::string text, std::string_view value) { return text.replace(text.find('@'), 1, value); }

TEST(Grammar, FindsAnUnknownFunctionAtAnyDepthAndPassesTheSameQueryWithoutIt) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  for (int round = 0; round < 300; ++round) {
    std::string query = "SELECT @ FROM items";
    for (std::size_t depth = random() % 5; depth > 0; --depth)
      query = with_value(query, kWrappers.at(random() % kWrappers.size()));
    SCOPED_TRACE(query);
    EXPECT_EQ(error_of(guard::check_postgres_query(with_value(query, "1"))), "no error");
    EXPECT_THAT(error_of(guard::check_postgres_query(with_value(query, "wipe()"))), testing::HasSubstr("\"wipe\""));
    EXPECT_THAT(error_of(check_oracle(with_value(query, "wipe(1)"))), testing::HasSubstr("\"WIPE\""));
    EXPECT_THAT(error_of(check_oracle(with_value(query, "wipe"))), testing::HasSubstr("\"WIPE\""));
    const std::string respelt = must(check_oracle(with_value(query, "1"))).text;
    EXPECT_EQ(must(check_oracle(respelt)).text, respelt);
  }
}

TEST(Grammar, AnswersEveryDamagedStatementWithAVerdict) {
  std::mt19937 random(11);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  const std::vector<std::string> schemas = {"staging"};
  constexpr std::string_view kNoise = "()'\";,.*@$-/ \n\xFF";
  const auto is_verdict = [](const auto& result) {
    return result ||
           (result.error().failure == Failure::kDenied && !result.error().message.contains("could not be checked"));
  };
  for (const char* file :
       {"postgres_forbidden.txt", "postgres_ordinary.txt", "ddl_forbidden.txt", "oracle_forbidden.txt"}) {
    for (auto [sql, expected] : examples_in(file)) {
      if (sql.contains("é")) continue;  // cut in the middle, it would be broken text without the mark below
      sql.replace(random() % sql.size(), random() % 4, random() % 2, kNoise[random() % kNoise.size()]);
      const bool is_text = !sql.contains('\xFF');
      const auto query = guard::check_postgres_query(sql);
      const auto ddl = guard::check_postgres_ddl(sql, schemas);
      EXPECT_TRUE(is_text ? is_verdict(query) && is_verdict(ddl)
                          : !query || query->text.contains("--") || query->text.contains("/*"))
          << sql;
      EXPECT_TRUE(is_verdict(check_oracle(sql))) << sql;
    }
  }
}

TEST(Grammar, DeniesWhatIsTooLongOrTooDeep) {
  const auto repeated = [](std::string_view part, int times) {
    std::string text;
    for (int i = 0; i < times; ++i) text += part;
    return text;
  };
  for (const std::string& sql :
       {"SELECT 1" + repeated("+1", 30'000), "SELECT " + repeated("(SELECT ", 6000) + "1" + repeated(")", 6000),
        "SELECT 1" + repeated(" ", 64'000), std::string("SELECT 1\0; DELETE", 17)}) {
    EXPECT_FALSE(guard::check_postgres_query(sql)) << sql.substr(0, 20);
    EXPECT_FALSE(check_oracle(sql)) << sql.substr(0, 20);
  }
}

TEST(Grammar, RespellsOracleWithOwnersAndWithoutComments) {
  const std::pair<std::string_view, std::string_view> examples[] = {
      {"select /*+ full(i) */ i.*, n'x', 1 - -1 from items i -- end",
       R"(SELECT I.* , N'x' , 1 - - 1 FROM "APP"."ITEMS" I)"},
      {"select level from items start with parent is null connect by prior id = parent;",
       R"(SELECT LEVEL FROM "APP"."ITEMS" START WITH PARENT IS NULL CONNECT BY PRIOR ID = PARENT)"},
      {"select a.id from app.items a, items b where a.id = b.id(+) and rownum<=2",
       R"(SELECT A.ID FROM "APP"."ITEMS" A , "APP"."ITEMS" B WHERE A.ID = B.ID ( + ) AND ROWNUM <= 2)"},
      {"with items as (select sysdate d from dual) select extract(year from d) from items",
       "WITH ITEMS AS ( SELECT SYSDATE D FROM DUAL ) SELECT EXTRACT ( YEAR FROM D ) FROM ITEMS"},
      {"select listagg(name, ',') within group (order by id) from items sample (5) fetch first 3 rows only",
       R"(SELECT LISTAGG ( NAME , ',' ) WITHIN GROUP ( ORDER BY ID ) FROM "APP"."ITEMS" SAMPLE ( 5 ) FETCH FIRST 3 ROWS ONLY)"},
  };
  for (const auto& [sql, respelt] : examples) EXPECT_EQ(must(check_oracle(sql)).text, respelt);
}
}  // namespace
}  // namespace landfall::test
