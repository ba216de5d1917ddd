// The beans for memory pools and collectors. Each collector's bean manages all the pools of the heap.

#include <algorithm>

#include "gc/events/events.h"
#include "vm/jdk/known.h"
#include "vm/jdk/management.h"
#include "vm/jdk/strings.h"
#include "vm/loader/class_registry.h"
#include "vm/runtime/runtime.h"

namespace vm {
namespace management {
namespace {

constexpr std::string_view kFactory = "sun/management/ManagementFactoryHelper";
constexpr std::string_view kCollectorFactory =
    "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;";
constexpr std::string_view kMetaspace = "Metaspace";
constexpr std::string_view kMetaspaceManager = "Metaspace Manager";
constexpr int64_t kUndefined = -1;

constinit JavaClass kPoolBean{"java/lang/management/MemoryPoolMXBean"};
constinit JavaClass kManagerBean{"java/lang/management/MemoryManagerMXBean"};
constinit JavaField<Handle> kPoolName{"sun/management/MemoryPoolImpl", "name"};
constinit JavaField<Handle> kManagerName{"sun/management/MemoryManagerImpl", "name"};
constinit JavaMethod kNewUsage{"java/lang/management/MemoryUsage", "<init>", "(JJJJ)V"};
constinit JavaMethod kNewPool{kFactory, "createMemoryPool",
                              "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;"};
constinit JavaMethod kNewManager{kFactory, "createMemoryManager",
                                 "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;"};
constinit JavaMethod kNewCollector{kFactory, "createGarbageCollector", kCollectorFactory};
constinit JavaMethod kNewExtendedCollector{"com/sun/management/internal/GarbageCollectorExtImpl",
                                           "createGarbageCollector", kCollectorFactory};

gc::Pool metaspace() {
  size_t bytes = class_counts().metaspace_bytes;
  return {std::string(kMetaspace), {bytes, bytes, runtime().options.max_metaspace_bytes}};
}

struct PoolRecord {
  size_t initial = 0;
  gc::Usage now;
  gc::Usage peak;
  gc::Usage collected;
};

/// A pool's use peaks just before a collection, or now.
class PoolHistory final : public gc::Listener {
 public:
  PoolRecord note(const gc::Pool& pool) {
    std::scoped_lock lock(mutex_);
    PoolRecord& record = records_[pool.name];
    record.now = pool.usage;
    record.peak = {std::max(record.peak.used, pool.usage.used), std::max(record.peak.committed, pool.usage.committed),
                   pool.usage.max};
    return record;
  }

  void forget_peak(const std::string& pool) {
    std::scoped_lock lock(mutex_);
    records_[pool].peak = {};
  }

  void on_start(const std::vector<gc::Pool>& pools) override {
    std::scoped_lock lock(mutex_);
    for (const gc::Pool& pool : pools) records_[pool.name].initial = pool.usage.committed;
  }

  void on_pause(const gc::Pause& pause) override {
    for (const gc::Pool& pool : pause.before) note(pool);
    for (const gc::Pool& pool : pause.after) note(pool);
    std::scoped_lock lock(mutex_);
    for (const gc::Pool& pool : pause.after) {
      if (pause.kind != gc::kYoungPause || pool.role != gc::PoolRole::old) records_[pool.name].collected = pool.usage;
    }
  }

 private:
  std::mutex mutex_;
  std::map<std::string, PoolRecord> records_;
};

const std::shared_ptr<PoolHistory>& history() {
  static const auto& instance = *new auto(std::make_shared<PoolHistory>());
  return instance;
}

std::string pool_name(Handle bean) { return to_utf8(kPoolName.get(non_null(bean))); }
std::string manager_name(Handle bean) { return to_utf8(kManagerName.get(non_null(bean))); }

PoolRecord record_of(Handle bean) {
  std::string name = pool_name(bean);
  for (const gc::Pool& pool : runtime().heap.pools()) {
    if (pool.name == name) return history()->note(pool);
  }
  return history()->note(metaspace());
}

/// MemoryUsage insists that used <= committed <= max, which figures read while threads allocate may miss.
/// A max of SIZE_MAX reaches Java as -1: no limit.
Handle new_usage(size_t initial, gc::Usage usage) {
  size_t committed = std::max(usage.used, usage.committed);
  return kNewUsage.construct(initial, usage.used, committed, std::max(committed, usage.max));
}

template <gc::Usage PoolRecord::* which>
Handle pool_usage(Handle bean) {
  PoolRecord record = record_of(bean);
  if (which == &PoolRecord::collected && pool_name(bean) == kMetaspace) return {};
  return new_usage(record.initial, record.*which);
}

Handle memory_usage(jboolean of_heap) {
  if (of_heap == JNI_FALSE) return new_usage(0, metaspace().usage);
  size_t initial = 0;
  for (const gc::Pool& pool : runtime().heap.pools()) initial += history()->note(pool).initial;
  return new_usage(initial, runtime().heap.usage());
}

Handle pool_bean(const std::string& name) {
  return lasting_object("pool " + name, [&] {
    return kNewPool.call<Handle>(new_string(name), name != kMetaspace, kUndefined, kUndefined);
  });
}

Handle manager_bean(const std::string& name) {
  return lasting_object("manager " + name, [&] {
    if (name == kMetaspaceManager) return kNewManager.call<Handle>(new_string(name));
    bool extended = Loader::boot().load_or_null("com/sun/management/internal/GarbageCollectorExtImpl") != nullptr;
    return (extended ? kNewExtendedCollector : kNewCollector).call<Handle>(new_string(name), Handle());
  });
}

/// Those of a manager, or all.
Handle pools_of(Handle manager) {
  bool is_metaspace = manager && manager_name(manager) == kMetaspaceManager;
  std::vector<std::string> names;
  if (!manager || is_metaspace) names.emplace_back(kMetaspace);
  if (!is_metaspace) {
    for (const gc::Pool& pool : runtime().heap.pools()) names.push_back(pool.name);
  }
  return map_to_array(*kPoolBean, names, pool_bean);
}

/// Those of a pool, or all.
Handle managers_of(Handle pool) {
  bool is_metaspace = pool && pool_name(pool) == kMetaspace;
  std::vector<std::string> names;
  if (!pool || is_metaspace) names.emplace_back(kMetaspaceManager);
  if (!is_metaspace) {
    for (const gc::PauseTotal& total : runtime().heap.pause_totals()) names.push_back(total.name);
  }
  return map_to_array(*kManagerBean, names, manager_bean);
}

}  // namespace

gc::PauseTotal pause_total_of(Handle collector_bean) {
  std::string name = manager_name(collector_bean);
  for (const gc::PauseTotal& total : runtime().heap.pause_totals()) {
    if (total.name == name) return total;
  }
  throw_new("java/lang/IllegalArgumentException", name + " is no collector");
}

void reset_peak_usage(Handle pool_bean) { history()->forget_peak(pool_name(pool_bean)); }

void add_memory_functions(Table& table) {
  table[kGetMemoryPools] = entry<pools_of>;
  table[kGetMemoryManagers] = entry<managers_of>;
  table[kGetMemoryUsage] = entry<memory_usage>;
  table[kGetMemoryPoolUsage] = entry<pool_usage<&PoolRecord::now>>;
  table[kGetPeakMemoryPoolUsage] = entry<pool_usage<&PoolRecord::peak>>;
  table[kGetPoolCollectionUsage] = entry<pool_usage<&PoolRecord::collected>>;
}

}  // namespace management

void watch_memory_pools() { runtime().heap.add_listener(management::history()); }

}  // namespace vm
