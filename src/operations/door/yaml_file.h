// Reading a YAML file with a closed schema. Every error names the line, and quotes no value.
#pragma once
#include <yaml-cpp/yaml.h>

#include <span>

#include "base/result.h"

namespace landfall::operations {
class YamlFile {
 public:
  // `name` stands for the file in errors. The text must be one mapping, or empty.
  [[nodiscard]] static Result<YamlFile> parse(std::string name, std::string text);
  [[nodiscard]] static Result<YamlFile> read(const std::string& path);

  [[nodiscard]] const YAML::Node& root() const { return root_; }
  [[nodiscard]] std::unexpected<Error> fault(const YAML::Node& node, std::string_view message) const;

  // Fails unless it is a mapping with no key twice and, if `known` is not empty, with no other keys.
  [[nodiscard]] Result<> check_mapping(const YAML::Node& node, std::string_view what,
                                       std::span<const std::string_view> known = {}) const;
  // In these, `what` is the key that the node is under.
  [[nodiscard]] Result<std::string> text(const YAML::Node& node, std::string_view what) const;
  // A single value is a list of one, and an absent node an empty one.
  [[nodiscard]] Result<std::vector<YAML::Node>> items(const YAML::Node& node, std::string_view what) const;
  [[nodiscard]] Result<std::vector<std::string>> texts(const YAML::Node& node, std::string_view what) const;
  // Its position among `choices`, in any letter case.
  [[nodiscard]] Result<std::uint8_t> choice(const YAML::Node& node, std::string_view what,
                                            std::span<const std::string_view> choices) const;
  [[nodiscard]] Result<int> number(const YAML::Node& node, std::string_view what, int least, int most) const;

 private:
  YamlFile(std::string name, const YAML::Node& root) : name_(std::move(name)), root_(root) {}

  std::string name_;
  YAML::Node root_;
};
}  // namespace landfall::operations
