add_library(gclab_classfile STATIC
  bytecode.cc
  class_file.cc
  descriptor.cc
)
target_link_libraries(gclab_classfile PRIVATE fmt::fmt)
