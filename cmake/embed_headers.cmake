# Writes the engine's inline headers, joined into one text, as a C array. A native model is compiled
# with this text before it, so the program needs no installed header, and cannot meet a wrong one.
#   cmake -DROOT=<project> -DOUTPUT=<file.c> -P embed_headers.cmake

function(append_header name)
  get_property(seen GLOBAL PROPERTY seen_${name})
  if(seen)
    return()
  endif()
  set_property(GLOBAL PROPERTY seen_${name} TRUE)
  find_file(path_of_${name} ${name} PATHS ${ROOT}/src ${ROOT}/include NO_DEFAULT_PATH REQUIRED)
  file(READ ${path_of_${name}} text)
  string(REGEX MATCHALL "#include \"[^\"]+\"" includes "${text}")
  foreach(include ${includes})
    string(REGEX REPLACE ".*\"(.+)\"" "\\1" included ${include})
    append_header(${included})
  endforeach()
  string(REGEX REPLACE "#include \"[^\"]+\"" "" text "${text}")
  set_property(GLOBAL APPEND_STRING PROPERTY joined "${text}")
endfunction()

append_header(engine/ops/all.h)
append_header(engine/turn_loop.h)
append_header(engine/warp/conservative_pass.h)
append_header(numeric/arithmetic_check.h)
get_property(joined GLOBAL PROPERTY joined)
string(HEX "${joined}" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "const char ENGINE_HEADERS[] = {${bytes}0};\n")
