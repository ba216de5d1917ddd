#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <random>

#include "tests/classfile/support.h"
#include "vm/classfile/null_message.h"
#include "vm/classfile/stack_effect.h"
#include "vm/classfile/subroutines.h"

namespace vm::test {
namespace {

using enum Bytecode;

TEST(Bytecode, DecodesToTheGeneralForm) {
  auto expect = [](const Blob& instruction, Bytecode code, int32_t operand, int32_t second = 0) {
    Blob bytecode = join(nop, instruction);
    Decoded decoded = decode(bytecode, 1);
    EXPECT_EQ(std::tuple(decoded.code, decoded.next, decoded.operand, decoded.second),
              std::tuple(code, bytecode.size(), operand, second));
    EXPECT_EQ(instruction_length(bytecode, 1), instruction.size());
    if (instruction.size() == 1) return;
    EXPECT_EQ(instruction_length(Bytes(bytecode).first(instruction.size()), 1), 0U);
  };
  expect(join(iconst_m1), sipush, -1);
  expect(join(bipush, 0x80), sipush, -128);
  expect(join(sipush, u16(-300)), sipush, -300);
  expect(join(dstore_2), dstore, 2);
  expect(join(aload, 200), aload, 200);
  expect(join(wide, ret, u16(40000)), ret, 40000);
  expect(join(iinc, 3, -2), iinc, 3, -2);
  expect(join(wide, iinc, u16(300), u16(-400)), iinc, 300, -400);
  expect(join(ldc2_w, u16(40000)), ldc, 40000);
  expect(join(ifnull, u16(-1)), ifnull, 0);
  expect(join(jsr_w, u32(70000)), jsr, 70001);
  expect(join(invokeinterface, u16(7), 3, 0), invokeinterface, 7, 3);
  expect(join(multianewarray, u16(7), 2), multianewarray, 7, 2);
  expect(join(lookupswitch, 0, 0, u32(9), u32(0)), lookupswitch, 10);
  expect(join(tableswitch, 0, 0, u32(9), u32(INT32_MAX), u32(INT32_MAX), u32(4)), tableswitch, 10);
}

TEST(NullMessage, EqualsHotSpots) {
  for (std::filesystem::path folder : {TEST_DATA "/lines", TEST_DATA "/lines,vars"}) {
    Blob bytes = read_file(folder / "NullPointers.class");
    ClassFile file(bytes);
    std::ifstream in(folder / "messages.txt");
    int count = 0;
    std::string name;
    std::string message;
    for (; in >> name >> std::ws && std::getline(in, message); ++count) {
      auto method = std::find_if(file.methods.begin(), file.methods.end(),
                                 [&](const MemberInfo& each) { return file.utf8(each.name_index) == name; });
      ASSERT_NE(method, file.methods.end());
      size_t digits = 0;
      auto bci = static_cast<uint32_t>(std::stoi(message, &digits));
      EXPECT_EQ(describe_null_pointer(file, *method, bci).value_or("null"), message.substr(digits + 1)) << name;
    }
    EXPECT_GT(count, 40);
  }
}

TEST(NullMessage, SurvivesUnverifiedDeadCode) {
  ClassBuilder made;
  made.major = kJava5;
  made.add_run("()V", {.bytecode = join(goto_, u16(5), dup2_x2, ladd, aconst_null, athrow),
                       .handlers = {join(u16(3), u16(4), u16(3), u16(0))}});
  Blob bytes = made.build();
  ClassFile file(bytes);
  EXPECT_EQ(describe_null_pointer(file, file.methods[0], 6), "Cannot throw exception because \"null\" is null");
}

/// Bytecode with labels.
class Assembler {
 public:
  int new_label() { return next_label_++; }
  void bind(int label) { positions_[label] = position(); }
  uint32_t position() const { return static_cast<uint32_t>(bytecode_.size()); }
  void add(const Blob& code) { bytecode_.insert(bytecode_.end(), code.begin(), code.end()); }
  void branch(Bytecode code, int label) {
    add(join(code));
    offset(position() - 1, label, code >= goto_w ? 4 : 2);
  }
  /// A switch whose one case is 1.
  void choose(Bytecode code, int one, int other) {
    uint32_t from = position();
    add(join(code, Blob(switch_operands(from) - from - 1)));
    offset(from, other, 4);
    add(join(u32(1), u32(1)));
    offset(from, one, 4);
  }
  /// Catches all that is thrown between `start` and here.
  void guard(uint32_t start, int handler) {
    handlers_.push_back({start, position(), static_cast<uint32_t>(handler), 0});
  }

  /// The body refers to this.
  MethodBody finish() {
    for (auto [from, at, width, label] : offsets_) {
      Blob distance = u32(positions_.at(label) - from);
      std::copy(distance.end() - width, distance.end(), bytecode_.begin() + at);
    }
    MethodBody body{.bytecode = bytecode_, .handlers = handlers_, .file = &file_};
    for (ExceptionHandler& entry : body.handlers) entry.handler = positions_.at(static_cast<int>(entry.handler));
    return body;
  }

 private:
  void offset(uint32_t from, int label, int width) {
    offsets_.emplace_back(from, position(), width, label);
    add(Blob(width));
  }

  Blob class_bytes_ = ClassBuilder().build();
  ClassFile file_{class_bytes_};
  Blob bytecode_;
  int next_label_ = 0;
  std::map<int, uint32_t> positions_;
  std::vector<std::tuple<uint32_t, uint32_t, int, int>> offsets_;
  std::vector<ExceptionHandler> handlers_;
};

/// Runs the few instructions that these tests use, in which iload gives a random bit. Returns the bcis of the first
/// nops.
std::vector<uint32_t> trace(Bytes bytecode, const std::vector<ExceptionHandler>& handlers, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<uint32_t> nops;
  std::vector<uint32_t> stack;
  std::map<int32_t, uint32_t> locals;
  auto pop_value = [&] {
    uint32_t value = stack.at(stack.size() - 1);
    stack.pop_back();
    return value;
  };
  for (uint32_t bci = 0; nops.size() < 100;) {
    auto [code, next, operand, second] = decode(bytecode, bci);
    if (code == nop) nops.push_back(bci);
    if (code == aconst_null || code == iload || code == jsr)
      stack.push_back(code == jsr ? next : code == iload ? random() % 2 : 0);
    if (code == astore) locals[operand] = pop_value();
    if (code == pop) pop_value();
    if (is_shuffle(code)) apply(shuffle_of(code), stack);
    if (code == jsr || code == goto_ || (code == ifeq && pop_value() == 0) || (code == ifne && pop_value() != 0))
      next = operand;
    if (is_switch(code)) next = pop_value() == 1 ? switch_cases(bytecode, bci).at(0).target : operand;
    if (code == ret) next = locals.at(operand);
    auto handler = std::find_if(handlers.begin(), handlers.end(),
                                [&](auto& entry) { return entry.start <= bci && bci < entry.end; });
    if (code == return_ || (code == athrow && handler == handlers.end())) break;
    if (code == athrow) stack = {0};
    bci = code == athrow ? handler->handler : next;
  }
  return nops;
}

/// Expects that the expansion has no subroutines and runs as the original does. Returns its size.
size_t expect_same_runs(Assembler& assembler) {
  MethodBody body = assembler.finish();
  ExpandedBody expanded = expand_subroutines(body).value();
  EXPECT_EQ(expanded.original_bci.size(), expanded.bytecode.size());
  for (uint32_t bci = 0; bci < expanded.bytecode.size(); bci = decode(expanded.bytecode, bci).next) {
    Bytecode code = decode(expanded.bytecode, bci).code;
    EXPECT_TRUE(code != jsr && code != ret);
  }
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::vector<uint32_t> nops = trace(expanded.bytecode, expanded.handlers, seed);
    for (uint32_t& bci : nops) bci = expanded.original_bci[bci];
    EXPECT_EQ(nops, trace(body.bytecode, body.handlers, seed));
  }
  return expanded.bytecode.size();
}

/// Writes random nests of try, catch, finally and loops, with jumps and returns that leave several at once.
class ProgramWriter {
 public:
  ProgramWriter(Assembler& out, unsigned seed) : out_(out), random_(seed) {}

  void try_finally(int depth) {
    int subroutine = out_.new_label();
    guarded(
        depth, [&] { out_.branch(jsr, subroutine); },
        [&] {
          out_.add(join(astore_0));
          out_.branch(jsr_w, subroutine);
          out_.add(join(aconst_null, athrow));
          out_.bind(subroutine);
          out_.add(join(astore, depth + 1));
          exits_.push_back(join(ret, depth + 1));
          block(depth - 1);
          out_.add(exits_.back());
          exits_.pop_back();
        });
  }

 private:
  void guarded(int depth, const std::function<void()>& on_success, const std::function<void()>& on_exception) {
    int handler = out_.new_label();
    int end = out_.new_label();
    uint32_t start = out_.position();
    block(depth - 1);
    out_.guard(start, handler);
    on_success();
    out_.branch(goto_, end);
    out_.bind(handler);
    on_exception();
    out_.bind(end);
  }

  void block(int depth) {
    out_.add(join(nop));
    for (int statements = 0; statements < 2; ++statements) {
      unsigned kind = depth == 0 ? 0 : random_() % 5;
      if (kind == 0) maybe_leave();
      if (kind == 1) loop(depth);
      if (kind == 2) guarded(depth, [] {}, [&] { out_.add(join(pop, nop)); });
      if (kind >= 3) try_finally(depth);
    }
  }

  void loop(int depth) {
    loops_.push_back(out_.new_label());
    out_.bind(loops_.back());
    block(depth - 1);
    out_.add(join(iload_0));
    out_.branch(ifne, loops_.back());
    loops_.pop_back();
  }

  void maybe_leave() {
    int leave = out_.new_label();
    int stay = out_.new_label();
    out_.add(join(iload_0));
    out_.choose(random_() % 2 == 0 ? tableswitch : lookupswitch, leave, stay);
    out_.bind(leave);
    size_t way = random_() % (exits_.size() + loops_.size());
    if (way < exits_.size()) {
      out_.add(exits_[way]);
    } else {
      out_.branch(goto_, loops_[way - exits_.size()]);
    }
    out_.bind(stay);
    out_.add(join(nop));
  }

  Assembler& out_;
  std::mt19937 random_;
  Blobs exits_ = {join(aconst_null, athrow)};
  std::vector<int> loops_;
};

TEST(Subroutines, LeaveOtherCodeAlone) {
  Assembler code;
  code.add(join(bipush, jsr, return_));
  EXPECT_FALSE(expand_subroutines(code.finish()));
}

TEST(Subroutines, RandomProgramsRunTheSame) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Assembler code;
    ProgramWriter(code, seed).try_finally(1 + static_cast<int>(seed % 5));
    code.add(join(nop, return_));
    expect_same_runs(code);
  }
}

TEST(Subroutines, FollowAnAddressAcrossTheStack) {
  Assembler code;
  int outer = code.new_label();
  int inner = code.new_label();
  for (int call = 0; call < 2; ++call) {
    code.branch(jsr, outer);
    code.add(join(nop));
  }
  code.add(join(return_));
  code.bind(outer);
  code.branch(jsr, inner);
  code.add(join(nop, return_));
  code.bind(inner);
  code.add(join(iload_0, dup_x2, pop, swap, dup, astore_1, astore_2, astore_3, pop, nop, ret, 1));
  expect_same_runs(code);
}

TEST(Subroutines, BranchesGrowWithTheCode) {
  Assembler code;
  int start = code.new_label();
  int subroutine = code.new_label();
  code.bind(start);
  for (int call = 0; call < 100; ++call) code.branch(jsr, subroutine);
  code.add(join(iload_0));
  code.branch(ifeq, start);
  code.add(join(nop, return_));
  code.bind(subroutine);
  code.add(join(astore_1));
  for (int filler = 0; filler < 400; ++filler) code.add(join(aconst_null, pop));
  code.add(join(ret, 1));
  EXPECT_GT(expect_same_runs(code), 80000U);
}

TEST(Subroutines, CopiesJoinAgainAfterAnEarlyExit) {
  Assembler code;
  for (int local = 1; local <= 100; ++local) {
    int subroutine = code.new_label();
    int end = code.new_label();
    code.branch(jsr, subroutine);
    code.branch(jsr, subroutine);
    code.branch(goto_, end);
    code.bind(subroutine);
    code.add(join(astore, local, nop, iload_0));
    code.branch(ifeq, end);
    code.add(join(ret, local));
    code.bind(end);
  }
  code.add(join(return_));
  EXPECT_LT(expect_same_runs(code), 2 * code.position());
}

TEST(Subroutines, RefuseExponentialGrowth) {
  Assembler code;
  for (int local = 1; local <= 40; ++local) {
    int next = code.new_label();
    code.branch(jsr, next);
    code.branch(jsr, next);
    code.add(local == 1 ? join(return_) : join(ret, local - 1));
    code.bind(next);
    code.add(join(astore, local));
  }
  code.add(join(ret, 40));
  EXPECT_THROW(expand_subroutines(code.finish()), ClassFileFault);
}

TEST(Symbols, AreSharedUntilTheirLastUseAndThenTheirRoomIsUsedAgain) {
  Symbol first = Symbol::intern("a text of no class");
  const char* room = first.text().data();
  EXPECT_EQ(Symbol::intern(std::string("a text of no class")).text().data(), room);
  Symbol::release({&first, 1});
  EXPECT_NE(Symbol::intern("another of no kind").text().data(), room);
  Symbol::release({&first, 1});
  EXPECT_EQ(Symbol::intern("a third of no kind").text().data(), room);
}

TEST(Symbols, UseTheRoomOfDeadOnesWhateverTheirSize) {
  std::vector<Symbol> short_ones(1000);
  for (int number = 0; number < 1000; ++number) short_ones[number] = Symbol::intern("short " + std::to_string(number));
  Symbol fence = Symbol::intern(std::string(20'000, 'f'));
  std::shuffle(short_ones.begin(), short_ones.end(), std::mt19937(1));
  Symbol::release(short_ones);
  for (size_t length = 5000; length < 6000; ++length) {
    Symbol long_one = Symbol::intern(std::string(length, 'l'));
    ASSERT_LT(static_cast<const void*>(long_one.text().data()), static_cast<const void*>(fence.text().data()));
    Symbol::release({&long_one, 1});
  }
}

TEST(Symbols, KeepTheirTextsAsOthersComeAndGo) {
  std::mt19937 random(1);
  std::vector<std::pair<std::string, Symbol>> held;
  for (int step = 0; step < 300'000; ++step) {
    if (held.empty() || random() % 4 != 0) {
      // The first text is used more often than its count can tell.
      size_t number = random() % 2 == 0 ? 0 : random() % 100'000;
      std::string text = std::string(number % 40, '\0') + std::to_string(number);
      held.emplace_back(text, Symbol::intern(text));
    } else {
      std::swap(held[random() % held.size()], held.back());
      Symbol::release({&held.back().second, 1});
      held.pop_back();
    }
  }
  for (const auto& [text, symbol] : held) {
    ASSERT_EQ(symbol.text(), text);
    ASSERT_TRUE(Symbol::intern(text) == symbol);
  }
}

}  // namespace
}  // namespace vm::test
