# A script that writes the bytes of the file INPUT to OUTPUT as a C++ string literal.
file(READ ${INPUT} digits HEX)
string(REGEX REPLACE ".." "\\\\x\\0" escapes "${digits}")
file(WRITE ${OUTPUT} "\"${escapes}\"\n")
