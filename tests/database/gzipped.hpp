#pragma once

#include <gtest/gtest.h>
#include <zlib.h>

#include <string>

namespace temper::impl {

inline std::string gzipped(std::string text) {
  z_stream stream = {.next_in = reinterpret_cast<Bytef*>(text.data()),
                     .avail_in = static_cast<uInt>(text.size())};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
  std::string bytes(deflateBound(&stream, stream.avail_in), '\0');
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = static_cast<uInt>(bytes.size());
  EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  bytes.resize(stream.total_out);
  deflateEnd(&stream);
  return bytes;
}

}  // namespace temper::impl
