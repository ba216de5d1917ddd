#include "vm/runtime/idle_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "gc/config/flag.h"
#include "gc/config/input.h"

namespace vm {
namespace {

/// What these ask for is how gclab always runs.
constexpr std::string_view kRedundant =
    "-Xint -Xshare:off -Xshare:auto -XX:+UnlockExperimentalVMOptions -XX:+UnlockDiagnosticVMOptions "
    "-XX:-OmitStackTraceInFastThrow -XX:+UseCompressedOops -XX:ObjectAlignmentInBytes=8 -XX:-UseBiasedLocking "
    "-XX:+ClassUnloading -XX:+CMSClassUnloadingEnabled -XX:+ClassUnloadingWithConcurrentMark "
    "-XX:+HandlePromotionFailure -XX:+CompactStrings -XX:-UseStringDeduplication -XX:-UseLargePages -XX:-UseNUMA "
    "-XX:-UseSharedSpaces -XX:-UseZGC -XX:-UseShenandoahGC -XX:+UseCGroupMemoryLimitForHeap";

/// To run another collector in the place of these would mislead.
constexpr std::string_view kMissingCollectors = "-XX:+UseZGC -XX:+UseShenandoahGC -Xincgc";

struct IdleFlags {
  std::string_view reason;
  std::string_view names;  ///< Of -XX flags, in any form; or whole flags, which start with a dash.
};

constexpr IdleFlags kIdle[] = {
    {"gclab has no JIT compiler",
     "-Xmixed -Xcomp -Xbatch AggressiveOpts AliasLevel AlignVector AllocatePrefetchDistance AllocatePrefetchInstr "
     "AllocatePrefetchLines AllocatePrefetchStepSize AllocatePrefetchStyle AllowVectorizeOnDemand "
     "ArrayCopyLoadStoreMaxElem BackgroundCompilation BlockLayoutByFrequency BlockLayoutMinDiamondPercentage "
     "BlockLayoutRotateLoops BranchOnRegister C1InlineStackLimit C1MaxInlineLevel C1MaxInlineSize "
     "C1MaxRecursiveInlineLevel C1MaxTrivialSize C1OptimizeVirtualCallProfiling C1ProfileBranches C1ProfileCalls "
     "C1ProfileCheckcasts C1ProfileInlinedCalls C1ProfileVirtualCalls C1UpdateMethodData CICompilerCount "
     "CICompilerCountPerCPU CITime CodeCacheExpansionSize CodeCacheMinBlockLength CodeCacheMinimumFreeSpace "
     "CodeCacheSegmentSize CompilationMode CompileCommand CompileCommandFile CompileOnly CompileThreshold "
     "CompileThresholdScaling CompilerThreadPriority CompilerThreadStackSize ConditionalMoveLimit "
     "DebugNonSafepoints DoEscapeAnalysis DoReserveCopyInSuperWord DontCompileHugeMethods "
     "EliminateAllocationArraySizeLimit EliminateAllocations EliminateAutoBox EliminateLocks EliminateNestedLocks "
     "EnableJVMCI EscapeAnalysisTimeout FreqInlineSize IncrementalInline InitialCodeCacheSize Inline "
     "InlineSmallCode InlineSynchronizedMethods InsertMemBarAfterArraycopy InteriorEntryAlignment "
     "InterpreterProfilePercentage LIRFillDelaySlots LiveNodeCountInliningCutoff LogCompilation LoopMaxUnroll "
     "LoopOptsCount LoopPercentProfileLimit LoopStripMiningIter LoopStripMiningIterShortLoop LoopUnrollLimit "
     "LoopUnrollMin LoopUnswitching MaxInlineLevel MaxInlineSize MaxJumpTableSize MaxJumpTableSparseness "
     "MaxLabelRootDepth MaxLoopPad MaxNodeLimit MaxRecursiveInlineLevel MaxTrivialSize MaxVectorSize "
     "MinInliningThreshold MinJumpTableSize MultiArrayExpandLimit NodeLimitFudgeFactor NonNMethodCodeHeapSize "
     "NonProfiledCodeHeapSize NumberOfLoopInstrToAlign OmitStackTraceInFastThrow OnStackReplacePercentage "
     "OptimizeFill OptimizePtrCompare OptimizeStringConcat OptoBundling OptoRegScheduling OptoScheduling "
     "PartialPeelAtUnsignedTests PartialPeelLoop PartialPeelNewPhiDelta PerBytecodeRecompilationCutoff "
     "PerBytecodeTrapLimit PerMethodRecompilationCutoff PerMethodSpecTrapLimit PerMethodTrapLimit "
     "PreserveFramePointer PrintAssembly PrintCodeCache PrintCodeCacheOnCompilation PrintCompilation PrintInlining "
     "PrintIntrinsics ProfileInterpreter ProfiledCodeHeapSize RangeCheckElimination ReassociateInvariants "
     "ReduceBulkZeroing ReduceFieldZeroing ReduceInitialCardMarks ReservedCodeCacheSize SafepointPollOffset "
     "SegmentedCodeCache SpecialEncodeISOArray SplitIfBlocks SuperWordLoopUnrollAnalysis SuperWordReductions "
     "Tier0BackedgeNotifyFreqLog Tier0Delay Tier0InvokeNotifyFreqLog Tier0ProfilingStartPercentage "
     "Tier23InlineeNotifyFreqLog Tier2BackEdgeThreshold Tier2BackedgeNotifyFreqLog Tier2CompileThreshold "
     "Tier2InvokeNotifyFreqLog Tier3BackEdgeThreshold Tier3BackedgeNotifyFreqLog Tier3CompileThreshold "
     "Tier3DelayOff Tier3DelayOn Tier3InvocationThreshold Tier3InvokeNotifyFreqLog Tier3LoadFeedback "
     "Tier3MinInvocationThreshold Tier4BackEdgeThreshold Tier4CompileThreshold Tier4InvocationThreshold "
     "Tier4LoadFeedback Tier4MinInvocationThreshold TieredCompilation TieredCompileTaskTimeout TieredOldPercentage "
     "TieredRateUpdateMaxTime TieredRateUpdateMinTime TieredStopAtLevel TimeLinearScan TrackedInitializationLimit "
     "TrapBasedRangeChecks TypeProfileArgsLimit TypeProfileLevel TypeProfileMajorReceiverPercent "
     "TypeProfileParmsLimit TypeProfileWidth UseAES UseAVX UseBimorphicInlining UseCMoveUnconditionally "
     "UseCodeCacheFlushing UseCompiler UseCondCardMark UseCountedLoopSafepoints UseCounterDecay UseDivMod "
     "UseDynamicNumberOfCompilerThreads UseFMA UseFPUForSpilling UseFastAccessorMethods UseFastEmptyMethods "
     "UseJVMCICompiler UseJumpTables UseLoopInvariantCodeMotion UseLoopPredicate UseMathExactIntrinsics "
     "UseMontgomeryMultiplyIntrinsic UseMontgomerySquareIntrinsic UseMulAddIntrinsic UseMultiplyToLenIntrinsic "
     "UseOnStackReplacement UseOnlyInlinedBimorphic UseOptoBiasInlining UseProfiledLoopPredicate "
     "UseRDPCForConstantTableBase UseSHA UseSSE UseSquareToLenIntrinsic UseSubwordForMaxVector UseSuperWord "
     "UseTypeSpeculation UseVectorCmov ValueMapInitialSize ValueMapMaxLoopSize ValueSearchLimit"},
    {"classes are in Metaspace, and there is no permanent generation; see -XX:MaxMetaspaceSize",
     "PermSize MaxPermSize CMSPermGenSweepingEnabled CMSInitiatingPermOccupancyFraction"},
    {"references have 32 bits, objects are aligned to 8 bytes, and headers hold a type id",
     "UseCompressedOops UseCompressedClassPointers ObjectAlignmentInBytes CompressedClassSpaceSize "
     "HeapBaseMinAddress"},
    {"the promotion guarantee always takes the risk, as in HotSpot since 6u24", "HandlePromotionFailure"},
    {"classes are unloaded whenever the whole heap has been marked",
     "-Xnoclassgc ClassUnloading CMSClassUnloadingEnabled ClassUnloadingWithConcurrentMark"},
    {"the Metaspace threshold always keeps 40% free",
     "MinMetaspaceFreeRatio MaxMetaspaceFreeRatio MinMetaspaceExpansion MaxMetaspaceExpansion"},
    {"locks are never biased, and their spinning is not tunable",
     "UseBiasedLocking BiasedLockingStartupDelay UseSpinning PreBlockSpin UseHeavyMonitors"},
    {"gclab has no class data sharing",
     "-Xshare:on UseSharedSpaces SharedArchiveFile SharedClassListFile ArchiveClassesAtExit"},
    {"strings are compact, are not deduplicated, and their table grows by itself",
     "CompactStrings UseStringDeduplication StringDeduplicationAgeThreshold StringTableSize "
     "PrintStringTableStatistics PrintStringDeduplicationStatistics"},
    {"gclab places memory with no regard to NUMA, and its only large pages are those of -XX:+UseTransparentHugePages",
     "UseNUMA UseNUMAInterleaving UseLargePages UseHugeTLBFS LargePageSizeInBytes"},
    {"allocation and promotion buffers size themselves",
     "TLABSize MinTLABSize ResizeTLAB TLABWasteTargetPercent TLABRefillWasteFraction ResizePLAB YoungPLABSize "
     "OldPLABSize"},
    {"references are processed on one thread", "ParallelRefProcEnabled ParallelRefProcBalancingEnabled"},
    {"gclab's CMS has no such setting; docs/collectors/cms.md says how it schedules and runs its phases",
     "CMSParallelRemarkEnabled CMSParallelInitialMarkEnabled CMSScavengeBeforeRemark CMSConcurrentMTEnabled "
     "CMSEdenChunksRecordAlways CMSIncrementalMode CMSIncrementalPacing CMSMaxAbortablePrecleanTime "
     "CMSScheduleRemarkEdenSizeThreshold CMSScheduleRemarkEdenPenetration CMSPrecleaningEnabled CMSWaitDuration "
     "CMSTriggerRatio CMSTriggerInterval ParallelCMSThreads"},
    {"gclab's G1 has no such setting; docs/collectors/g1.md has those that it has",
     "G1ConcRefinementThreads G1RSetUpdatingPauseTimePercent G1PeriodicGCInterval G1ConfidencePercent "
     "G1UsePreventiveGC GCPauseIntervalMillis"},
    {"System.gc() is a full collection on every collector; see -XX:+DisableExplicitGC",
     "ExplicitGCInvokesConcurrent ExplicitGCInvokesConcurrentAndUnloadsClasses"},
    {"a full collection collects the young generation itself", "ScavengeBeforeFullGC"},
    {"the old generation has what the young one leaves; see -Xms and -Xmn", "OldSize"},
    {"the heap stays between -Xms and -Xmx, and follows -XX:MinHeapFreeRatio and MaxHeapFreeRatio",
     "MinHeapSize SoftMaxHeapSize AggressiveHeap MinHeapDeltaBytes ShrinkHeapInSteps"},
    {"survivor spaces start at -XX:SurvivorRatio", "InitialSurvivorRatio MinSurvivorRatio"},
    {"the overhead limit counts collections that free under 1%; see -XX:+UseGCOverheadLimit",
     "GCTimeLimit GCHeapFreeLimit"},
    {"each pause calls as many of its -XX:ParallelGCThreads as it has work for",
     "UseDynamicNumberOfGCThreads ParGCCardsPerStrideChunk BindGCTaskThreadsToCPUs UseGCTaskAffinity"},
    {"the default collector is the same on every machine",
     "AlwaysActAsServerClassMachine NeverActAsServerClassMachine"},
    {"the classic log has no such lines; see -Xlog:gc+ergo, gc+ref and safepoint",
     "PrintAdaptiveSizePolicy PrintReferenceGC PrintPromotionFailure PrintFLSStatistics PrintCMSStatistics "
     "PrintCMSInitiationStatistics PrintTLAB PrintGCID PrintSafepointStatistics PrintSafepointStatisticsCount"},
    {"the log is written by the thread that led a pause, after the others have resumed",
     "-Xlog:async AsyncLogBufferSize"},
    {"gclab has no flight recorder or native memory tracking",
     "FlightRecorder FlightRecorderOptions StartFlightRecording UnlockCommercialFeatures NativeMemoryTracking "
     "PrintNMTStatistics"},
    {"a stack trace has at most 1024 frames", "MaxJavaStackTraceDepth"},
    {"gclab always handles the signals that end it or ask for a thread dump", "-Xrs ReduceSignalUsage"},
    {"JDK 17 has dropped it; see --add-opens", "--illegal-access"},
    {"a compaction has no such setting",
     "MarkSweepDeadRatio MarkSweepAlwaysCompactCount UseMaximumCompactionOnSystemGC"},
    {"the mark stack has room for any heap", "MarkStackSize MarkStackSizeMax"},
    {"adaptive sizing has no such setting; docs/collectors/parallel.md has its rules",
     "MaxGCMinorPauseMillis AdaptiveSizePolicyOutputInterval AdaptiveSizePolicyWeight AdaptiveSizeDecrementScaleFactor "
     "YoungGenerationSizeIncrement TenuredGenerationSizeIncrement UseAdaptiveSizePolicyWithSystemGC "
     "UsePSAdaptiveSurvivorSizePolicy"},
    {"an age has four bits, so every object is promoted at 15 at the latest", "NeverTenure"},
    {"a stop waits for its threads without a limit; -Xlog:safepoint shows how long",
     "SafepointTimeout SafepointTimeoutDelay GuaranteedSafepointInterval"},
    {"threads all have one priority", "UseThreadPriorities ThreadPriorityPolicy"},
    {"gclab starts no command of its own; see -XX:+ExitOnOutOfMemoryError",
     "OnOutOfMemoryError OnError CrashOnOutOfMemoryError"},
    {"a crash is reported on standard error", "ErrorFile CreateCoredumpOnCrash"},
    {"gclab has no checks or log of JNI calls", "-Xcheck:jni -verbose:jni CheckJNICalls"},
};

bool has_word(std::string_view list, std::string_view word) {
  return fmt::format(" {} ", list).find(fmt::format(" {} ", word)) != std::string::npos;
}

}  // namespace

bool accept_idle_flag(std::string_view flag) {
  if (flag.find(' ') == std::string_view::npos && has_word(kRedundant, flag)) return true;
  if (has_word(kMissingCollectors, flag)) {
    throw gc::InputError(fmt::format("{}: gclab lacks this collector; `gclab list` shows those that it has", flag));
  }
  std::string_view name = flag.starts_with("-XX:") ? gc::take_apart(flag)[0].name : flag.substr(0, flag.find('='));
  if (name.find(' ') != std::string_view::npos || name.starts_with('-') == flag.starts_with("-XX:")) return false;
  const auto* idle = std::ranges::find_if(kIdle, [&](const IdleFlags& group) { return has_word(group.names, name); });
  if (idle == std::end(kIdle)) return false;
  gc::warn(fmt::format("{} does nothing: {}", flag, idle->reason));
  return true;
}

std::vector<std::string> idle_flag_names() {
  std::vector<std::string> all;
  for (const IdleFlags& group : kIdle) {
    std::vector<std::string> names;
    boost::split(names, group.names, boost::is_any_of(" "));
    for (const std::string& name : names) all.push_back(name.starts_with('-') ? name : "-XX:" + name);
  }
  return all;
}

}  // namespace vm
