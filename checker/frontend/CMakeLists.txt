# Links no Clang library: each executable picks the shared or the static ones.
streamtidy_library(frontend
  SOURCES
    BodyPolicy.cpp
    Cleanups.cpp
    LowerCalls.cpp
    LowerExpressions.cpp
    LowerFunctions.cpp
    LowerObjects.cpp
    LowerOperators.cpp
    LowerStatements.cpp
    ModuleLowering.cpp
    SourceMap.cpp
    TypeTable.cpp
  USES streamtidy-ir)
target_precompile_headers(streamtidy-frontend PRIVATE ClangAst.h)
