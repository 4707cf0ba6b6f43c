# The script that Embed.cmake runs. It writes each file as 64-bit numbers: MSVC limits the length of
# strings, and an array of bytes takes eight times as long to compile.
file(STRINGS ${source}.list list ENCODING UTF-8)
string(REPLACE "\\;" ";" paths "${list}")
string(REPEAT "(..)" 8 eight_bytes)

foreach(path IN LISTS paths)
  file(RELATIVE_PATH name ${root} ${path})
  string(MAKE_C_IDENTIFIER "file_${name}" array)
  file(SIZE ${path} size)
  file(READ ${path} digits HEX)
  math(EXPR padding "8 - ${size} % 8")
  string(REPEAT 00 ${padding} zeros)
  string(REGEX REPLACE ${eight_bytes} "0x\\8\\7\\6\\5\\4\\3\\2\\1,\n" words "${digits}${zeros}")
  string(APPEND arrays "const uint64_t ${array}[] = {\n${words}};\n")
  string(APPEND entries "      {\"${name}\", {reinterpret_cast<const char*>(${array}), ${size}}},\n")
endforeach()

configure_file(${CMAKE_CURRENT_LIST_DIR}/embedded.cpp.in ${source} @ONLY)
file(TOUCH ${source})
