function(embed_folder folder output)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DOUTPUT=${output} -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
endfunction()
embed_folder(${CMAKE_CURRENT_SOURCE_DIR}/include SupportHeaders.inc)
embed_folder(${PROJECT_SOURCE_DIR}/docs/checks CheckPages.inc)

# Links no Clang library: each executable picks the shared or the static ones.
streamtidy_library(driver
  SOURCES
    Analyzer.cpp
    AstChecks.cpp
    BracedLaunch.cpp
    CommonHeaders.cpp
    Config.cpp
    Database.cpp
    Embedded.cpp
    Execute.cpp
    Hoisting.cpp
    Includes.cpp
    Inputs.cpp
    Jobs.cpp
    Nvcc.cpp
    Options.cpp
    Parse.cpp
    ParserFiles.cpp
    Plan.cpp
    Programs.cpp
    Publish.cpp
    Run.cpp
    Settings.cpp
    SharedHeaders.cpp
    Store.cpp
    Summary.cpp
    Support.cpp
    Toolkit.cpp
    Translate.cpp
    Twins.cpp
    UnitCache.cpp
    WholeProgram.cpp
    CheckPages.inc
    SupportHeaders.inc
  USES streamtidy-frontend streamtidy-checks streamtidy-models streamtidy-report)
set_source_files_properties(Embedded.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(Options.cpp Publish.cpp PROPERTIES
  COMPILE_DEFINITIONS STREAMTIDY_VERSION="${PROJECT_VERSION}")
set_source_files_properties(Translate.cpp PROPERTIES
  COMPILE_DEFINITIONS STREAMTIDY_CLANG_RESOURCE_DIR="${STREAMTIDY_CLANG_RESOURCE_DIR}")
