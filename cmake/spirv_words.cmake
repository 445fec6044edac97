# Writes the little-endian words of the file BINARY into the file WORDS, as the list of a C++ array.
file(READ ${BINARY} hex HEX)
string(REGEX REPLACE "(..)(..)(..)(..)" "0x\\4\\3\\2\\1,\n" words "${hex}")
file(WRITE ${WORDS} "${words}")
