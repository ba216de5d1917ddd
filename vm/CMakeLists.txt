if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "The interpreter needs clang's guaranteed tail calls: set CMAKE_CXX_COMPILER to clang++-19")
endif()

find_path(GCLAB_JDK NAMES include/jni.h HINTS /usr/lib/jvm/java-17-openjdk-amd64 ENV JAVA_HOME NO_DEFAULT_PATH
          DOC "An OpenJDK 17, for jni.h and as the JDK to run when JAVA_HOME names none")
if(NOT GCLAB_JDK)
  message(FATAL_ERROR "No JDK was found: install openjdk-17-jdk-headless, or set JAVA_HOME to an OpenJDK 17")
endif()
add_library(gclab_jni_headers INTERFACE)
target_include_directories(gclab_jni_headers SYSTEM INTERFACE ${GCLAB_JDK}/include ${GCLAB_JDK}/include/linux)

add_subdirectory(classfile)

add_library(gclab_launcher STATIC launcher/launcher.cc launcher/find_jdk.cc)
target_compile_definitions(gclab_launcher PRIVATE GCLAB_JDK="${GCLAB_JDK}")
target_link_libraries(gclab_launcher PUBLIC gclab_gc)

