#include "database/import/gzip.hpp"

#include <zlib.h>

#include <array>
#include <memory>
#include <new>
#include <string_view>

#include "core/arithmetic.hpp"
#include "core/error.hpp"

namespace temper::impl {

// zlib's gzopen would do this, but on Windows it cannot open every path.
std::string unzipped(std::string bytes, int64_t most_bytes) {
  constexpr std::string_view kMagic = "\x1f\x8b";
  if (!bytes.starts_with(kMagic)) return bytes;

  z_stream stream = {.next_in = reinterpret_cast<Bytef*>(bytes.data()),
                     .avail_in = static_cast<uInt>(bytes.size())};
  constexpr int kWithGzipHeader = 16;
  if (inflateInit2(&stream, kWithGzipHeader + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);

  std::string text;
  std::array<char, 65536> block;
  for (;;) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    text.append(block.data(), block.size() - stream.avail_out);
    if (std::ssize(text) > most_bytes) {
      reject("it is larger than the limit of {} MiB once unzipped", most_bytes / kMiB);
    }
    if (status == Z_OK) continue;
    if (status == Z_BUF_ERROR) reject("unexpected end of file");
    if (status != Z_STREAM_END) reject("{}", stream.msg != nullptr ? stream.msg : zError(status));
    // Gzipped files may be joined.
    if (!std::string_view(bytes).substr(bytes.size() - stream.avail_in).starts_with(kMagic))
      return text;
    inflateReset(&stream);
  }
}

}  // namespace temper::impl
