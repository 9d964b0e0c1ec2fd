# Finds LLVM 22 and defines what programs link: streamtidy-llvm and streamtidy-clang.
#
# Clang's own CMake package is not used: Debian's fails unless every Clang tool is installed.

if(STREAMTIDY_PLUGIN_ONLY)
  find_package(LLVM CONFIG REQUIRED)
  if(LLVM_VERSION_MAJOR LESS 19 OR LLVM_VERSION_MAJOR GREATER 22)
    message(FATAL_ERROR "The plugin needs LLVM 19 to 22, and ${LLVM_DIR} is ${LLVM_VERSION}.")
  endif()
else()
  set(ZLIB_USE_STATIC_LIBS ${STREAMTIDY_STATIC})
  find_package(LLVM 22.1 CONFIG HINTS /usr/lib/llvm-22)
endif()
if(NOT LLVM_FOUND OR NOT EXISTS ${LLVM_INCLUDE_DIR}/clang-tidy/ClangTidyCheck.h)
  message(FATAL_ERROR "streamtidy needs the development files of LLVM and Clang 22. On Debian and "
    "Ubuntu, install llvm-22-dev, libclang-22-dev and libclang-cpp22-dev, or run 'make'. "
    "Elsewhere, set LLVM_DIR.")
endif()
set(STREAMTIDY_CLANG_RESOURCE_DIR ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR})

file(GLOB conda_sysroot ${LLVM_INSTALL_PREFIX}/*-conda-linux-gnu/sysroot)
if(conda_sysroot) # For librt, which FindCUDAToolkit asks for.
  list(APPEND CMAKE_LIBRARY_PATH ${conda_sysroot}/usr/lib64)
endif()

function(streamtidy_archives result)
  list(TRANSFORM ARGN REPLACE "(.+)" "${LLVM_LIBRARY_DIR}/lib\\1.a")
  list(JOIN ARGN "," archives)
  set(${result} "$<LINK_GROUP:RESCAN,${archives}>" PARENT_SCOPE)
endfunction()

add_library(streamtidy-llvm INTERFACE)
add_library(streamtidy-clang INTERFACE)
find_package(Threads REQUIRED) # A library of its own before glibc 2.34.
target_link_libraries(streamtidy-llvm INTERFACE Threads::Threads)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(streamtidy-llvm INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()
if(STREAMTIDY_STATIC)
  llvm_map_components_to_libnames(components
    support option targetparser frontendopenmp frontenddriver frontendhlsl windowsdriver
    profiledata bitreader bitstreamreader plugins passes AllTargetsInfos)
  target_link_libraries(streamtidy-llvm INTERFACE ${components})
  if(TARGET zstd::libzstd_static)
    get_target_property(libraries LLVMSupport INTERFACE_LINK_LIBRARIES)
    list(TRANSFORM libraries REPLACE libzstd_shared libzstd_static)
    set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")
  endif()
  streamtidy_archives(archives
    clangTidy clangFrontend clangDriver clangOptions clangParse clangSerialization clangSema
    clangAPINotes clangEdit clangAnalysis clangAnalysisLifetimeSafety clangASTMatchers clangAST
    clangToolingCore clangRewrite clangLex clangBasic clangSupport
    # For clangd.
    clangAnalysisFlowSensitive clangAnalysisFlowSensitiveModels clangCrossTU clangDependencyScanning
    clangDynamicASTMatchers clangFormat clangIndex clangStaticAnalyzerCheckers
    clangStaticAnalyzerCore clangStaticAnalyzerFrontend clangTooling clangToolingInclusions
    clangToolingInclusionsStdlib clangToolingRefactoring clangToolingSyntax clangTransformer)
  target_link_libraries(streamtidy-clang INTERFACE ${archives} streamtidy-llvm)
  target_link_options(streamtidy-clang INTERFACE -static-libstdc++ -static-libgcc LINKER:--as-needed)
  # conda-forge's Clang is configured to link an rpath to its own folder into every program.
  if(conda_sysroot AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    target_link_options(streamtidy-clang INTERFACE --no-default-config --sysroot=${conda_sysroot})
  endif()
else()
  target_link_libraries(streamtidy-llvm INTERFACE LLVM)
  target_link_libraries(streamtidy-clang INTERFACE
    ${LLVM_LIBRARY_DIR}/libclangTidy.a ${LLVM_LIBRARY_DIR}/libclang-cpp.so streamtidy-llvm)
endif()
# The cache tells builds apart by their build ID.
target_link_options(streamtidy-clang INTERFACE LINKER:--build-id=sha1 LINKER:--gc-sections)
