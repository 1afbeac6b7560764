#include "frontends/cli/command_line.h"

#include <CLI/CLI.hpp>

#include "base/strings.h"
#include "frontends/commands.h"

namespace landfall::cli {
namespace {
using operations::Operation;
using operations::Parameter;

void add_parameter(CLI::App& app, const Parameter& parameter, Command& command) {
  const std::string name = parameter.positional ? std::string(parameter.name) : flag_name(parameter);
  const std::string summary(parameter.summary);
  if (parameter.type == operations::ValueType::kFlag) {
    app.add_flag_callback(name, [&] { command.arguments.set(parameter, "true"); }, summary);
    return;
  }
  const auto keep = [&](const CLI::results_t& values) {
    command.arguments.values[std::string(parameter.name)] = values;
    return true;
  };
  CLI::Option* option = app.add_option(name, keep, summary)->type_name(std::string(parameter.placeholder));
  if (parameter.shape == operations::Shape::kOne) return;
  option->take_all();
  if (parameter.positional) option->expected(-1)->allow_extra_args();
}

void add_json_flag(CLI::App& app) {
  app.add_flag(std::string(kJsonFlag))->description("Print one JSON document on standard output");
}

// "audit verify" is the command "verify" inside the group "audit".
CLI::App& add_command(CLI::App& app, const Operation& operation) {
  const std::size_t space = operation.name.find(' ');
  const std::string summary(operation.summary);
  CLI::App* parent = &app;
  if (space != std::string_view::npos) {
    const std::string group(operation.name.substr(0, space));
    const std::vector<CLI::App*> known = app.get_subcommands([&](CLI::App* each) { return each->get_name() == group; });
    parent = known.empty() ? app.add_subcommand(group, summary)->require_subcommand(1) : known[0];
  }
  return *parent->add_subcommand(std::string(operation.name.substr(space + 1)), summary);
}

void add_operations(CLI::App& app, Command& command) {
  for (const Operation& operation : frontends::every_command()) {
    if (!operation.on_command_line) continue;
    CLI::App& subcommand = add_command(app, operation);
    for (const Parameter& parameter : operation.parameters) add_parameter(subcommand, parameter, command);
    add_json_flag(subcommand);
    // A command may also be a group, whose callback comes after that of the command inside it.
    subcommand.callback([&] {
      if (command.operation == nullptr) command.operation = &operation;
    });
  }
}

// Only a plain word is quoted back: anything else may be a connection string, or part of its password.
std::string describe_unexpected(const std::string& word) {
  const std::string name = word.starts_with("--") ? word.substr(0, word.find('=')) : word;
  const bool plain = std::ranges::all_of(name, [](char c) { return is_letter(c) || c == '-' || c == '_'; });
  if (!plain) return "unexpected argument; a value needs its flag before it, and quotes if it holds a space";
  return std::format("unknown {} \"{}\"", name.starts_with('-') ? "option" : "command or argument", name);
}

std::unexpected<Error> bad_usage(std::string message) {
  message.front() = to_lower(message.front());
  return std::unexpected(
      Error{Failure::kBadInput, std::move(message), "See `landfall --help` and `landfall COMMAND --help`."});
}
}  // namespace

Result<Command> parse_command_line(const std::vector<std::string>& words) {
  constexpr std::size_t kHelpColumn = 34;
  CLI::App app("Moves a database estate to PostgreSQL, proves that every value arrived, and lets a person switch over.",
               "landfall");
  app.get_formatter()->column_width(kHelpColumn);
  app.set_version_flag("--version", "landfall " LANDFALL_VERSION);
  add_json_flag(app);
  app.require_subcommand(0, 1);
  app.allow_extras();
  Command command;
  add_operations(app, command);
  app.footer("Exit status: 0 done, 1 failed or found a difference, 2 bad usage or input, 3 left to review, 4 denied.");
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForVersion& version) {
    return Command{.help = std::format("{}\n", version.what())};
  } catch (const CLI::CallForHelp&) {
    return Command{.help = app.help()};
  } catch (const CLI::ParseError& error) {
    return bad_usage(error.what());
  }
  for (const std::string& word : app.remaining(true)) {
    if (word != "--") return bad_usage(describe_unexpected(word));
  }
  if (command.operation == nullptr) return bad_usage("no command was given");
  return command;
}
}  // namespace landfall::cli
