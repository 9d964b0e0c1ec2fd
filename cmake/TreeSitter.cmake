# Builds tree-sitter and its Python grammar from their source distributions. pip fetches those, so
# that the user's index, proxy and certificates apply.

set(STREAMTIDY_DOWNLOADS ${PROJECT_BINARY_DIR}/downloads CACHE PATH
  "Where the archives that cmake/tree-sitter.txt lists are, or are downloaded to")

block()
  set(runtime_name tree-sitter-0.24.0)
  set(grammar_name tree_sitter_python-0.23.6)
  set(root ${PROJECT_BINARY_DIR}/tree-sitter)
  set(runtime ${root}/${runtime_name}/tree_sitter/core/lib)
  set(grammar ${root}/${grammar_name}/src)

  if(NOT EXISTS ${STREAMTIDY_DOWNLOADS}/${runtime_name}.tar.gz OR
     NOT EXISTS ${STREAMTIDY_DOWNLOADS}/${grammar_name}.tar.gz)
    message(STATUS "Downloading tree-sitter")
    find_package(Python REQUIRED COMPONENTS Interpreter)
    # Under `pip wheel`, these hide pip, and would give the archives our build backend's folder.
    execute_process(COMMAND ${CMAKE_COMMAND} -E environment OUTPUT_VARIABLE environment)
    string(REGEX MATCHALL "(PEP517|_PYPROJECT_HOOKS)_[A-Z_]+" hidden "${environment}")
    list(APPEND hidden PYTHONPATH PYTHONNOUSERSITE)
    list(TRANSFORM hidden PREPEND --unset=)
    set(plainly ${CMAKE_COMMAND} -E env ${hidden})
    set(python ${Python_EXECUTABLE})
    execute_process(COMMAND ${plainly} ${python} -m pip --version
      RESULT_VARIABLE lacks_pip OUTPUT_QUIET ERROR_QUIET)
    if(lacks_pip)
      execute_process(COMMAND ${plainly} ${python} -m venv ${root}/venv)
      set(python ${root}/venv/bin/python)
    endif()
    execute_process(
      COMMAND ${plainly} ${python} -m pip download --quiet --disable-pip-version-check --no-deps
        --ignore-requires-python --dest ${STREAMTIDY_DOWNLOADS}
        --requirement ${CMAKE_CURRENT_LIST_DIR}/tree-sitter.txt
      RESULT_VARIABLE failed)
    if(failed)
      message(FATAL_ERROR "pip could not download tree-sitter. Without a package index, put "
        "${runtime_name}.tar.gz and ${grammar_name}.tar.gz in ${STREAMTIDY_DOWNLOADS}.")
    endif()
  endif()

  if(NOT EXISTS ${runtime} OR NOT EXISTS ${grammar}/tree_sitter)
    foreach(name ${runtime_name} ${grammar_name})
      file(ARCHIVE_EXTRACT INPUT ${STREAMTIDY_DOWNLOADS}/${name}.tar.gz DESTINATION ${root})
    endforeach()
    # The grammar's archive lacks its copies of these.
    file(COPY ${runtime}/src/alloc.h ${runtime}/src/array.h ${runtime}/src/parser.h
      DESTINATION ${grammar}/tree_sitter)
  endif()

  add_library(tree-sitter STATIC ${runtime}/src/lib.c ${grammar}/parser.c ${grammar}/scanner.c)
  target_include_directories(tree-sitter SYSTEM PUBLIC ${runtime}/include PRIVATE ${runtime}/src)
  target_compile_options(tree-sitter PRIVATE -w)
  set_target_properties(tree-sitter PROPERTIES C_STANDARD 11 EXPORT_COMPILE_COMMANDS OFF)
endblock()
