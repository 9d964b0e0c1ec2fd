streamtidy_library(engine
  SOURCES
    Calls.cpp Captures.cpp Conflicts.cpp Constraints.cpp Explorer.cpp Fields.cpp Footprint.cpp
    Interpreter.cpp Loops.cpp Memory.cpp Merge.cpp ModelledCall.cpp ModelledGraphs.cpp
    ModelledWork.cpp Operands.cpp Paths.cpp Program.cpp Reach.cpp Resources.cpp Schedule.cpp
    Storage.cpp Streams.cpp Touches.cpp UnseenCall.cpp Values.cpp
  USES streamtidy-models)
