streamtidy_library(checks
  SOURCES
    AcquireBeforeFallibleQuery.cpp Analysis.cpp CaptureViolation.cpp RaceWording.cpp
    UnorderedFree.cpp UnsynchronizedBufferUse.cpp UnsynchronizedHostAccess.cpp Wording.cpp
  USES streamtidy-engine)
target_compile_options(streamtidy-checks PRIVATE -Wno-deprecated-declarations)
