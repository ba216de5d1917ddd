find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(gclab_test SHARED jni_library.cc)
# HotSpot loads it too, and lacks the sanitizers' functions.
target_compile_options(gclab_test PRIVATE -fno-sanitize=all -Wno-unused-command-line-argument)
add_executable(embedding embedding.cc)
foreach(target gclab_test embedding)
  target_link_libraries(${target} PRIVATE gclab_jni_headers fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

file(GLOB compared CONFIGURE_DEPENDS java/*.java)
file(GLOB helpers CONFIGURE_DEPENDS programs/*.java)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
compile_java(java_tests ${classes} ${compared} ${helpers})
add_dependencies(java_tests gclab_test)

function(add_python_test name script)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set(environment GCLAB=$<TARGET_FILE:gclab> JDK=${GCLAB_JDK} CLASSES=${classes} LIBJVM=$<TARGET_FILE:jvm>
                  LIBRARIES=$<TARGET_FILE_DIR:gclab_test> EMBEDDING=$<TARGET_FILE:embedding>)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

foreach(source ${compared})
  cmake_path(GET source STEM program)
  add_python_test(java.${program} same_as_hotspot.py ${source})
endforeach()
foreach(suite Launching BadInput Pauses Leaks)
  add_python_test(vm.${suite} vm_test.py -v ${suite})
endforeach()
foreach(suite Textbook Flags Logs)
  add_python_test(flags.${suite} flags_test.py -v ${suite})
endforeach()
