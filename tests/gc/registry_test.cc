#include "gc/config/registry.h"

#include <gtest/gtest.h>

#include <iostream>

#include "gc/config/settings.h"

namespace gc {
namespace {

/// For a child process, so that no other test sees the collector.
void register_and_choose(std::string_view name) {
  register_collector({.name = name, .summary = ""});
  try {
    Settings::from_flags({"-XX:GCConfig=" + std::string(name)});
  } catch (const InputError& error) {
    std::cerr << error.what();
    std::_Exit(2);
  }
  std::_Exit(0);
}

TEST(RegistryDeathTest, ANameThatCouldMeanTwoCollectorsIsRefused) {
  using ::testing::ExitedWithCode;
  EXPECT_EXIT(register_and_choose("unheard-of"), ExitedWithCode(0), "");
  EXPECT_EXIT(register_and_choose("mark-sweep"), ExitedWithCode(2), "two files register a collector named .mark-sweep");
  EXPECT_EXIT(register_and_choose("Mark_Sweep"), ExitedWithCode(2), "two files register");
  EXPECT_EXIT(register_and_choose("serial-cms"), ExitedWithCode(2), "names both a collector and a preset of cms");
}

}  // namespace
}  // namespace gc
