#pragma once

#include <array>

#include "gc/config/option.h"

namespace gc {

inline constexpr Option kUseTlab =
    flag_option("use_tlab", true, "Gives each thread an allocation buffer of its own.", "UseTLAB");
inline constexpr Option kHugePages =
    flag_option("huge_pages", false, "Asks the kernel to back the heap with 2 MB pages.", "UseTransparentHugePages");
inline constexpr Option kPreTouch =
    flag_option("pre_touch", false, "Touches the initial heap at the start, so that it is resident from then on.",
                "AlwaysPreTouch");
inline constexpr Option kSoftMsPerMb{
    .name = "soft_ref_ms_per_mb",
    .max = 1e9,
    .standard = 1000,
    .help = "How long an unused soft reference lasts, in milliseconds for each free megabyte.",
    .alias = "SoftRefLRUPolicyMSPerMB"};
inline constexpr Option kDisableExplicitGc =
    flag_option("disable_explicit_gc", false, "Ignores System.gc().", "DisableExplicitGC");
inline constexpr Option kConcurrentExplicitGc =
    flag_option("explicit_gc_invokes_concurrent", false,
                "Makes System.gc() run a concurrent cycle and wait for its end, if the collector has cycles.",
                "ExplicitGCInvokesConcurrent");
inline constexpr Option kOverheadLimit =
    flag_option("overhead_limit", true, "Fails an allocation once 16 full collections in a row each free under 1%.",
                "UseGCOverheadLimit");
inline constexpr Option kVerifyBefore =
    flag_option("verify_before", false, "Verifies the heap before each collection.", "VerifyBeforeGC");
inline constexpr Option kVerifyAfter =
    flag_option("verify_after", false, "Verifies the heap after each collection.", "VerifyAfterGC");
inline constexpr Option kStress{.name = "stress",
                                .max = 1e12,
                                .help = "Collects at every Nth allocation, and verifies around it; 0 is off.",
                                .alias = "GCStress"};

inline constexpr auto kExtraBarrierNames = std::to_array<std::string_view>(
    {"none", "card", "marking", "region", "field-log", "object-log", "load", "generic"});
inline constexpr Option kExtraBarrier{.name = "extra_barrier",
                                      .type = OptionType::choice,
                                      .help = "Adds a barrier that nothing uses, to measure what it costs.",
                                      .alias = "GCExtraBarrier",
                                      .choices = kExtraBarrierNames};

/// The options that every collector has.
inline constexpr std::array kCommonOptions = {
    kUseTlab,       kHugePages,    kPreTouch,    kSoftMsPerMb, kDisableExplicitGc, kConcurrentExplicitGc,
    kOverheadLimit, kVerifyBefore, kVerifyAfter, kStress,      kExtraBarrier};

}  // namespace gc
