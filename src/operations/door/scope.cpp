#include "operations/door/scope.h"

#include <filesystem>

#include "base/sha256.h"
#include "operations/door/governance_file.h"
#include "operations/settings.h"
#include "operations/settings_file.h"

namespace landfall::operations {
namespace {
using control::Action;
using control::Workspace;

Result<> check_arguments(const Operation& operation, const Arguments& given) {
  for (const auto& [name, values] : given.values) {
    const auto parameter = std::ranges::find(operation.parameters, name, &Parameter::name);
    if (parameter == operation.parameters.end()) {
      return fail(Failure::kBadInput, "{} has no parameter \"{}\"", operation.name, name);
    }
    for (const std::string& value : values) {
      const Result<> checked = check_value(*parameter, value);
      if (!checked) return fail(Failure::kBadInput, "{} {}", flag_name(*parameter), checked.error().message);
    }
  }
  for (const Parameter& parameter : operation.parameters) {
    if (!parameter.required || given.has(parameter)) continue;
    return fail(Failure::kBadInput, "{} needs {}{}", operation.name,
                parameter.positional ? "" : flag_name(parameter) + " ", parameter.placeholder);
  }
  return {};
}

class ScopeFinder {
 public:
  ScopeFinder(const Operation& operation, const Arguments& given, const control::Identity& identity)
      : operation_(operation), identity_(identity), scope_{.given = given} {}

  Result<Scope> find() {
    note(check_arguments(operation_, given()));
    if (is_adding()) given().set(kConfig, given().text(kEstateFile));
    read_file();
    LF_TRY(open_root());
    if (scope_.workspace) {
      LF_TRY(enter_estate());
    } else {
      scope_.governance = file_.governance;
    }
    scope_.arguments = given();
    scope_.arguments.fall_back_on(file_.settings, operation_.parameters);
    if (scope_.workspace) scope_.arguments.set(kWorkspace, scope_.workspace->root());
    return std::move(scope_);
  }

 private:
  Arguments& given() { return scope_.given; }
  bool is_adding() { return given().has(kEstateFile); }

  void note(const Result<>& result) {
    if (!result && !scope_.fault) scope_.fault = result.error();
  }

  void read_file() {
    note(read_settings_file(given()).transform([&](SettingsFile file) { file_ = std::move(file); }));
  }

  // Bad usage is recorded in a workspace that exists, but does not make one. A team's runs are there in any case.
  Result<> open_root() {
    const Arguments& naming = given().has(kWorkspace) ? given() : file_.settings;
    const std::string root = naming.has(kWorkspace) ? naming.text(kWorkspace) : std::string(kDefaultWorkspace);
    const std::string store = file_.settings.text(kStore);
    const bool needs_one = !scope_.fault && operation_.workspace != WorkspaceUse::kIfPresent;
    if (Workspace::exists(root) || (needs_one && (operation_.workspace == WorkspaceUse::kCreates || !store.empty()))) {
      scope_.workspace = LF_TRY(Workspace::open(root, control::kDefaultEstate, store));
    } else if (needs_one) {
      return with_hint(fail(Failure::kBadInput, "there is no workspace in \"{}\"", root),
                       "Start a run with `landfall migrate --source SRC`, or name another workspace with --workspace.");
    }
    return {};
  }

  Result<std::string> choose_name() {
    if (given().has(kEstate)) return given().text(kEstate);
    if (!operation_.spans_estates) return file_.estate;
    const auto visible = LF_TRY(visible_estates(scope_.workspace->store(), identity_));
    const bool sees_it = std::ranges::any_of(visible, [&](const auto& it) { return it.record.name == file_.estate; });
    return sees_it || visible.empty() ? file_.estate : visible.front().record.name;
  }

  Result<> enter_estate() {
    const std::string name = LF_TRY(choose_name());
    const auto record = LF_TRY(control::find_estate(scope_.workspace->store(), name));
    const bool is_chosen = given().has(kEstate) || name != file_.estate;
    if (is_chosen && record && !record->file.empty() && (!given().has(kConfig) || operation_.spans_estates)) {
      // On another machine of a team, the file at hand stands for the one that was added.
      if (name != file_.estate || std::filesystem::exists(record->file)) given().set(kConfig, record->file);
      read_file();
    }
    if (!record && name != file_.estate && name != control::kDefaultEstate) {
      // The same answer as for an estate in which the caller has no role.
      scope_.governance.members[""] = {};
      return {};
    }
    if (name != file_.estate && !operation_.spans_estates)
      note(fail(Failure::kBadInput, R"(the settings at hand are those of estate "{}", not of "{}")", file_.estate,
                name));
    if (name != control::kDefaultEstate) scope_.workspace = LF_TRY(Workspace::open(scope_.workspace->root(), name));
    if (file_.settings.has(kStore)) given().set(kConfig, file_.path);
    return find_governance(record, name == file_.estate && !scope_.fault);
  }

  Result<> find_governance(const std::optional<control::EstateRecord>& record, bool has_file) {
    const bool is_new = !record && file_.estate != control::kDefaultEstate;
    if (record) scope_.governance = LF_TRY(stored_governance(*record));
    if (!has_file) return {};
    if (is_adding() || !identity_.is_local) {
      if (is_new) scope_.governance = file_.governance;
    } else if (is_new || ((!record || record->governance.empty()) && !file_.governance_text.empty())) {
      return adopt_file();
    }
    const bool speaks_of_it = !file_.governance_text.empty() || (record && record->file == file_.path);
    const bool may_wait = std::ranges::contains(
        std::array{Action::kBuild, Action::kReview, Action::kApprove, Action::kCutOver}, operation_.action);
    if (speaks_of_it && may_wait && file_.governance != scope_.governance) {
      note(with_hint(
          fail(Failure::kDenied, "the roles, approvers or policy in \"{}\" are not those in force", file_.path),
          "An admin of the estate puts them in force with `landfall estate add FILE`."));
    }
    return {};
  }

  Result<> adopt_file() {
    scope_.governance = file_.governance;
    LF_TRY(control::put_estate(scope_.workspace->store(), {file_.estate, file_.path, file_.governance_text}));
    if (file_.governance_text.empty()) return {};
    return scope_.workspace->audit_log().append(
        {.actor = identity_.label(),
         .operation = "estate add",
         .arguments = {{"estate_file", file_.path}},
         .rule = "local-user-holds-every-role",
         .detail = std::format("The governance with hash {} is in force.", sha256(file_.governance_text))});
  }

  const Operation& operation_;
  const control::Identity& identity_;
  Scope scope_;
  SettingsFile file_;
};
}  // namespace

Result<Scope> find_scope(const Operation& operation, const Arguments& given, const control::Identity& identity) {
  return ScopeFinder(operation, given, identity).find();
}
}  // namespace landfall::operations
