#include "control/store.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "control/either_store.h"
#include "control/workspace.h"
#include "support/folder.h"
#include "support/must.h"

namespace landfall::control {
namespace {
using enum RunState;
using test::error_of;
using test::must;
using testing::HasSubstr;

constexpr int kStateCount = std::to_underlying(kDiscarded) + 1;
const Approval kSomeApproval{"dba", 100, 200, {"plan", "code", "verification"}};

class StoreTest : public EitherStore {
 protected:
  void advance_to_gate() {
    while (run_.state != kReadyForApproval) {
      must(store_.advance(run_, static_cast<RunState>(std::to_underlying(run_.state) + 1), "dba"));
    }
  }

  control::Run run_ = must(store_.start_run({"dba"}, "/export", ""));
};

INSTANTIATE_TEST_SUITE_P(Stores, StoreTest, testing::Bool());

TEST_P(StoreTest, AnyBytesComeBackAsTheyWere) {
  const std::string bytes("100% ?\0\xff\xc3\xa9 %41 '", 16);
  must(store_.put_evidence(run_, bytes, bytes));
  EXPECT_EQ(must(store_.evidence(run_, bytes)), bytes);
}

TEST_P(StoreTest, AnEventWithTheSameKeyIsKeptOnce) {
  for (int time = 0; time < 2; ++time) must(store_.add_event(run_, {.kind = "note", .once = "key"}, "dba"));
  EXPECT_EQ(must(store_.events(run_)).size(), 2);
}

TEST_P(StoreTest, AnotherEstateSeesNoneOfItsRuns) {
  Store other = must(Store::open(location_, "other"));
  EXPECT_FALSE(must(other.find_run(run_.id)));
  EXPECT_FALSE(must(other.latest_run()));
}

TEST_P(StoreTest, ARunStartsWithItsEvidence) {
  Store& store = store_;
  const control::Run run = must(store.start_run({"dba"}, "/export", "", {{"settings", "{}"}, {"hash", "ab"}}));
  EXPECT_EQ(must(store.evidence(run, "settings")), "{}");
  EXPECT_EQ(must(store.evidence(run, "hash")), "ab");
}

TEST(RunStates, OnlyTheListedTransitionsAreAllowed) {
  const std::map<std::string_view, std::string> expected = {{"REQUESTED", " DISCOVERED DISCARDED"},
                                                            {"DISCOVERED", " ANALYZED DISCARDED"},
                                                            {"ANALYZED", " RISK_ASSESSED DISCARDED"},
                                                            {"RISK_ASSESSED", " PLANNED DISCARDED"},
                                                            {"PLANNED", " MIGRATING DISCARDED"},
                                                            {"MIGRATING", " VALIDATING DISCARDED"},
                                                            {"VALIDATING", " PASSED FAILED DISCARDED"},
                                                            {"PASSED", " VALIDATING READY_FOR_APPROVAL DISCARDED"},
                                                            {"READY_FOR_APPROVAL", " VALIDATING APPROVED DISCARDED"},
                                                            {"APPROVED", " VALIDATING CUTOVER DISCARDED"},
                                                            {"CUTOVER", " MONITORING ROLLED_BACK"},
                                                            {"MONITORING", " COMPLETE ROLLED_BACK"},
                                                            {"COMPLETE", " ROLLED_BACK"},
                                                            {"FAILED", " VALIDATING INVESTIGATING DISCARDED"},
                                                            {"INVESTIGATING", " VALIDATING REMEDIATING DISCARDED"},
                                                            {"REMEDIATING", " VALIDATING DISCARDED"},
                                                            {"ROLLED_BACK", " DISCARDED"},
                                                            {"DISCARDED", ""}};
  for (const auto& [from, successors] : expected) {
    std::string allowed;
    for (int index = 0; index < kStateCount; ++index) {
      const auto to = static_cast<RunState>(index);
      if (is_allowed(parse_run_state(from).value(), to)) allowed += std::format(" {}", to_string(to));
    }
    EXPECT_EQ(allowed, successors) << from;
  }
}

TEST_P(StoreTest, ARefusedTransitionChangesNothing) {
  EXPECT_THAT(error_of(store_.advance(run_, kCutover, "dba")), HasSubstr("cannot go from REQUESTED to CUTOVER"));
  EXPECT_EQ(must(store_.latest_run())->state, kRequested);
  EXPECT_EQ(must(store_.events(run_)).size(), 1);
}

TEST_P(StoreTest, ATransitionIsUndoneIfItsEventCannotBeWritten) {
  must(store_.database().execute("DROP TABLE events"));
  EXPECT_THAT(error_of(store_.advance(run_, kDiscovered, "dba")), HasSubstr("events"));
  EXPECT_EQ(must(store_.latest_run())->state, kRequested);
}

TEST_P(StoreTest, AStaleCopyOfARunCannotMoveIt) {
  control::Run stale = run_;
  must(store_.advance(run_, kDiscarded, "dba"));
  EXPECT_THAT(error_of(store_.advance(stale, kDiscovered, "dba")), HasSubstr("is no longer REQUESTED"));
}

TEST_P(StoreTest, AnApprovalIsVoidedByVerifyingAndUsedUpByCutover) {
  advance_to_gate();
  must(store_.approve(run_, kSomeApproval));
  EXPECT_EQ(must(store_.open_approval(run_))->covers, kSomeApproval.covers);
  must(store_.advance(run_, kValidating, "dba"));
  EXPECT_FALSE(must(store_.open_approval(run_)));
  advance_to_gate();
  must(store_.approve(run_, kSomeApproval));
  must(store_.advance(run_, kCutover, "dba"));
  EXPECT_FALSE(must(store_.open_approval(run_)));
}

TEST(Store, NoRandomWalkReachesCutoverButStraightFromAnApproval) {
  Store store = must(Store::open(":memory:"));
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the walk must be repeatable
  int cutovers = 0;
  for (int walk = 0; walk < 200; ++walk) {
    control::Run run = must(store.start_run({"dba"}, "/export", ""));
    bool just_approved = false;
    for (int step = 0; step < 400; ++step) {
      const auto to = static_cast<RunState>(random() % (kStateCount - 1));  // any but DISCARDED, which ends a walk
      const bool approves = random() % 10 == 0;
      if (!(approves ? store.approve(run, kSomeApproval) : store.advance(run, to, "dba"))) continue;
      if (run.state == kCutover) {
        ASSERT_TRUE(just_approved);
        ++cutovers;
      }
      just_approved = approves;
    }
  }
  EXPECT_GT(cutovers, 10);
}

TEST_P(StoreTest, AnotherFormatIsRefused) {
  must(store_.database().set_format(99));
  EXPECT_THAT(error_of(Store::open(location_)), HasSubstr("has format 99"));
}

TEST(Approvals, HoldOnlyForWhatTheyCoverAndUntilTheyExpire) {
  EXPECT_TRUE(check_approval(kSomeApproval, kSomeApproval.covers, 199));
  EXPECT_THAT(error_of(check_approval(kSomeApproval, kSomeApproval.covers, 200)), HasSubstr("expired"));
  EXPECT_THAT(error_of(check_approval(kSomeApproval, {"other", "code", "verification"}, 150)),
              HasSubstr("the plan changed"));
  EXPECT_THAT(error_of(check_approval(kSomeApproval, {"plan", "other", "verification"}, 150)),
              HasSubstr("the code changed"));
  EXPECT_THAT(error_of(check_approval(kSomeApproval, {"plan", "code", "other"}, 150)),
              HasSubstr("the verification changed"));
}

TEST_P(StoreTest, AnEstateHasOneWriterAtATime) {
  const test::Folder folder;
  Workspace second = must(Workspace::open(folder.path(), kDefaultEstate, server_ ? location_ : ""));
  {
    Workspace first = must(Workspace::open(folder.path()));
    must(first.lock());
    EXPECT_TRUE(must(Workspace::open(folder.path(), "other")).lock());
    EXPECT_FALSE(first.is_busy());
    EXPECT_TRUE(second.is_busy());
    EXPECT_THAT(error_of(second.lock()), HasSubstr("another landfall command"));
  }
  EXPECT_TRUE(second.lock());
}
}  // namespace
}  // namespace landfall::control
