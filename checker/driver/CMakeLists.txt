# The part that starts from a finished AST. Only this much compiles with an LLVM before 22.
if(STREAMTIDY_PLUGIN_ONLY)
  streamtidy_library(driver SOURCES Support.cpp parse/AstChecks.cpp project/Settings.cpp
    USES streamtidy-frontend streamtidy-checks streamtidy-models streamtidy-report)
  return()
endif()

embed_folder(${CMAKE_CURRENT_SOURCE_DIR}/include SupportHeaders.inc)
embed_folder(${PROJECT_SOURCE_DIR}/docs/checks CheckPages.inc)

# Links no Clang library: each executable picks the shared or the static ones.
streamtidy_library(driver
  SOURCES
    Embedded.cpp
    Support.cpp
    cache/Inputs.cpp
    cache/Store.cpp
    cache/UnitCache.cpp
    cli/Options.cpp
    cli/Outputs.cpp
    cli/Publish.cpp
    cli/Run.cpp
    cli/Statistics.cpp
    cli/Summary.cpp
    parse/AstChecks.cpp
    parse/CommonHeaders.cpp
    parse/ExecutionSpaces.cpp
    parse/Hoisting.cpp
    parse/NvccSyntax.cpp
    parse/Parse.cpp
    parse/ParserFiles.cpp
    parse/Pooling.cpp
    parse/SharedHeaders.cpp
    project/Compiler.cpp
    project/Config.cpp
    project/Database.cpp
    project/Excludes.cpp
    project/HostFlags.cpp
    project/Includes.cpp
    project/Nvcc.cpp
    project/Plan.cpp
    project/PythonEnvironment.cpp
    project/PythonProject.cpp
    project/Settings.cpp
    project/Spelling.cpp
    project/Toolkit.cpp
    project/Translate.cpp
    project/Twins.cpp
    run/Analyzer.cpp
    run/Execute.cpp
    run/Jobs.cpp
    run/Programs.cpp
    run/Python.cpp
    run/WholeProgram.cpp
    CheckPages.inc
    SupportHeaders.inc
  USES streamtidy-frontend streamtidy-python-frontend
    streamtidy-checks streamtidy-models streamtidy-report)
set_source_files_properties(Embedded.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(cli/Options.cpp cli/Publish.cpp PROPERTIES
  COMPILE_DEFINITIONS STREAMTIDY_VERSION="${PROJECT_VERSION}")
set_source_files_properties(project/Translate.cpp PROPERTIES
  COMPILE_DEFINITIONS STREAMTIDY_CLANG_RESOURCE_DIR="${STREAMTIDY_CLANG_RESOURCE_DIR}")
