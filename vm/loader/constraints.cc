#include "vm/loader/constraints.h"

#include <fmt/format.h>

#include <set>

#include "vm/runtime/exceptions.h"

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

bool is_dead(const Loader* loader) { return !loader->permanent && *loader->root == Ref::null; }

}  // namespace

void impose_constraints(const Class& user, const Member& member) {
  Loader& first = *user.loader;
  Loader& second = *member.holder->loader;
  if (&first == &second || first.reflective) return;
  auto impose = [&](std::string_view descriptor) {
    descriptor.remove_prefix(descriptor.find_first_not_of('['));
    // Only the JDK's own loaders may define classes under java/, and they agree.
    if (descriptor.front() != 'L' || descriptor.starts_with("Ljava/")) return;
    std::string_view name = descriptor.substr(1, descriptor.size() - 2);
    if (agree(name, first, second)) return;
    throw_new("java/lang/LinkageError",
              fmt::format("loader constraint violation: the class loader {} of {} and the class loader {} of {}, which "
                          "declares {}, have different Class objects for the type {}",
                          first.describe(), user.java_name(), second.describe(), member.holder->java_name(),
                          member.name, dotted(name)));
  };
  impose(member.descriptor.text().front() == '(' ? for_each_parameter(member.descriptor, impose) : member.descriptor);
}

bool satisfy_constraints(Loader& loader, Class& type) {
  auto candidates = agreements.find(type.name);
  if (candidates == agreements.end()) return true;
  auto found = agreement_of(candidates->second, loader);
  if (found == candidates->second.end()) return true;
  if (found->type == nullptr) found->type = &type;
  return found->type == &type;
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
