#include "control/audit.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "base/strings.h"
#include "control/either_store.h"
#include "control/redact.h"
#include "support/folder.h"
#include "support/must.h"

namespace landfall::control {
namespace {
using test::error_of;
using test::must;
using testing::HasSubstr;

class AuditTest : public EitherStore {
 protected:
  AuditTest() {
    for (const char* operation : {"migrate", "status", "approve", "cutover"}) append(operation);
    std::istringstream log(folder_.read("audit.jsonl"));
    for (std::string line; std::getline(log, line);) lines_.push_back(line + "\n");
  }

  void append(const std::string& operation) { must(log_.append({.actor = "dba", .operation = operation})); }
  std::string verify() { return error_of(log_.verify()); }
  std::string verify_as(const std::vector<std::string>& lines) {
    folder_.write("audit.jsonl", join(lines, ""));
    return verify();
  }

  std::string path_ = folder_.path("audit.jsonl");
  AuditLog log_{store_, path_};
  std::vector<std::string> lines_;
};

INSTANTIATE_TEST_SUITE_P(Stores, AuditTest, testing::Bool());

TEST_P(AuditTest, AnUntouchedLogIsIntact) { EXPECT_EQ(must(log_.verify()).sequence, 4); }

TEST_P(AuditTest, AChangeToAnyByteIsFound) {
  for (std::size_t at = 0; at < lines_[2].size(); ++at) {
    std::vector<std::string> edited = lines_;
    edited[2][at] ^= 1;
    ASSERT_THAT(verify_as(edited), HasSubstr("audit.jsonl:3: the audit log is broken: this line was edited")) << at;
  }
}

TEST_P(AuditTest, DroppedMovedAndRepeatedLinesAreFound) {
  const auto& line = lines_;
  EXPECT_THAT(verify_as({line[1], line[2], line[3]}), HasSubstr(":1: "));
  EXPECT_THAT(verify_as({line[0], line[2], line[3]}), HasSubstr("dropped or moved"));
  EXPECT_THAT(verify_as({line[0], line[2], line[1], line[3]}), HasSubstr(":2: "));
  EXPECT_THAT(verify_as({line[0], line[1], line[2], line[3], line[3]}), HasSubstr(":5: "));
}

TEST_P(AuditTest, ACutTailIsFoundEvenAfterMoreLinesAreWritten) {
  EXPECT_THAT(verify_as({}), HasSubstr("its tail was cut"));
  EXPECT_THAT(verify_as({lines_[0], lines_[1], lines_[2]}), HasSubstr("its tail was cut"));
  append("status");
  EXPECT_THAT(verify(), HasSubstr(":4: "));
}

TEST_P(AuditTest, AWholeChainFromElsewhereIsFound) {
  std::filesystem::remove(path_);
  Store other = must(Store::open(":memory:"));
  for (int line = 0; line < 4; ++line) must(AuditLog(other, path_).append({.actor = "someone else"}));
  EXPECT_THAT(verify(), HasSubstr("the chain was rewritten"));
}

TEST_P(AuditTest, ACrashWhileALineIsCopiedDoesNoHarm) {
  for (const std::string& written : {std::string(), lines_[3].substr(0, 40), lines_[3]}) {
    must(store_.database().execute("UPDATE audit_copies SET written = 3, synced = 3"));
    EXPECT_EQ(verify_as({lines_[0], lines_[1], lines_[2], written}), "no error");
  }
}

TEST_P(AuditTest, OnlyARestartExcusesLinesThatWereNotSynced) {
  must(log_.append({.operation = "status"}, Durable::kNo));
  const std::string whole = folder_.read("audit.jsonl");
  const auto restart = [&] { must(store_.database().execute("UPDATE audit_copies SET boot = 'earlier', synced = 4")); };
  EXPECT_THAT(verify_as(lines_), HasSubstr("its tail was cut"));
  restart();
  EXPECT_EQ(verify(), "no error") << "the file lost the line";
  EXPECT_EQ(folder_.read("audit.jsonl"), whole);

  must(store_.database().execute("DELETE FROM audit_lines WHERE sequence = 5"));
  must(store_.database().execute("UPDATE audit_head SET sequence = 4, hash = ?",
                                 {read_audit_link(std::string(trim(lines_[3]))).value_or({}).head.hash}));
  restart();
  EXPECT_EQ(must(log_.verify()).sequence, 5) << "the store lost it";
  restart();
  EXPECT_THAT(verify_as({lines_[0], lines_[1]}), HasSubstr("the audit log is broken"));
}

TEST_P(AuditTest, EachWorkspaceOfATeamGetsTheWholeChain) {
  AuditLog theirs(store_, folder_.path("theirs.jsonl"), "other machine");
  must(theirs.append({.operation = "verify"}));
  append("status");
  EXPECT_EQ(must(theirs.verify()).sequence, 6);
  EXPECT_EQ(folder_.read("theirs.jsonl"), folder_.read("audit.jsonl"));
}

TEST_P(AuditTest, AnyTextStaysOnOneRedactedLine) {
  must(log_.append(
      {.arguments = {{"source", "oracle://hr:s3cret@db"}, {"hash", "\n\xff"}}, .detail = "password=s3cret"}));
  EXPECT_EQ(must(log_.verify()).sequence, 5);
  EXPECT_THAT(folder_.read("audit.jsonl"), testing::Not(HasSubstr("s3cret")));
}

TEST(Redaction, HidesPasswordsInUrlsAndKeywords) {
  EXPECT_EQ(redact("oracle://hr:a@b/c@db/xe"), "oracle://hr:***@db/xe");
  EXPECT_EQ(redact("postgresql://me@corp:pw@db"), "postgresql://me@corp:***@db");
  EXPECT_EQ(redact(R"(host=db password = 'a \' b' user=me)"), "host=db password = *** user=me");
  EXPECT_EQ(redact("postgresql://me@db:5432/x"), "postgresql://me@db:5432/x");
}
}  // namespace
}  // namespace landfall::control
