#include "gc/heap/collector.h"

namespace gc {
namespace {

class GenericSlowPaths final : public SlowPaths {
 public:
  GenericSlowPaths(Barriers& barriers, Mutator& mutator) : barriers_(barriers), mutator_(mutator) {}

  void before_write(Ref object, std::span<Ref> slots) override { barriers_.before_write(mutator_, object, slots); }
  void after_write(Ref object, std::span<Ref> slots) override { barriers_.after_write(mutator_, object, slots); }
  void keep_alive(Ref object) override { barriers_.keep_alive(mutator_, object); }

 private:
  Barriers& barriers_;
  Mutator& mutator_;
};

}  // namespace

std::unique_ptr<SlowPaths> Barriers::new_slow_paths(Mutator& mutator) {
  return std::make_unique<GenericSlowPaths>(*this, mutator);
}

void Collector::survey(Survey& survey) const {
  survey.area({"Heap", Area::Kind::general, heap_.range(), total_usage(pools()).used});
}

std::vector<PauseTotal> Collector::pause_kinds() const { return {{std::string(heap_.settings.collector().name)}}; }

}  // namespace gc
