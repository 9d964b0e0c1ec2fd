streamtidy_library(checks
  SOURCES
    AcquireBeforeFallibleQuery.cpp Analysis.cpp CaptureViolation.cpp RaceWording.cpp
    UnorderedFree.cpp UnsynchronizedBufferUse.cpp UnsynchronizedHostAccess.cpp Wording.cpp
    ZeroAsAbsent.cpp zero/Actions.cpp zero/Arms.cpp zero/Callee.cpp zero/Decisions.cpp zero/Flow.cpp
    zero/Inputs.cpp zero/Routes.cpp zero/Terms.cpp
    CallGraph.cpp Complaints.cpp SourceText.cpp SelfCopyAbort.cpp selfcopy/CopyRun.cpp
    VersionCapFallback.cpp version/Trace.cpp version/VersionRun.cpp version/VersionSources.cpp
    fixes/HoistQueries.cpp fixes/Races.cpp fixes/ReturnEarly.cpp fixes/Statements.cpp
  USES streamtidy-engine)
