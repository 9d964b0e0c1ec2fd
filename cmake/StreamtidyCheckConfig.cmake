# Adds a target that checks a project with streamtidy. CMake's own CMAKE_<LANG>_CLANG_TIDY hook
# ignores CUDA sources.
#
#   find_package(StreamtidyCheck REQUIRED)
#   streamtidy_add_check(<name> [ALL] [TARGETS <target>...] [OPTIONS <option>...])
#
# Without TARGETS it checks every target of the project that exists when it is called. OPTIONS go
# to streamtidy. The checked targets need not be built.

find_program(STREAMTIDY_EXECUTABLE streamtidy HINTS ${CMAKE_CURRENT_LIST_DIR}/../../../bin REQUIRED)

function(_streamtidy_compiled_targets directory result)
  get_directory_property(candidates DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  set(targets "")
  foreach(target IN LISTS candidates)
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "UTILITY|INTERFACE_LIBRARY")
      list(APPEND targets ${target})
    endif()
  endforeach()
  foreach(subdirectory IN LISTS subdirectories)
    _streamtidy_compiled_targets(${subdirectory} nested)
    list(APPEND targets ${nested})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

function(streamtidy_add_check name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "ALL" "" "TARGETS;OPTIONS")
  if(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "streamtidy_add_check: unknown arguments: ${ARG_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "streamtidy_add_check needs a Ninja or Makefile generator")
  endif()

  set(files "")
  foreach(target IN LISTS ARG_TARGETS)
    get_target_property(sources ${target} SOURCES)
    get_target_property(directory ${target} SOURCE_DIR)
    list(FILTER sources INCLUDE REGEX "\\.(c|cc|cpp|cxx|cu|hip)$")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
      list(APPEND files ${source})
    endforeach()
  endforeach()
  if(NOT ARG_TARGETS)
    _streamtidy_compiled_targets(${PROJECT_SOURCE_DIR} ARG_TARGETS)
  elseif(NOT files)
    message(FATAL_ERROR "streamtidy_add_check: ${ARG_TARGETS} has no C, C++ or CUDA source")
  endif()
  set_target_properties(${ARG_TARGETS} PROPERTIES EXPORT_COMPILE_COMMANDS ON)

  set(all "")
  if(ARG_ALL)
    set(all ALL)
  endif()
  add_custom_target(${name} ${all}
    COMMAND ${STREAMTIDY_EXECUTABLE} -p ${CMAKE_BINARY_DIR} ${ARG_OPTIONS} ${files}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Checking stream ordering"
    USES_TERMINAL VERBATIM)
endfunction()
