add_library(streamtidy-common INTERFACE)
target_include_directories(streamtidy-common INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(streamtidy-common SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(streamtidy-common INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -fno-exceptions)
target_link_libraries(streamtidy-common INTERFACE streamtidy-llvm)

# One target a folder, so that the link graph keeps the data flowing one way. Without
# SOURCES, it takes all of the folder's.
function(streamtidy_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;USES")
  if(NOT ARG_SOURCES)
    file(GLOB_RECURSE ARG_SOURCES CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
    if(STREAMTIDY_PLUGIN_ONLY)
      list(FILTER ARG_SOURCES EXCLUDE REGEX "^python/")
    endif()
  endif()
  add_library(streamtidy-${name} STATIC ${ARG_SOURCES})
  target_link_libraries(streamtidy-${name} PUBLIC streamtidy-common ${ARG_USES})
  # libstdc++ 12 calls a function that it deprecates from its own stable algorithms.
  target_compile_options(streamtidy-${name} PRIVATE -Wno-deprecated-declarations)
endfunction()

function(embed_folder folder output)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DOUTPUT=${output} -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
endfunction()

foreach(folder ir frontend models analysis symex cuda explore checks report driver tools)
  add_subdirectory(${folder})
endforeach()

# clang-tidy never gives the plugin a Python file.
if(NOT STREAMTIDY_PLUGIN_ONLY)
  include(${PROJECT_SOURCE_DIR}/cmake/TreeSitter.cmake)
  add_subdirectory(frontend/python)
  add_subdirectory(python)
  target_link_libraries(streamtidy-explore PUBLIC streamtidy-python)
endif()
