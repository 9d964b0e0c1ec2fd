streamtidy_library(checks
  SOURCES
    AcquireBeforeFallibleQuery.cpp Analysis.cpp CaptureViolation.cpp RaceWording.cpp
    UnorderedFree.cpp UnsynchronizedBufferUse.cpp UnsynchronizedHostAccess.cpp Wording.cpp
    ZeroAsAbsent.cpp zero/Actions.cpp zero/Arms.cpp zero/Callee.cpp zero/Decisions.cpp zero/Flow.cpp
    zero/Inputs.cpp zero/Routes.cpp zero/Terms.cpp
    CallGraph.cpp Complaints.cpp CopyRun.cpp SelfCopyAbort.cpp SelfCopyFix.cpp SourceText.cpp
    Trace.cpp VersionCapFallback.cpp VersionRun.cpp VersionSources.cpp
  USES streamtidy-engine)
target_compile_options(streamtidy-checks PRIVATE -Wno-deprecated-declarations)
