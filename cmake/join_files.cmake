# cmake -DOUTPUT=FILE -DINPUTS=A|B|... -P join_files.cmake
string(REPLACE "|" ";" inputs "${INPUTS}")
file(WRITE "${OUTPUT}" "")
foreach(input ${inputs})
  file(READ "${input}" text)
  file(APPEND "${OUTPUT}" "${text}")
endforeach()
