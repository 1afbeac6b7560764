#pragma once
#include <gmock/gmock.h>

#include "control/store.h"
#include "support/database.h"
#include "support/folder.h"
#include "support/must.h"

namespace landfall::control {
// Each test runs on SQLite and on PostgreSQL.
class EitherStore : public testing::TestWithParam<bool> {
 protected:
  test::Folder folder_;
  std::optional<test::Database> server_ = GetParam() ? std::make_optional<test::Database>() : std::nullopt;
  std::string location_ = server_ ? server_->url() : folder_.path("state.db");
  Store store_ = test::must(Store::open(location_));
};
}  // namespace landfall::control
