#include "vm/tools/requests.h"

#include <gtest/gtest.h>

#include <random>

namespace vm::tools {
namespace {

using namespace std::string_literals;
using State = AttachRequest::State;
using Words = std::vector<std::string>;

TEST(AttachRequest, IsCompleteOnlyWithItsLastByte) {
  std::string bytes = "1\0dumpheap\0/a b\0-live\0\0"s;
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_EQ(parse_attach_request(bytes.substr(0, size)).state, State::incomplete) << size;
  }
  AttachRequest request = parse_attach_request(bytes + "more");
  EXPECT_EQ(request.state, State::complete);
  EXPECT_EQ(request.operation, "dumpheap");
  EXPECT_EQ(request.arguments, (std::array{"/a b"s, "-live"s, ""s}));
}

TEST(AttachRequest, IsRefusedAtTheFirstWrongByte) {
  EXPECT_EQ(parse_attach_request("2").state, State::wrong_version);
  EXPECT_EQ(parse_attach_request("10").state, State::wrong_version);
  EXPECT_EQ(parse_attach_request("1\0"s + std::string(16, 'x')).state, State::incomplete);
  EXPECT_EQ(parse_attach_request("1\0"s + std::string(17, 'x')).state, State::too_long);
  EXPECT_EQ(parse_attach_request("1\0jcmd\0"s + std::string(1024, 'x') + "\0\0\0"s).state, State::complete);
  EXPECT_EQ(parse_attach_request("1\0jcmd\0"s + std::string(1025, 'x')).state, State::too_long);
}

TEST(AttachRequest, KeepsItsVerdictWhateverFollows) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string bytes = "1\0"s;
    AttachRequest first;
    while (first.state == State::incomplete) {
      bytes.append(random() % 3 == 0 ? "\0"s : std::string(random() % (bytes.size() * 2), 'x'));
      first = parse_attach_request(bytes);
    }
    AttachRequest later = parse_attach_request(bytes + "\0y\0\0\0\0"s);
    EXPECT_EQ(later.state, first.state);
    EXPECT_EQ(later.arguments, first.arguments);
  }
}

TEST(DiagnosticCommand, QuotesKeepWordsTogether) {
  EXPECT_EQ(split_command(" a\t'b c' d=\"e 'f\" it's '' \r\n"), (Words{"a", "b c", "d=e 'f", "it's", ""}));
  EXPECT_EQ(split_command(" "), Words{});
  EXPECT_THROW(split_command("a 'b"), std::invalid_argument);
}

Arguments bind(std::string_view line) {
  constexpr Parameter kParameters[] = {{"file", "", Parameter::Type::text, Parameter::Use::required},
                                       {"-all", "", Parameter::Type::boolean},
                                       {"-gz", "", Parameter::Type::integer}};
  return bind_arguments(kParameters, split_command(line));
}

TEST(DiagnosticCommand, ArgumentsComeByNameOrInOrder) {
  EXPECT_EQ(bind("-all a=b -gz=1"), (Arguments{{"file", "a=b"}, {"-all", "true"}, {"-gz", "1"}}));
  EXPECT_EQ(bind("-all=false file=a"), (Arguments{{"file", "a"}}));
  EXPECT_EQ(bind("file"), (Arguments{{"file", "file"}}));
}

TEST(DiagnosticCommand, MistakesAreRefused) {
  for (const char* line : {"", "a b", "-al", "a -all=1", "a -gz", "a -gz=1x", "a -gz=99999999999", "a -all -all"}) {
    EXPECT_THROW(bind(line), std::invalid_argument) << line;
  }
}

}  // namespace
}  // namespace vm::tools
