#include <gtest/gtest.h>

#include "tests/classfile/support.h"
#include "vm/classfile/descriptor.h"
#include "vm/classfile/inner_classes.h"

namespace vm::test {
namespace {

using enum Bytecode;

constexpr int kInterfaceAccess = kPublic | kInterface | kAbstract;

void expect_malformed(std::string_view words, const Twins& twins) { expect_fault("ClassFormatError", words, twins); }

void expect_unsupported(std::string_view words, int major, int minor) {
  expect_fault("UnsupportedClassVersionError", words, [&](ClassBuilder& made, bool bad) {
    made.major = bad ? major : kJava11;
    made.minor = minor;
  });
}

Blob variable(ClassBuilder& made, int start, int length, std::string_view descriptor, int slot) {
  return join(u16(start), u16(length), made.utf8("x"), made.utf8(descriptor), u16(slot));
}

void add_variables(ClassBuilder& made, const Blobs& plain, const Blobs& generic = {}) {
  made.add_run("()V", {.attributes = {made.attribute("LocalVariableTable", table(plain)),
                                      made.attribute("LocalVariableTypeTable", table(generic))}});
}

Blob inner_class(ClassBuilder& made, std::string_view inner, std::string_view outer, int access = kStatic) {
  return join(made.type(inner), made.type(outer), u16(0), u16(access));
}

TEST(ClassFile, RejectsDamagedStructure) {
  ClassBuilder made;
  made.add_run("()V", {});
  const Blob good = made.build();
  auto with_byte = [&](size_t at, uint8_t value) {
    Blob bytes = good;
    bytes[at] = value;
    return bytes;
  };
  EXPECT_EQ(verdict(with_byte(3, 0)), "ClassFormatError: Incompatible magic value 3405691392 in class file Made");
  EXPECT_EQ(verdict(with_byte(9, 0)), "ClassFormatError: Illegal constant pool size 0 in class file Made");
  EXPECT_EQ(verdict(with_byte(10, 99)), "ClassFormatError: Unknown constant tag 99 in class file Made");
  EXPECT_EQ(verdict(join(good, 0)), "ClassFormatError: Extra bytes at the end of class file Made");
  for (auto end = good.begin(); end != good.end(); ++end)
    EXPECT_EQ(verdict({good.begin(), end}), "ClassFormatError: Truncated class file");
}

TEST(ClassFile, ChecksTheVersionFirst) {
  expect_unsupported("more recent version of the Java Runtime (class file version 62.0)", 62, 0);
  expect_unsupported("invalid major version", 44, 0);
  expect_unsupported("invalid non-zero minor version", kJava12, 1);
  expect_unsupported("preview features that are unsupported", kJava16, kPreviewMinorVersion);
  expect_unsupported("Try running with '--enable-preview'", kJava17, kPreviewMinorVersion);
  EXPECT_TRUE(verdict(join(u32(0xcafebabe), u16(0), u16(200))).starts_with("UnsupportedClassVersionError"));
  ClassBuilder made;
  made.minor = kPreviewMinorVersion;
  Blob bytes = made.build();
  EXPECT_NO_THROW(check_format(ClassFile(bytes), true));
}

TEST(ClassFile, ReadsConstantsAndAttributes) {
  ClassBuilder made;
  auto index = [](const Blob& blob) { return read_u16(blob.data()); };
  uint16_t wide = index(made.constant(join(Tag::long64, u32(1), u32(2))));
  uint16_t field = index(made.member("a/B", "c", "I"));
  Blob handle = made.method_handle();
  made.add_attribute("BootstrapMethods",
                     table({join(handle, table({handle, handle})), join(handle, table({u16(wide)}))}));
  Blob nested = join('@', made.utf8("LHidden;"), table({join(made.utf8("e"), 'e', u16(1), u16(1))}));
  made.add_attribute("RuntimeVisibleAnnotations",
                     table({join(made.utf8("LFirst;"), table({join(made.utf8("v"), '[', table({nested, nested}))})),
                            join(made.utf8("LSecond;"), table({}))}));
  auto lines = [&](int start, int line) {
    return made.attribute("LineNumberTable", table({join(u16(start), u16(line))}));
  };
  made.add_run("()V", {.bytecode = join(nop, nop, nop, nop, return_), .attributes = {lines(3, 30), lines(1, 10)}});
  Blob bytes = made.build();
  ClassFile file(bytes);
  EXPECT_EQ(file.number(wide), 0x100000002U);
  EXPECT_EQ(file.tag(wide + 1), Tag::unused);
  EXPECT_EQ(file.text(file.member_ref(field).class_index), "a/B");
  EXPECT_EQ(file.member_ref(field).name, "c");
  EXPECT_EQ(file.bootstrap_method(1).arguments, std::vector{wide});
  EXPECT_TRUE(file.has_annotation(file.attributes, "LSecond;"));
  EXPECT_FALSE(file.has_annotation(file.attributes, "LHidden;"));
  MethodBody body = file.body(file.methods[0]);
  EXPECT_EQ(file.line_number(body, 0), -1);
  EXPECT_EQ(file.line_number(body, 2), 10);
  EXPECT_EQ(file.line_number(body, 4), 30);
}

TEST(ClassFile, ReadsOldClassesAsTheirVersionMeant) {
  ClassBuilder made;
  made.major = kJava4;
  made.access = kInterface | kPrivate | kModule;
  made.add_method(kPublic | kNative, "<clinit>", "()V", {made.code({})});
  made.add_field(kPublic | kStatic | kFinal, "f", "I", {made.attribute("Synthetic", {})});
  made.add_attribute("Signature", join(1));
  Blob bytes = made.build();
  ClassFile file(bytes);
  EXPECT_EQ(verdict(bytes), "accepted");
  EXPECT_EQ(file.access, kInterface | kAbstract);
  EXPECT_EQ(file.methods[0].access, kStatic);
  EXPECT_EQ(file.fields[0].access, kPublic | kStatic | kFinal | kSynthetic);
  EXPECT_FALSE(file.attribute(file.attributes, "Signature"));
}

TEST(ClassFile, IgnoresInnerClassesThatContradictEachOther) {
  auto count = [](std::string_view inner, std::string_view outer) {
    ClassBuilder made;
    made.add_attribute("InnerClasses", table({inner_class(made, "A", "B"), inner_class(made, inner, outer)}));
    Blob bytes = made.build();
    EXPECT_EQ(verdict(bytes), "accepted");
    return inner_classes(ClassFile(bytes)).size();
  };
  EXPECT_EQ(count("B", "C"), 2U);
  EXPECT_EQ(count("B", "A"), 0U);
  EXPECT_EQ(count("A", "C"), 0U);
}

TEST(Descriptor, PrintsAsInSource) {
  EXPECT_EQ(source_signature("a/B", "run", "(I[[Ljava/lang/String;Z)V"),
            "void a.B.run(int, java.lang.String[][], boolean)");
  EXPECT_EQ(parameter_slots("(J[JLJ;D)J"), 6);
}

TEST(Format, ConstantPool) {
  expect_malformed("Illegal UTF8",
                   [](ClassBuilder& made, bool bad) { made.utf8(bad ? std::string_view("a\0", 2) : "a\xc0\x80"); });
  expect_malformed("Illegal UTF8", [](ClassBuilder& made, bool bad) { made.utf8(bad ? "\xe2\x82" : "\xe2\x82\xac"); });
  expect_malformed("Illegal UTF8", [](ClassBuilder& made, bool bad) {
    made.utf8(bad ? "\xf0\x9f\x98\x80" : "\xed\xa0\xbd\xed\xb8\x80");
  });
  expect_malformed("Illegal UTF8", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava4 : kJava4 - 1;
    made.utf8("\xc1\x81");
  });
  expect_malformed("does not support constant tag 16", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava6 : kJava7;
    made.constant(join(Tag::method_type, made.utf8("()V")));
  });
  expect_malformed("Unknown constant tag 20", [](ClassBuilder& made, bool bad) {
    made.constant(join(bad ? Tag::package : Tag::string, made.utf8("p")));
  });
  expect_malformed("Invalid constant pool index 2 ", [](ClassBuilder& made, bool bad) {
    made.constant(join(Tag::string, bad ? made.this_class : made.utf8("s")));
  });
  expect_malformed("Invalid constant pool index 999", [](ClassBuilder& made, bool bad) {
    made.constant(join(Tag::field_ref, made.this_class, bad ? u16(999) : made.name_and_type("f", "I")));
  });
  expect_malformed("Bad method handle kind", [](ClassBuilder& made, bool bad) {
    made.constant(join(Tag::method_handle, bad ? 10 : 1, made.member("A", "f", "I")));
  });
  expect_malformed("(not a method)", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava7 : kJava8;
    made.constant(join(Tag::method_handle, 6, made.interface_method("A", "m", "()V")));
  });
  expect_malformed("Bad constructor name", [](ClassBuilder& made, bool bad) {
    made.constant(join(Tag::method_handle, 8, made.member("A", bad ? "m" : "<init>", "()V")));
  });
  expect_malformed("Bad method name", [](ClassBuilder& made, bool bad) {
    made.constant(join(Tag::method_handle, bad ? 7 : 8, made.member("A", "<init>", "()V")));
  });
  expect_malformed("Bad method name",
                   [](ClassBuilder& made, bool bad) { made.member("A", bad ? "<clinit>" : "<init>", "()V"); });
  expect_malformed("has illegal signature", [](ClassBuilder& made, bool bad) {
    made.constant(join(Tag::field_ref, made.this_class, made.name_and_type("f", bad ? "()I" : "I")));
  });
  expect_malformed("has illegal signature",
                   [](ClassBuilder& made, bool bad) { made.interface_method("A", "m", bad ? "I" : "()I"); });
  expect_malformed("Illegal zero length",
                   [](ClassBuilder& made, bool bad) { made.name_and_type(bad ? "" : "f", "I"); });
}

TEST(Format, NamesAndDescriptors) {
  for (const char* name : {"a.b", "a//b", "/a", "a/", "", "a;", "[", "[V", "[II"}) {
    expect_malformed("Illegal class name", [&](ClassBuilder& made, bool bad) { made.type(bad ? name : "a/<b> 1"); });
  }
  for (const char* descriptor : {"(", "()", "(V)V", "()VV", "()[V", "(La)V", "(X)V"}) {
    expect_malformed("has illegal signature",
                     [&](ClassBuilder& made, bool bad) { made.member("A", "m", bad ? descriptor : "([[La);J)[I"); });
  }
  expect_malformed("Illegal class name",
                   [](ClassBuilder& made, bool bad) { made.type(std::string(bad ? 256 : 255, '[') + "I"); });
  expect_malformed("contains illegal character in descriptor", [](ClassBuilder& made, bool bad) {
    made.add_field(0, "f", bad ? "Ljava.lang.String;" : "Ljava/lang/String;");
  });
  expect_malformed("Illegal field name",
                   [](ClassBuilder& made, bool bad) { made.add_field(0, bad ? "a/b" : "<a>", "I"); });
  expect_malformed("Illegal field name", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava4 : kJava5;
    made.add_field(0, "a-b", "I");
  });
  expect_malformed("Illegal method name",
                   [](ClassBuilder& made, bool bad) { made.add_method(kNative, bad ? "a>" : "a-", "()V"); });
  expect_malformed("has illegal signature",
                   [](ClassBuilder& made, bool bad) { made.member("A", "<init>", bad ? "()I" : "(I)V"); });
  expect_malformed("has illegal signature", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava7 : kJava6;
    made.add_method(kStatic, "<clinit>", "(I)V", {made.code({})});
  });
  expect_malformed("Too many arguments", [](ClassBuilder& made, bool bad) {
    made.add_method(bad ? kNative : kNative | kStatic, "m", "(I" + std::string(127, 'J') + ")V");
  });
}

TEST(Format, Declarations) {
  expect_fault("NoClassDefFoundError", "ACC_MODULE", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava9 : kJava8;
    made.access = kModule;
  });
  expect_malformed("Illegal class modifiers in class Made: 0x410",
                   [](ClassBuilder& made, bool bad) { made.access = bad ? kAbstract | kFinal : kFinal; });
  expect_malformed("Illegal class modifiers", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava6 : kJava5;
    made.access = kInterface;
  });
  expect_malformed("Illegal class modifiers", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava5 : kJava4;
    made.access = kInterfaceAccess | kSuper;
  });
  expect_malformed("Illegal class modifiers", [](ClassBuilder& made, bool bad) {
    made.access = bad ? kAnnotation : kAnnotation | kInterfaceAccess;
  });
  expect_malformed("Invalid this class index", [](ClassBuilder& made, bool bad) {
    if (bad) made.this_class = u16(1);
  });
  expect_malformed("Invalid superclass index 0", [](ClassBuilder& made, bool bad) {
    if (bad) made.super_class = u16(0);
  });
  expect_malformed("Bad superclass name",
                   [](ClassBuilder& made, bool bad) { made.super_class = made.type(bad ? "[I" : "java/lang/Number"); });
  expect_malformed("Interfaces must have java.lang.Object", [](ClassBuilder& made, bool bad) {
    made.access = bad ? kInterfaceAccess : kPublic;
    made.super_class = made.type("java/lang/Number");
  });
  expect_malformed("Duplicate interface name", [](ClassBuilder& made, bool bad) {
    made.interfaces = {made.type("java/lang/Runnable"), made.type(bad ? "java/lang/Runnable" : "java/io/Closeable")};
  });
  expect_malformed("Illegal field modifiers",
                   [](ClassBuilder& made, bool bad) { made.add_field(bad ? kPublic | kPrivate : kPrivate, "f", "I"); });
  expect_malformed("Illegal field modifiers", [](ClassBuilder& made, bool bad) {
    made.add_field(bad ? kVolatile | kFinal : kVolatile, "f", "I");
  });
  expect_malformed("Illegal field modifiers", [](ClassBuilder& made, bool bad) {
    made.access = kInterfaceAccess;
    made.add_field(kPublic | kFinal | (bad ? 0 : kStatic), "f", "I");
  });
  expect_malformed("Duplicate field name", [](ClassBuilder& made, bool bad) {
    made.add_field(0, "f", "I");
    made.add_field(0, "f", bad ? "I" : "J");
  });
  expect_malformed("Duplicate method name", [](ClassBuilder& made, bool bad) {
    made.add_method(kNative, "m", "()V");
    made.add_method(kNative, bad ? "m" : "n", "()V");
  });
  expect_malformed("has illegal modifiers", [](ClassBuilder& made, bool bad) {
    made.add_method(kAbstract | (bad ? kPrivate : kProtected), "m", "()V");
  });
  expect_malformed("has illegal modifiers", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava16 : kJava17;
    made.add_method(kAbstract | kStrict, "m", "()V");
  });
  expect_malformed("has illegal modifiers", [](ClassBuilder& made, bool bad) {
    made.add_method(bad ? kSynchronized : kPrivate, "<init>", "()V", {made.code({join(aconst_null, athrow)})});
  });
  expect_malformed("has illegal modifiers", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava7 : kJava8;
    made.access = kInterfaceAccess;
    made.add_method(kPublic, "m", "()V", {made.code({})});
  });
  expect_malformed("<clinit> is not static", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava7 : kJava6;
    made.add_method(0, "<clinit>", "()V", {made.code({})});
  });
  expect_malformed("cannot have a method named <init>", [](ClassBuilder& made, bool bad) {
    made.access = kInterfaceAccess;
    made.add_method(kPublic | kAbstract, bad ? "<init>" : "init", "()V");
  });
}

TEST(Format, MemberAttributes) {
  expect_malformed("Inconsistent constant value type", [](ClassBuilder& made, bool bad) {
    made.add_field(bad ? kStatic : 0, "f", "J",
                   {made.attribute("ConstantValue", made.constant(join(Tag::integer, u32(1))))});
  });
  expect_malformed("Bad string initial value", [](ClassBuilder& made, bool bad) {
    Blob value = made.attribute("ConstantValue", made.constant(join(Tag::string, made.utf8("s"))));
    made.add_field(kStatic, "f", bad ? "Ljava/lang/Object;" : "Ljava/lang/String;", {value});
  });
  expect_malformed("Invalid Deprecated field attribute length 1", [](ClassBuilder& made, bool bad) {
    made.add_field(0, "f", "I", {made.attribute("Deprecated", Blob(bad ? 1 : 0))});
  });
  expect_malformed("Absent Code attribute",
                   [](ClassBuilder& made, bool bad) { made.add_method(bad ? 0 : kNative, "m", "()V"); });
  expect_malformed("Code attribute in native or abstract", [](ClassBuilder& made, bool bad) {
    made.add_method(bad ? kNative : 0, "m", "()V", {made.code({})});
  });
  expect_malformed("Multiple Code attributes", [](ClassBuilder& made, bool bad) {
    made.add_method(0, "m", "()V", Blobs(bad ? 2 : 1, made.code({})));
  });
  expect_malformed("Arguments can't fit into locals",
                   [](ClassBuilder& made, bool bad) { made.add_run(bad ? "(JJI)V" : "(JJ)V", {}); });
  expect_malformed("Invalid method Code length 65536", [](ClassBuilder& made, bool bad) {
    made.add_run("()V", {join(Blob(bad ? 65535 : 65534), return_)});
  });
  expect_malformed("Illegal exception table range", [](ClassBuilder& made, bool bad) {
    made.major = kJava5;
    made.add_run("()V",
                 {.bytecode = join(return_, athrow), .handlers = {join(u16(0), u16(bad ? 0 : 1), u16(1), u16(0))}});
  });
  expect_malformed("Catch type in exception table", [](ClassBuilder& made, bool bad) {
    made.major = kJava5;
    made.add_run("()V",
                 {.bytecode = join(return_, athrow), .handlers = {join(u16(0), u16(1), u16(1), u16(bad ? 1 : 0))}});
  });
  expect_malformed("Invalid pc in LineNumberTable", [](ClassBuilder& made, bool bad) {
    made.add_run("()V", {.attributes = {made.attribute("LineNumberTable", table({join(u16(bad ? 1 : 0), u16(7))}))}});
  });
  expect_malformed("Invalid length 2 in LocalVariableTable",
                   [](ClassBuilder& made, bool bad) { add_variables(made, {variable(made, 0, bad ? 2 : 1, "I", 0)}); });
  expect_malformed("Invalid index 3 in LocalVariableTable", [](ClassBuilder& made, bool bad) {
    add_variables(made, {variable(made, 0, 1, bad ? "J" : "I", 3)});
  });
  expect_malformed("Duplicated LocalVariableTable", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava5 : kJava4;
    add_variables(made, Blobs(2, variable(made, 0, 1, "I", 0)));
  });
  expect_malformed("does not match any LVT entry", [](ClassBuilder& made, bool bad) {
    add_variables(made, {variable(made, 0, 1, "I", 0)}, {variable(made, 0, 1, "TT;", bad ? 1 : 0)});
  });
  expect_malformed("Exception name has bad type", [](ClassBuilder& made, bool bad) {
    made.add_method(kNative, "m", "()V",
                    {made.attribute("Exceptions", table({bad ? made.utf8("E") : made.type("E")}))});
  });
  expect_malformed("Invalid MethodParameters", [](ClassBuilder& made, bool bad) {
    made.add_method(kNative, "m", "()V", {made.attribute("MethodParameters", join(bad ? 2 : 1, u16(999), u16(0)))});
  });
}

TEST(Format, ClassAttributes) {
  expect_malformed("Invalid SourceFile attribute", [](ClassBuilder& made, bool bad) {
    made.add_attribute("SourceFile", bad ? made.this_class : made.utf8("Made.java"));
  });
  expect_malformed("Signature attribute", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava5 : kJava4;
    made.add_attribute("Signature", u16(0));
  });
  expect_malformed("Multiple RuntimeVisibleAnnotations", [](ClassBuilder& made, bool bad) {
    made.add_attribute("RuntimeVisibleAnnotations", join(9));
    made.add_attribute(bad ? "RuntimeVisibleAnnotations" : "Other", {});
  });
  expect_malformed("both outer and inner", [](ClassBuilder& made, bool bad) {
    made.add_attribute("InnerClasses", table({inner_class(made, "A", bad ? "A" : "B")}));
  });
  expect_malformed("Illegal class modifiers", [](ClassBuilder& made, bool bad) {
    made.add_attribute("InnerClasses", table({inner_class(made, "A", "B", bad ? kInterface : kPrivate)}));
  });
  expect_malformed("Duplicate entry in InnerClasses", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava5 : kJava4;
    made.add_attribute("InnerClasses", table(Blobs(2, inner_class(made, "A", "B"))));
  });
  expect_malformed("Wrong InnerClasses attribute length", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava5 : kJava4;
    made.add_attribute("InnerClasses", u32(0));
  });
  expect_malformed("method index in EnclosingMethod", [](ClassBuilder& made, bool bad) {
    made.add_attribute("EnclosingMethod", join(made.type("A"), bad ? made.utf8("m") : made.name_and_type("m", "()V")));
  });
  expect_malformed("Missing BootstrapMethods", [](ClassBuilder& made, bool bad) {
    made.constant(join(Tag::dynamic, u16(0), made.name_and_type("c", "I")));
    if (!bad) made.add_attribute("BootstrapMethods", table({join(made.method_handle(), table({}))}));
  });
  expect_malformed("Short length on BootstrapMethods", [](ClassBuilder& made, bool bad) {
    made.constant(join(Tag::invoke_dynamic, u16(bad ? 1 : 0), made.name_and_type("c", "()V")));
    made.add_attribute("BootstrapMethods", table({join(made.method_handle(), table({}))}));
  });
  expect_malformed("argument_index", [](ClassBuilder& made, bool bad) {
    made.add_attribute("BootstrapMethods",
                       table({join(made.method_handle(), table({bad ? made.utf8("A") : made.type("A")}))}));
  });
  expect_malformed("Conflicting", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava11 : kJava9;
    made.add_attribute("NestHost", made.type("A"));
    made.add_attribute("NestMembers", table({}));
  });
  expect_malformed("Nest member class_info_index", [](ClassBuilder& made, bool bad) {
    made.add_attribute("NestMembers", table({bad ? made.utf8("A") : made.type("A")}));
  });
  expect_malformed("PermittedSubclasses attribute in final", [](ClassBuilder& made, bool bad) {
    made.major = bad ? kJava17 : kJava16;
    made.access = kFinal;
    made.add_attribute("PermittedSubclasses", table({made.type("A")}));
  });
  expect_malformed("has illegal signature", [](ClassBuilder& made, bool bad) {
    made.add_attribute("Record", table({join(made.utf8("c"), made.utf8(bad ? "V" : "I"), table({}))}));
  });
  expect_malformed("Record attribute has wrong length",
                   [](ClassBuilder& made, bool bad) { made.add_attribute("Record", bad ? u32(0) : u16(0)); });
}

}  // namespace
}  // namespace vm::test
