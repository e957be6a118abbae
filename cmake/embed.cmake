# Run as a script: writes OUTPUT, a C file whose table NAME holds FILES (relative to ROOT).
set(arrays "")
set(rows "")
set(index 0)
foreach(path IN LISTS FILES)
  file(READ "${ROOT}/${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND rows "  {\"${path}\", (const char *)file${index}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}" "#include \"core/base/embedded.h\"\n${arrays}"
  "const struct embedded_file ${NAME}[] = {\n${rows}  {NULL, NULL}};\n")
