# Installs the runtime, then builds and runs an example as a project of its own.

macro(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endmacro()

file(REMOVE_RECURSE ${SCRATCH})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${SCRATCH}/prefix)
run(${CMAKE_COMMAND} -S ${EXAMPLES} -B ${SCRATCH}/build -G ${GENERATOR}
  -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${SCRATCH}/prefix
  -DCUDAToolkit_ROOT=${TOOLKIT})
run(${CMAKE_COMMAND} --build ${SCRATCH}/build --target rt-example-two-streams)
run(${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${SCRATCH}/prefix/${LIBDIR}/streamtidy/sim
  ${SCRATCH}/build/rt-example-two-streams)
