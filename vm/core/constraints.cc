#include "vm/core/constraints.h"

#include <fmt/format.h>

#include <set>

#include "vm/core/access.h"
#include "vm/core/exceptions.h"

namespace vm {
namespace {

/// Loaders that must agree on one name, and the class that one of them has loaded.
struct Agreement {
  std::set<Loader*> loaders;
  Class* type = nullptr;
};

auto& agreements = *new std::map<std::string, std::list<Agreement>, std::less<>>;

auto agreement_of(std::list<Agreement>& candidates, Loader& loader) {
  return std::ranges::find_if(candidates, [&](const Agreement& one) { return one.loaders.contains(&loader); });
}

bool agree(std::string_view name, Loader& first, Loader& second) {
  std::lock_guard lock(loader_mutex());
  Class* types[] = {first.find_loaded_locked(name), second.find_loaded_locked(name)};
  if (types[0] != nullptr && types[1] != nullptr) return types[0] == types[1];
  std::list<Agreement>& candidates = agreements[std::string(name)];
  auto join = [&](Loader& loader, Class* type) {
    auto found = agreement_of(candidates, loader);
    return found != candidates.end() ? found : candidates.insert(candidates.end(), {{&loader}, type});
  };
  auto kept = join(first, types[0]);
  auto merged = join(second, types[1]);
  if (kept == merged) return true;
  if (kept->type != nullptr && merged->type != nullptr && kept->type != merged->type) return false;
  if (kept->type == nullptr) kept->type = merged->type;
  if (kept->loaders.size() < merged->loaders.size()) kept->loaders.swap(merged->loaders);
  kept->loaders.merge(merged->loaders);
  candidates.erase(merged);
  return true;
}

bool is_dead(const Loader* loader) { return !loader->permanent && loader->root->is_null(); }

/// Makes the loaders of two classes agree on the classes in a descriptor. Returns the first on which they cannot, or
/// "".
std::string find_disagreement(const Class& first, const Class& second, std::string_view descriptor) {
  std::string found;
  if (first.loader == second.loader || first.loader->reflective) return found;
  auto impose = [&](std::string_view whole) {
    std::string_view type = whole.substr(whole.find_first_not_of('['));
    // Only the JDK's own loaders may define classes under java/, and they agree.
    if (!found.empty() || type.front() != 'L' || type.starts_with("Ljava/")) return;
    std::string_view name = type.substr(1, type.size() - 2);
    if (!agree(name, *first.loader, *second.loader)) found = dotted(whole == type ? name : whole);
  };
  impose(descriptor.front() == '(' ? for_each_parameter(descriptor, impose) : descriptor);
  return found;
}

[[noreturn]] void throw_violation(std::string_view text, Class& first, Class& second) {
  throw_new("java/lang/LinkageError",
            fmt::format("loader constraint violation{} ({}; {})", text, describe_origin_and_parent(first),
                        describe_origin_and_parent(second)));
}

}  // namespace

void impose_constraints(Class& user, const Class& named, const Member& member) {
  Class& holder = *member.holder;
  std::string disputed = find_disagreement(user, holder, member.descriptor);
  if (disputed.empty()) return;
  std::string loaders = fmt::format("the class loader {} of the current class, {}, and the class loader {}",
                                    user.loader->describe(), user.java_name(), holder.loader->describe());
  if (!member.descriptor.text().starts_with('(')) {
    throw_violation(
        fmt::format(": when resolving field \"{0}\" of type {1}, {2} for the field's defining {3}, {4}, have "
                    "different Class objects for type {1}",
                    member.name, disputed, loaders, holder.kind(), holder.java_name()),
        user, holder);
  }
  throw_violation(
      fmt::format(": when resolving {}method '{}' {} for the method's defining class, {}, have different "
                  "Class objects for the type {} used in the signature",
                  named.is_interface() ? "interface " : "",
                  source_signature(named.name, member.name, member.descriptor), loaders, holder.java_name(), disputed),
      user, holder);
}

void impose_override_constraints(const Class& type, const Method& selected, const Method& inherited) {
  Class& own = *selected.holder;
  Class& above = *inherited.holder;
  std::string disputed = find_disagreement(own, above, inherited.descriptor);
  if (disputed.empty()) return;
  std::string end = fmt::format("have different Class objects for the type {} used in the signature", disputed);
  if (above.is_interface()) {
    throw_violation(
        fmt::format(" in interface itable initialization for class {}: when selecting method '{}' the class "
                    "loader {} for super interface {}, and the class loader {} of the selected method's {}, {} {}",
                    type.java_name(), inherited.signature(), above.loader->describe(), above.java_name(),
                    own.loader->describe(), own.kind(), own.java_name(), end),
        above, own);
  }
  throw_violation(
      fmt::format(" for class {}: when selecting overriding method '{}' the class loader {} of the selected "
                  "method's type {}, and the class loader {} for its super type {} {}",
                  type.java_name(), selected.signature(), own.loader->describe(), own.java_name(),
                  above.loader->describe(), above.java_name(), end),
      own, above);
}

Class& constrained_class(Loader& loader, Class& type) {
  auto candidates = agreements.find(type.name);
  if (candidates == agreements.end()) return type;
  auto found = agreement_of(candidates->second, loader);
  if (found == candidates->second.end()) return type;
  if (found->type == nullptr) found->type = &type;
  return *found->type;
}

void forget_constraints_of_dead_loaders() {
  for (auto& [name, candidates] : agreements) {
    for (Agreement& agreement : candidates) {
      std::erase_if(agreement.loaders, is_dead);
      if (agreement.type != nullptr && is_dead(agreement.type->loader)) agreement.type = nullptr;
    }
    candidates.remove_if([](const Agreement& agreement) { return agreement.loaders.size() < 2; });
  }
  std::erase_if(agreements, [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace vm
