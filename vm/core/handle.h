#pragma once

#include <span>

#include "gc/object/header.h"
#include "vm/core/thread.h"

namespace vm {

struct Class;

/// Reads a field, an element or a root for this thread. The result is good only until the next collection.
inline Ref load(const gc::Slot& slot) { return Thread::current().mutator.load(slot); }

/// Holds an object across collections, by pointing at a root. Every function that may collect takes and returns
/// Handles, and a Ref becomes one only through Handle::of; a bare Ref is good only until the next such call.
/// It has the representation of a jobject.
class Handle {
 public:
  Handle() = default;

  /// A new root in this thread's innermost HandleScope.
  static Handle of(Ref object) { return object != Ref::null ? at(*Thread::current().handles.push(object)) : Handle(); }
  /// The same for an object that may be only weakly reachable: a referent, a weak root's, or one that a walk of the
  /// heap has found. A concurrent marker must learn that it is held again.
  static Handle of_weak(const gc::Slot& slot) { return of(Thread::current().mutator.load_weak(slot)); }
  /// Refers to a root that exists already.
  static Handle at(Root* root) { return Handle(root); }
  /// One of this thread's own.
  static Handle at(Ref& root) { return Handle(&Root::over(root)); }

  Ref operator*() const { return root_ != nullptr ? load(*root_) : Ref::null; }
  explicit operator bool() const { return root_ != nullptr && !root_->is_null(); }
  Root* root() const { return root_; }

  Class& type() const;

  /// A primitive field. The C++ reference is good only until the next collection.
  template <class T>
  T& field(size_t offset) const {
    return gc::field<T>(**this, offset);
  }
  Handle get(size_t offset) const { return of(load(field<gc::Slot>(offset))); }
  /// Stores through the barrier.
  void set(size_t offset, Handle value) const {
    Thread::current().mutator.store(**this, field<gc::Slot>(offset), *value);
  }

  int32_t length() const { return static_cast<int32_t>(gc::length_of(**this)); }
  /// An array's primitive elements, good only until the next collection.
  template <class T>
  std::span<T> elements() const {
    return {gc::elements_of<T>(**this), gc::length_of(**this)};
  }
  /// These check neither bounds nor types.
  Handle element(size_t index) const { return get(gc::kArrayDataOffset + index * sizeof(Ref)); }
  void set_element(size_t index, Handle value) const { set(gc::kArrayDataOffset + index * sizeof(Ref), value); }

 private:
  explicit Handle(Root* root) : root_(root) {}

  Root* root_ = nullptr;
};

/// Frees the handles that this thread makes during its life. Each entry to the VM has one; so should a long loop.
class HandleScope {
 public:
  HandleScope() = default;
  ~HandleScope() { Thread::current().handles.pop_to(outer_top_); }
  HandleScope(const HandleScope&) = delete;
  HandleScope& operator=(const HandleScope&) = delete;

 private:
  Ref* outer_top_ = Thread::current().handles.top();
};

}  // namespace vm
