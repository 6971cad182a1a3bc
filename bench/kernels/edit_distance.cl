// The edit distance from each of many strings to one pattern, with a row of the table in a private
// array.
//: range 32768 group 64
//: out int 32768
//: in uchar 786432
//: in uchar 24
//: value int 24
kernel void run(global int* distances, global const uchar* texts, global const uchar* pattern,
                int length) {
  global const uchar* text = texts + get_global_id(0) * length;
  int row[33];
  for (int j = 0; j <= length; ++j)
    row[j] = j;
  for (int i = 1; i <= length; ++i) {
    int diagonal = row[0];
    row[0] = i;
    for (int j = 1; j <= length; ++j) {
      int above = row[j], differs = text[i - 1] % 4 != pattern[j - 1] % 4;
      row[j] = min(min(above, row[j - 1]) + 1, diagonal + differs);
      diagonal = above;
    }
  }
  distances[get_global_id(0)] = row[length];
}
