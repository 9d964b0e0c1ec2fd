# Writes OUTPUT, a C++ initializer list of {name, text} for the files under FOLDER.
# Run as a script: cmake -DFOLDER=... -DOUTPUT=... -P EmbedFiles.cmake

file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*)
set(entries "")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} text)
  string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${entries}")
