#pragma once

#include <jni.h>

#include <string>
#include <vector>

// The parts of the VM that the fuzzers call and a Java program cannot. libjvm.so exports only names like these.

#define FUZZ_HOOK extern "C" [[gnu::visibility("default")]]

/// Links a class, and translates each of its methods in both tiers. Runs none of them. May leave an exception pending.
FUZZ_HOOK void JVM_FuzzTranslate(jclass mirror);

FUZZ_HOOK void JVM_FuzzAttach(std::string_view bytes);
FUZZ_HOOK void JVM_FuzzOptions(const std::vector<std::string>& arguments);
