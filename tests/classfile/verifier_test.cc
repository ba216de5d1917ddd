#include <gtest/gtest.h>

#include <map>
#include <random>

#include "tests/classfile/support.h"
#include "vm/classfile/inner_classes.h"
#include "vm/classfile/null_message.h"

namespace vm::test {
namespace {

using enum Bytecode;

/// The tags of types in a stack map.
enum Item : uint8_t { kTop, kInt, kFloat, kDouble, kLong, kNull, kUninitializedThis, kObject, kUninitialized };

constexpr const char* kBadOperand = "Bad type on operand stack";

void expect_rejected(std::string_view words, const Twins& twins) { expect_fault("VerifyError", words, twins); }

/// For a static method with no parameters, whose code a return follows.
void expect_rejected(std::string_view words, const Blob& faulty, const Blob& valid) {
  expect_rejected(words,
                  [&](ClassBuilder& made, bool bad) { made.add_run("()V", {join(bad ? faulty : valid, return_)}); });
}

/// `distance` is from the frame before, as the table has it.
Blob frame(int distance, const Blobs& locals = {}, const Blobs& stack = {}) {
  return join(255, u16(distance), table(locals), table(stack));
}

Blob super_call(ClassBuilder& made) { return join(invokespecial, made.member("java/lang/Object", "<init>", "()V")); }

/// A class whose method returns its argument of one type as another.
Blob conversion(const std::string& from, const std::string& to) {
  ClassBuilder made;
  made.add_run("(" + from + ")" + to, {join(aload_0, areturn)});
  return made.build();
}

TEST(Verifier, OperandsAndLocals) {
  expect_rejected("Operand stack underflow", join(iconst_0, iadd), join(iconst_0, dup, iadd));
  expect_rejected("Operand stack overflow", join(lconst_0, lconst_0, lconst_0, iconst_0),
                  join(lconst_0, lconst_0, lconst_0));
  expect_rejected("Operand stack overflow", join(lconst_0, dup2, dup2, dup2), join(lconst_0, dup2, dup2));
  expect_rejected(kBadOperand, join(fconst_0, ineg), join(fconst_0, fneg));
  expect_rejected(kBadOperand, join(lconst_0, lconst_0, lshl), join(lconst_0, iconst_0, lshl));
  expect_rejected(kBadOperand, join(lconst_0, pop), join(lconst_0, pop2));
  expect_rejected(kBadOperand, join(lconst_0, iconst_0, pop2), join(lconst_0, iconst_0, iconst_0, pop2));
  expect_rejected(kBadOperand, join(lconst_0, iconst_0, swap), join(fconst_0, iconst_0, swap, fneg));
  expect_rejected(kBadOperand, join(lconst_0, iconst_0, dup_x1), join(lconst_0, iconst_0, dup_x2, pop, lneg));
  expect_rejected(kBadOperand, join(lconst_0, dconst_0, dup2_x1),
                  join(lconst_0, dconst_0, dup2_x2, pop2, lneg, pop2, dneg));
  expect_rejected(kBadOperand, join(iconst_0, monitorenter), join(aconst_null, monitorenter));
  expect_rejected("Bad local variable type", join(iconst_0, istore_1, aload_1), join(iconst_0, istore_1, iload_1));
  expect_rejected("Bad local variable type", join(lconst_0, lstore_0, iconst_0, istore_1, lload_0),
                  join(lconst_0, lstore_0, iconst_0, istore_2, lload_0));
  expect_rejected("Bad local variable type", join(lconst_0, lstore_1, dconst_0, dstore_0, lload_1),
                  join(lconst_0, lstore_2, dconst_0, dstore_0, lload_2));
  expect_rejected("Bad local variable type", join(iinc, 0, 1), join(iconst_0, istore_0, wide, iinc, u16(0), u16(999)));
  expect_rejected("Local variable table overflow", join(lconst_0, lstore_3), join(lconst_0, lstore_2));
  expect_rejected("Bad instruction", join(255), join(nop));
  expect_rejected("Bad instruction", join(wide, iadd, 0, 0), join(iconst_0, wide, istore, 0, 0));
  expect_rejected("Bad instruction: a8", join(jsr, u16(3)), join(nop));
  expect_rejected("Illegal constant pool index 99 in class Made", join(ldc, 99), join(ldc, 2));
  expect_rejected("Illegal type at constant pool entry 2", join(ldc2_w, u16(2)), join(ldc_w, u16(2)));
}

TEST(Verifier, Arrays) {
  expect_rejected("Illegal newarray", join(iconst_0, newarray, 3), join(iconst_0, newarray, 4));
  expect_rejected("in iaload", join(iconst_0, newarray, 4, iconst_0, iaload),
                  join(iconst_0, newarray, 4, iconst_0, baload));
  expect_rejected("in aastore", join(iconst_0, newarray, 10, iconst_0, aconst_null, aastore),
                  join(iconst_0, anewarray, u16(2), iconst_0, aconst_null, aastore));
  expect_rejected("in arraylength", join(ldc, 2, arraylength), join(aconst_null, iconst_0, aaload, arraylength));
  expect_rejected("more than 255 dimensions", [](ClassBuilder& made, bool bad) {
    made.add_run("()V", {join(iconst_0, anewarray, made.type(std::string(bad ? 255 : 254, '[') + "I"), return_)});
  });
  expect_rejected("Illegal dimension", [](ClassBuilder& made, bool bad) {
    made.add_run("()V", {join(iconst_0, iconst_0, multianewarray, made.type(bad ? "[I" : "[[I"), 2, return_)});
  });
  expect_rejected("Illegal new instruction", [](ClassBuilder& made, bool bad) {
    made.add_run("()V", {join(new_, made.type(bad ? "[I" : "Made"), return_)});
  });
}

TEST(Verifier, Assignability) {
  const std::string string = "Ljava/lang/String;";
  const std::string object = "Ljava/lang/Object;";
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  // Nothing is loaded to compare a class with itself or Object, and only the target if that is an interface.
  for (const auto& [from, to] : Pairs{{"LAbsent;", "LAbsent;"},
                                      {"LAbsent;", object},
                                      {"[LAbsent;", "[Ljava/lang/Runnable;"},
                                      {"Ljava/lang/Long;", "Ljava/lang/Number;"},
                                      {"[I", "Ljava/lang/Cloneable;"},
                                      {"[[I", "[Ljava/io/Serializable;"},
                                      {"[[I", "[" + object}}) {
    EXPECT_EQ(verdict(conversion(from, to)), "accepted") << from << " to " << to;
  }
  for (const auto& [from, to] : Pairs{{object, string},
                                      {"[I", "Ljava/lang/Runnable;"},
                                      {"[B", "[I"},
                                      {"[I", "[" + object},
                                      {"[" + object, "[" + string},
                                      {object, "[I"},
                                      {"[I", string}}) {
    EXPECT_TRUE(verdict(conversion(from, to)).starts_with("VerifyError: Bad return type")) << from << " to " << to;
  }
  EXPECT_EQ(verdict(conversion(string, "LAbsent;")), "NoClassDefFoundError: Absent");
  EXPECT_EQ(verdict(conversion("[B", "[Z")),
            "VerifyError: Bad return type\nException Details:\n  Location:\n    Made.run([B)[Z @1\n  Reason:\n    Type "
            "'[B' is not assignable to '[Z'\n");
}

TEST(Verifier, ControlFlow) {
  expect_rejected("falls through code end",
                  [](ClassBuilder& made, bool bad) { made.add_run("()V", {join(bad ? nop : return_)}); });
  expect_rejected("Method expects a return value",
                  [](ClassBuilder& made, bool bad) { made.add_run(bad ? "()I" : "()V", {}); });
  expect_rejected("Method does not expect a return value",
                  [](ClassBuilder& made, bool bad) { made.add_run(bad ? "()V" : "()Z", {join(iconst_0, ireturn)}); });
  expect_rejected("Expecting a stack map frame", [](ClassBuilder& made, bool bad) {
    made.add_run("()V", {join(return_, return_), Blobs(bad ? 0 : 1, frame(1))});
  });
  expect_rejected("Expecting a stackmap frame at branch target -1", [](ClassBuilder& made, bool bad) {
    made.add_run("()V", {join(goto_, u16(bad ? -1 : 0)), {frame(0)}});
  });
  expect_rejected("Inconsistent stackmap frames at branch target 3", [](ClassBuilder& made, bool bad) {
    made.add_run("(I)V", {join(goto_, u16(3), return_), {frame(3, {join(bad ? kFloat : kInt)})}});
  });
  expect_rejected("Instruction type does not match stack map", [](ClassBuilder& made, bool bad) {
    made.add_run("()V", {join(lconst_0, return_), {frame(1, {}, {join(bad ? kInt : kLong)})}});
  });
  expect_rejected("Bad local variable type", [](ClassBuilder& made, bool bad) {
    made.add_run("(IJ)V", {join(nop, iload_0, return_), {join(bad ? 249 : 250, u16(1))}});
  });
  expect_rejected("bad offset", [](ClassBuilder& made, bool bad) {
    made.add_run("()V", {join(bipush, 0, return_), {frame(bad ? 1 : 2, {}, {join(kInt)})}});
  });
  expect_rejected("Bad lookupswitch", [](ClassBuilder& made, bool bad) {
    Blob cases = join(u32(2), u32(1), u32(27), u32(bad ? 1 : 2), u32(27));
    made.add_run("()V", {join(iconst_0, lookupswitch, 9, 9, u32(27), cases, return_), {frame(28)}});
  });
  expect_rejected("at branch target 19", [](ClassBuilder& made, bool bad) {
    made.add_run(
        "()V", {join(iconst_0, tableswitch, 0, 0, u32(19), u32(5), u32(5), u32(bad ? 18 : 19), return_), {frame(20)}});
  });
}

TEST(Verifier, MalformedTables) {
  auto expect_malformed = [](std::string_view words, const Code& faulty) {
    expect_fault("ClassFormatError", words,
                 [&](ClassBuilder& made, bool bad) { made.add_run("()V", bad ? faulty : Code{}); });
  };
  expect_malformed("reserved frame type", {.frames = {join(128, u16(0))}});
  expect_malformed("bad chop", {.frames = {join(250, u16(0))}});
  expect_malformed("bad verification type", {.frames = {join(64, 9)}});
  expect_malformed("bad class index", {.frames = {join(64, kObject, u16(1))}});
  expect_malformed("bad offset for Uninitialized", {.frames = {join(64, kUninitialized, u16(0))}});
  expect_malformed("bad type array size", {.frames = {frame(0, Blobs(3, join(kLong)))}});
  expect_malformed("wrong attribute size", {.frames = {join(0, 0)}});
  expect_malformed("access beyond the end of attribute", {.frames = {join(64)}});
  expect_malformed("Illegal exception table end_pc 1 in method 'void Made.run()'",
                   {.bytecode = join(bipush, 0, return_), .handlers = {join(u16(0), u16(1), u16(2), u16(0))}});
}

TEST(Verifier, Handlers) {
  auto guarded = [](ClassBuilder& made, int start, int end, std::string_view caught) {
    // Local 0 is an int before bci 2 and after bci 4, and a float between them.
    made.add_run("(I)V", {.bytecode = join(fconst_0, fstore_0, nop, iconst_0, istore_0, return_, athrow),
                          .frames = {frame(6, {join(kInt)}, {join(kObject, made.type("java/lang/Throwable"))})},
                          .handlers = {join(u16(start), u16(end), u16(6), made.type(caught))}});
  };
  const char* mismatch = "Stack map does not match the one at exception handler 6";
  expect_rejected(mismatch, [&](ClassBuilder& made, bool bad) { guarded(made, 0, bad ? 3 : 2, "java/lang/Error"); });
  expect_rejected(mismatch, [&](ClassBuilder& made, bool bad) { guarded(made, bad ? 4 : 5, 6, "java/lang/Error"); });
  expect_rejected("Catch type is not a subclass of Throwable", [&](ClassBuilder& made, bool bad) {
    guarded(made, 0, 1, bad ? "java/lang/String" : "java/lang/Error");
  });
}

TEST(Verifier, UninitializedObjects) {
  expect_rejected("Constructor must call super() or this()", [](ClassBuilder& made, bool bad) {
    made.add_constructor({join(aload_0, bad ? Blob() : super_call(made), return_)});
  });
  expect_rejected("Bad <init> method call", [](ClassBuilder& made, bool bad) {
    made.add_constructor(
        {join(aload_0, invokespecial, made.member(bad ? "java/lang/String" : "Made", "<init>", "()V"), return_)});
  });
  expect_rejected("Call to wrong <init> method", [](ClassBuilder& made, bool bad) {
    made.add_run("()V", {join(new_, bad ? made.this_class : made.super_class, super_call(made), return_)});
  });
  expect_rejected("Bad operand type when invoking <init>", [](ClassBuilder& made, bool bad) {
    made.add_constructor({join(aload_0, super_call(made), aload_0, bad ? super_call(made) : Blob(), return_)});
  });
  expect_rejected("Bad return type", [](ClassBuilder& made, bool bad) {
    Blob create = join(new_, made.super_class, dup, astore_0);
    made.add_run("()Ljava/lang/Object;", {join(create, bad ? Blob() : super_call(made), aload_0, areturn)});
  });
  expect_rejected("in putfield", [](ClassBuilder& made, bool bad) {
    made.add_field(0, "own", "I");
    made.add_constructor({join(aload_0, iconst_0, putfield, made.member("Made", bad ? "other" : "own", "I"), aload_0,
                               super_call(made), return_)});
  });
  expect_rejected("flags are not assignable", [](ClassBuilder& made, bool bad) {
    made.add_constructor({join(nop, aconst_null, athrow), {frame(1, {join(bad ? kTop : kUninitializedThis)})}});
  });
  expect_rejected("flags are not assignable", [](ClassBuilder& made, bool bad) {
    made.add_constructor({join(aload_0, super_call(made), return_),
                          {frame(1, {join(bad ? kTop : kUninitializedThis)}, {join(kUninitializedThis)})}});
  });
  expect_rejected("exception handler 5", [](ClassBuilder& made, bool bad) {
    Blob thrown = join(kObject, made.type("java/lang/Throwable"));
    made.add_constructor({.bytecode = join(aload_0, super_call(made), return_, athrow),
                          .frames = {frame(5, {join(kUninitializedThis)}, {thrown})},
                          .handlers = {join(u16(0), u16(bad ? 4 : 1), u16(5), u16(0))}});
  });
}

TEST(Verifier, Calls) {
  expect_rejected("Bad type on operand stack", [](ClassBuilder& made, bool bad) {
    made.add_run("()V",
                 {join(iconst_0, lconst_0, invokestatic, made.member("A", "m", bad ? "(JI)V" : "(IJ)V"), return_)});
  });
  expect_rejected("Illegal call to internal method", [](ClassBuilder& made, bool bad) {
    made.add_run("()V", {join(invokestatic, made.member("A", bad ? "<init>" : "m", "()V"), return_)});
  });
  expect_rejected("Illegal type at constant pool entry", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava7 : kJava8;
    made.add_run("()V", {join(invokestatic, made.interface_method("A", "m", "()V"), return_)});
  });
  expect_rejected("Inconsistent args count", [](ClassBuilder& made, bool bad) {
    made.add_run("()V", {join(aconst_null, lconst_0, invokeinterface, made.interface_method("A", "m", "(J)V"),
                              bad ? 2 : 3, 0, return_)});
  });
  expect_rejected("isn't assignable to reference class", [](ClassBuilder& made, bool bad) {
    Blob method = made.member(bad ? "java/lang/String" : "java/lang/Object", "hashCode", "()I");
    made.add_run("(LMade;)I", {join(aload_0, invokespecial, method, ireturn)});
  });
  expect_rejected("indirect superinterface", [](ClassBuilder& made, bool bad) {
    made.interfaces = {made.type(bad ? "java/util/List" : "java/util/Collection")};
    made.add_run("(LMade;)I",
                 {join(aload_0, invokespecial, made.interface_method("java/util/Collection", "size", "()I"), ireturn)});
  });
}

TEST(Verifier, ProtectedMembers) {
  expect_rejected("protected data in invokevirtual", [](ClassBuilder& made, bool bad) {
    Blob clone = made.member("java/lang/Object", "clone", "()Ljava/lang/Object;");
    made.add_run(bad ? "(Ljava/lang/String;)V" : "([I)V", {join(aload_0, invokevirtual, clone, return_)});
  });
  expect_rejected("protected data in invokevirtual", [](ClassBuilder& made, bool bad) {
    made.access = kInterface | kAbstract;
    Blob finalize = made.member("java/lang/Object", "finalize", "()V");
    made.add_method(kPublic | kStatic, "run", bad ? "(Ljava/lang/Object;)V" : "(LMade;)V",
                    {made.code({join(aload_0, invokevirtual, finalize, return_)})});
  });
  expect_rejected("protected data in getfield", [](ClassBuilder& made, bool bad) {
    made.super_class = made.type("java/util/AbstractList");
    made.add_run(bad ? "(Ljava/util/ArrayList;)I" : "(LMade;)I",
                 {join(aload_0, getfield, made.member("java/util/AbstractList", "modCount", "I"), ireturn)});
  });
  expect_rejected("protected <init> method", [](ClassBuilder& made, bool bad) {
    made.super_class = made.type(bad ? "java/util/AbstractList" : "java/lang/Object");
    Blob constructor = made.member("java/util/AbstractList", "<init>", "()V");
    made.add_run("()V", {join(new_, made.type("java/util/AbstractList"), invokespecial, constructor, return_)});
  });
}

TEST(JdkClasses, AreAccepted) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(TEST_DATA "/java.base/java")) {
    if (entry.path().extension() != ".class") continue;
    EXPECT_EQ(verdict(read_file(entry.path())), "accepted") << entry.path();
    ++count;
  }
  EXPECT_GT(count, 2000);
}

/// Reads all that the checks vouch for.
void use_whole(const ClassFile& file) {
  for (const InnerClass& entry : inner_classes(file)) EXPECT_FALSE(file.text(entry.inner_class).empty());
  for (const MemberInfo& method : file.methods) {
    file.has_annotation(method.attributes, "LAny;");
    MethodBody body = file.body(method);
    for (uint32_t bci = 0; file.major_version >= kJava6 && bci < body.bytecode.size();
         bci = decode(body.bytecode, bci).next) {
      file.line_number(body, bci);
      EXPECT_TRUE(describe_null_pointer(file, method, bci).value_or("Cannot").starts_with("Cannot"));
    }
  }
}

TEST(JdkClasses, WithDamageAreRejectedOrSafeToUse) {
  std::mt19937 random(17);
  std::map<std::string, int> verdicts;
  for (std::string name : {"java/util/Optional", "java/util/StringJoiner", "java/lang/ThreadLocal$ThreadLocalMap",
                           "java/time/DayOfWeek", "java/io/BufferedReader", "java/lang/constant/ClassDesc"}) {
    const Blob original = read_file(TEST_DATA "/java.base/" + name + ".class");
    ASSERT_EQ(verdict(original), "accepted") << name;
    for (int round = 0; round < 2000; ++round) {
      Blob bytes = original;
      for (int changes = 0; changes <= round % 2; ++changes)
        bytes[random() % bytes.size()] ^= round % 3 == 0 ? random() : 1U << random() % 8;
      std::string found = verdict(bytes);
      if (found == "accepted") use_whole(ClassFile(bytes));
      ++verdicts[found.substr(0, found.find(':'))];
    }
  }
  for (const char* kind : {"accepted", "ClassFormatError", "VerifyError"}) EXPECT_GT(verdicts[kind], 500) << kind;
}

}  // namespace
}  // namespace vm::test
