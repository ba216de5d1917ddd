#pragma once

#include <vector>

#include "vm/classfile/bytecode.h"
#include "vm/code/code.h"

namespace vm {

using Label = uint32_t;

/// The position of the locking and unlocking that a synchronized method implies, which no handler covers.
constexpr uint32_t kNoPosition = UINT32_MAX;

/// A site that has no offset yet.
struct ListedSite {
  Site site;
  /// Where it is in the outermost method, whose subroutines have been expanded.
  uint32_t position;
};

/// An instruction that has no address yet.
struct Node {
  static constexpr uint32_t kNone = UINT32_MAX;

  bool falls_through() const {
    return !opcode.is(Op::jump, Op::lookup_switch) && !opcode.is(Op::throw_exception, Op::return_value);
  }

  Opcode opcode{};
  uint16_t a = 0;
  uint16_t b = 0;
  int32_t c = 0;
  uint64_t w = 0;         ///< For a call, its method or intrinsic.
  Label target = kNone;   ///< Of a branch, the default of a switch, or a label's own number.
  uint32_t site = kNone;  ///< In Listing::sites.
  uint32_t landmark = kNone;
  uint32_t list = 0;      ///< Where a call's arguments or a switch's cases begin.
  bool is_linked = true;  ///< If not, a link instruction stands in for it.
  bool consumes = false;  ///< A move or branch whose source register is dead afterwards.
};

/// A translated method before it is assembled.
struct Listing {
  void clear() {
    [](auto&... lists) { (lists.clear(), ...); }(nodes, sites, maps, scopes, arguments, cases, handlers);
    labels = 0;
  }

  std::vector<Node> nodes;
  std::vector<ListedSite> sites;
  std::vector<uint32_t> maps;  ///< The long ones.
  std::vector<Scope> scopes;
  std::vector<uint16_t> arguments;         ///< For each call, a count and then registers.
  std::vector<SwitchCase> cases;           ///< With labels as targets.
  std::vector<ExceptionHandler> handlers;  ///< From positions to labels.
  Label labels = 0;
  uint32_t registers = 1;
  uint16_t exception_register = 0;
  bool optimized = false;
};

/// Shortens the chains of jumps and tests that inlining leaves behind, lets loops test at their ends, and chains
/// floating-point arithmetic.
void improve(Listing& listing);

Code* assemble(const Listing& listing);

}  // namespace vm
